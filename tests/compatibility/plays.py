"""Usage: python plays.py GAME_FILE PICKLE

Has bots play a plug-in game, and writes each move with all that followed from it. It runs on the release.
"""

import pickle
import sys
from pathlib import Path

from facedown_engine import Match, Rng, deductive_bot
from facedown_engine.plugin.loading import load

SEEDS = ("one", "two")


def wire(message):
    return message.SerializeToString(deterministic=True)


def outcome(match):
    seats = range(1, match.players + 1)
    return {
        "events": [(event.private_to, wire(event.body)) for event in match.events],
        "views": [wire(match.view(seat)) for seat in (0, *seats)],
        "choices": [[choice.key for choice in match.choices(seat)] for seat in seats],
        "winners": match.winners,
        "digest": match.state.digest,
    }


def play(game, players, seed):
    match, bots = Match.start(game, players, seed), Rng(seed, "bots")
    played = {"players": players, "seed": seed, "deal": outcome(match), "moves": []}
    while not match.over:
        seat = bots.choice([seat for seat in match.waiting_on if match.choices(seat)])
        stored, action = match.save(), deductive_bot(match, seat, bots).action
        match = match.act(seat, action)
        played["moves"].append((stored, seat, wire(action), outcome(match)))
    return played


if __name__ == "__main__":
    (game,) = load(sys.argv[1])
    counts = game.player_counts[0], game.player_counts[-1]
    plays = [play(game, players, seed) for players in counts for seed in SEEDS]
    Path(sys.argv[2]).write_bytes(pickle.dumps(plays))
