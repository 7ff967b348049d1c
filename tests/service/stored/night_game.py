"""The game of the samples with secret questions. It never changes, since their digests are of its play."""

from facedown_engine.plugin import game


@game("night", players=range(4, 5))
async def night(table):
    wolves = sorted(table.rng.sample(table.seats, 2))
    sheep = [seat for seat in table.seats if seat not in wolves]
    for seat in table.seats:
        table.secrets[seat]["role"] = "wolf" if seat in wolves else "sheep"
    for number in (1, 2):
        table.board["night"] = number
        bites = await table.ask_all("bite", dict.fromkeys(wolves, sheep), secretly=True)
        table.whisper(wolves, "hunted", bites=bites)
        table.announce("dawn", bitten=sorted(bites.values()))
    accused = await table.ask(table.seats[0], "accuse", table.seats)
    table.announce("shown", wolves=wolves, bites=bites)
    return sheep if accused in wolves else wolves
