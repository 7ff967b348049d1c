"""The last seat appoints a seer, and tells nobody. So a test can move the role and keep the seed."""

from facedown_engine.plugin import game


@game("vigil", players=range(4, 5))
async def vigil(table):
    seer = await table.ask(table.seats[-1], "appoint", table.seats)
    table.secrets[seer]["role"] = "seer"
    for night in (1, 2, 3):
        table.board["night"] = night
        table.announce("night")
        suspect = await table.ask(seer, "inspect", table.seats, secretly=True)
        table.whisper(seer, "seen", target=suspect)
    return [seer]
