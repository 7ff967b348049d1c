"""Plug-in games that are each costly in one way, for `bench.bounds`."""

import time
from dataclasses import dataclass

from facedown_engine import Rng
from facedown_engine.plugin import Dealer, Observation, Seat, game

BOT_SECONDS = 0.3


@dataclass
class Options:
    answers: int = 1000


@game("pondering", players=range(2, 3))
async def pondering(table: Dealer, options: Options) -> list[Seat]:
    for turn in range(options.answers):
        await table.ask(table.seats[turn % 2], "move", ["left", "right"])
    return []


@pondering.bot
def ponder(seen: Observation, rng: Rng) -> object:
    """By its own thread's CPU time, so that sharing a core makes the work no less."""
    until = time.thread_time() + BOT_SECONDS
    while time.thread_time() < until:
        sum(number * number for number in range(1000))
    return rng.choice(seen.answers)


@game("shuffling", players=range(2, 3))
async def shuffling(table: Dealer, options: Options) -> list[Seat]:
    for turn in range(options.answers):
        deck = table.rng.shuffled(range(52))
        place = await table.ask(table.seats[turn % 2], "draw", [0, 1])
        table.announce("drew", card=deck[place])
    return []


@game("whispering", players=range(2, 3))
async def whispering(table: Dealer, options: Options) -> list[Seat]:
    for turn in range(options.answers):
        place = await table.ask(table.seats[turn % 2], "draw", [0, 1])
        table.whisper(table.seats, "drew", card=table.rng.below(52), place=place)
    return []
