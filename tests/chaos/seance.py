"""The runs' plug-in game. The checker relies on its shape, so it is no example to improve.

Each question has its number on the board, and an announcement follows it. One that is not secret is put to
one seat. So an answer is hidden exactly if it causes no event.
"""

from facedown_engine.plugin import game

NIGHTS = 20


@game("seance", players=range(3, 7))
async def seance(table):
    def pose(*, secret):
        table.board.update(question=table.board.get("question", 0) + 1, secret=secret)

    mediums = table.rng.sample(table.seats, 2)
    for medium in mediums:
        table.secrets[medium]["medium"] = True

    for _ in range(NIGHTS):
        pose(secret=True)
        summoned = await table.ask_all("summon", dict.fromkeys(mediums, table.seats), secretly=True)
        table.announce("knocks", agreed=len(set(summoned.values())) == 1)
        table.whisper(mediums, "summoned", by=summoned)

        pose(secret=False)
        accused = await table.ask(table.rng.choice(table.seats), "accuse", table.seats)
        table.announce("accused", player=accused)
        table.new_round()

    pose(secret=False)
    return mediums
