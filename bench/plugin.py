"""What a plug-in game's action costs, beside Criminal Dance's."""

import argparse
import dataclasses
import os
import statistics

from bench import processes
from bench.load import Load

EXAMPLES = {"liars_dice": "liars_dice/liars_dice.py", "werewolf": "werewolf.py"}
BUILT_IN = "criminal_dance"
LOADS = {
    "socket": Load(wire="socket"),
    "gRPC": Load(wire="grpc"),
    "socket, JSON and text": Load(wire="socket-json", language="en"),
}


def beside_criminal_dance(rounds: int, seconds: float) -> None:
    """The server's CPU per action, with five players who all watch."""
    for name, load in LOADS.items():
        costs: dict[str, list[float]] = {game: [] for game in (BUILT_IN, *EXAMPLES)}
        for _ in range(rounds):
            for game, measured in costs.items():
                run = dataclasses.replace(
                    load, game=game, seconds=seconds, warm_up=min(load.warm_up, seconds)
                )
                with processes.redis() as store, processes.facedown(store) as server:
                    measured.append(run.run([server], store)["server_us"])
        for game in EXAMPLES:
            ratio = statistics.median(a / b for a, b in zip(costs[game], costs[BUILT_IN], strict=True))
            cost = statistics.median(costs[game])
            print(f"{game} over {name}: {cost:.0f} µs an action, ×{ratio:.2f} Criminal Dance's.", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=4, help="for each game in each round")
    arguments = parser.parse_args()
    # The servers start in the checkout's root, and inherit this.
    os.environ["FACEDOWN_GAME"] = " ".join(f"examples/games/{file}" for file in EXAMPLES.values())
    beside_criminal_dance(arguments.rounds, arguments.seconds)


if __name__ == "__main__":
    main()
