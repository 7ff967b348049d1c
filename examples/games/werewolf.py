"""Werewolf, the folk game: `facedown serve --game werewolf.py`."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, TypeVar

from msgspec import Meta

from facedown_engine.plugin import Dealer, Pick, Seat, Text, game

T = TypeVar("T")

LAST_DAY = 20
LAST_WORDS = Text(140, examples=["Farewell.", "You will regret this."])


@dataclass
class Options:
    discussion: Annotated[int, Meta(ge=5, le=900)] = 120
    cupid: bool = True


@game("werewolf", players=range(5, 13))
async def werewolf(table: Dealer, options: Options) -> list[Seat]:
    """Wolves kill by night. By day the village votes on whom to banish."""
    cast = ["wolf"] * (len(table.seats) // 4) + ["seer", "doctor"] + ["cupid"] * options.cupid
    cast += ["villager"] * (len(table.seats) - len(cast))
    roles = dict(zip(table.seats, table.rng.shuffled(cast), strict=True))
    alive = list(table.seats)
    table.board["alive"] = alive

    def living(role: str) -> list[Seat]:
        return [seat for seat in alive if roles[seat] == role]

    def others(seat: Seat) -> list[Seat]:
        return [other for other in alive if other != seat]

    def winners() -> list[Seat]:
        if alive == lovers:
            return lovers
        if not living("wolf"):
            return [seat for seat in table.seats if roles[seat] != "wolf"]
        return pack if 2 * len(living("wolf")) >= len(alive) else []

    def kill(seat: Seat, how: str) -> None:
        alive.remove(seat)
        table.announce(how, player=seat, role=roles[seat])
        for lover in lovers:
            if seat in lovers and lover in alive:
                kill(lover, "heartbroken")

    pack = living("wolf")
    for seat, role in roles.items():
        table.secrets[seat]["role"] = role
    for wolf in pack:
        table.secrets[wolf]["pack"] = pack

    lovers: list[Seat] = []
    for cupid in living("cupid"):
        lovers = await table.ask(cupid, "match", Pick(table.seats, 2, 2), secretly=True)
        for lover in lovers:
            table.secrets[lover]["lovers"] = lovers

    for day in range(1, LAST_DAY + 1):
        table.board["day"] = day
        table.announce("night")
        prey = [seat for seat in alive if roles[seat] != "wolf"]
        bites = await table.ask_all("bite", dict.fromkeys(living("wolf"), prey), secretly=True)
        victim = table.rng.choice(most_named(bites.values()))
        table.whisper(living("wolf"), "hunted", target=victim)
        for seer in living("seer"):
            suspect = await table.ask(seer, "inspect", others(seer), secretly=True)
            table.whisper(seer, "is_wolf" if roles[suspect] == "wolf" else "is_no_wolf", target=suspect)
        guarded = await table.ask_all("guard", dict.fromkeys(living("doctor"), alive), secretly=True)
        if victim in guarded.values():
            table.announce("quiet_night")
        else:
            kill(victim, "killed")
        if winners():
            break

        await table.ask_all("discuss", {seat: ["ready"] for seat in alive}, seconds=options.discussion)
        ballots: dict[Seat, list[Seat | str]] = {seat: [*others(seat), "nobody"] for seat in alive}
        votes = await table.ask_all("vote", ballots, default="nobody")
        table.announce("voted", votes=votes)
        accused, *tied = most_named(votes.values())
        if tied or not isinstance(accused, Seat):
            table.announce("spared")
        else:
            words = await table.ask(accused, "last_words", LAST_WORDS, seconds=60, default="Farewell.")
            table.announce("last_words", player=accused, words=words)
            kill(accused, "banished")
        if winners():
            break

    table.board["roles"] = roles
    return winners()


def most_named(names: Iterable[T]) -> list[T]:
    counts = Counter(names)
    return [name for name, count in counts.items() if count == max(counts.values())]
