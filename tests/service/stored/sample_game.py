"""The plug-in game of the stored samples. It never changes, since their digests are of its play."""

from facedown_engine.plugin import Number, Pick, Text, game


@game("sample", players=range(2, 3))
async def sample(table):
    first, second = table.seats
    table.secrets[first]["card"] = card = table.rng.below(10)
    table.board["picked"] = await table.ask(first, "pick", Pick(table.seats, 1, 2), secretly=True)
    table.whisper(second, "hint", text=await table.ask(first, "hint", Text(20, examples=["Low"])))
    guess = await table.ask(second, "guess", Number(0, 9))
    table.announce("shown", card=card, guess=guess, player=second)
    return [second if guess == card else first]
