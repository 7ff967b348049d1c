"""`python -m facedown_engine.kit GAME` runs the kit on a game, or records its playthroughs."""

import argparse
import pkgutil
import sys
from pathlib import Path
from typing import Any

from facedown_engine.contract import Game
from facedown_engine.kit import CheckFailed, playthroughs
from facedown_engine.kit.built_in import CHECKS
from facedown_engine.registry import GAMES

_MAX_EFFORT = 10_000


def _game(name: str) -> Game[Any]:
    if name in GAMES:
        return GAMES[name]
    try:
        found = pkgutil.resolve_name(name if ":" in name else f"{name.removesuffix('.py')}:GAME")
    except (ImportError, AttributeError, ValueError) as error:
        known = ", ".join(GAMES)
        raise argparse.ArgumentTypeError(f"not one of {known}, nor a module's game ({error})") from error
    if not isinstance(found, Game):
        raise argparse.ArgumentTypeError(f"{name} is not a Game")
    return found


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m facedown_engine.kit", description="Tests a game.")
    parser.add_argument("game", type=_game, help="a registered game, a module with a GAME, or MODULE:NAME")
    parser.add_argument("--effort", type=float, default=1, help="scales the number of games (default: 1)")
    parser.add_argument("--record", type=Path, metavar="FOLDER", help="write playthroughs there instead")
    arguments = parser.parse_args()
    if not 0 < arguments.effort <= _MAX_EFFORT:
        parser.error(f"--effort must be above 0 and at most {_MAX_EFFORT}")
    if arguments.record:
        arguments.record.mkdir(parents=True, exist_ok=True)
        for name, text in playthroughs(arguments.game).items():
            (arguments.record / name).write_text(text, encoding="utf-8")
            print(arguments.record / name)
        return 0
    failed = False
    for name, run in CHECKS.items():
        try:
            print(f"ok      {name}: {run(arguments.game, arguments.effort)}", flush=True)
        except CheckFailed as failure:
            failed = True
            print(f"FAILED  {name}: {failure}", *getattr(failure, "__notes__", ()), sep="\n  ", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
