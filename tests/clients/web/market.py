"""A plug-in game with every kind of option and decision."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

from facedown_engine.plugin import Dealer, Number, Pick, Text, game


@dataclass
class Options:
    most_coins: Annotated[int, Meta(ge=1, le=9)] = 3
    season: Literal["winter", "spring"] = "spring"
    motto: Annotated[str, Meta(pattern="^[a-z]*$")] = ""
    haggling: bool = True


@game("market", players=range(2, 7))
async def market(table: Dealer, options: Options):
    """The first player shops."""
    buyer, *sellers = table.seats
    table.board.update(
        dict.fromkeys(["debts", "figs", "pears", "plums", "takings"], dict.fromkeys(table.seats, 12))
    )
    table.whisper(buyer, "purse", coins=options.most_coins)
    table.announce("open", season=options.season, motto=options.motto, haggling=options.haggling)
    questions = {
        "fruit": Pick(["figs", "pears", "plums"], 1, 2),
        "stalls": Pick(table.seats, 2, 2),
        "coins": Number(0, options.most_coins),
        "greeting": Text(20, examples=["Hello"], check=lambda text: "Say more." if len(text) < 3 else None),
        "deal": [(seller, how) for seller in sellers for how in ("buy", "sell")],
    }
    for question, answers in questions.items():
        table.announce(question, answer=await table.ask(buyer, question, answers))
    return [buyer]
