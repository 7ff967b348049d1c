"""The built-in games are loaded only when they are needed. Each test has a process to itself."""

import sys

import pytest

from facedown_engine import GAMES, Match
from tests.support.replays import SAMPLES
from tests.support.tools import run


def python(program):
    return run(sys.executable, "-c", program).split()


@pytest.mark.parametrize("package", ["facedown_engine", "facedown_engine.plugin"])
def test_an_import_loads_no_built_in_game(package):
    loaded = python(f"import sys, {package}; print(*sys.modules)")
    assert package in loaded
    assert [module for module in loaded if module.startswith("facedown_engine.games")] == []


def test_the_games_come_when_they_are_asked_for():
    assert python("from facedown_engine import GAMES; print(*GAMES)") == [*GAMES]


def test_another_name_is_still_missing():
    with pytest.raises(ImportError):
        from facedown_engine import GAME  # noqa: F401


def test_a_saved_match_finds_its_game():
    stored = Match.start(GAMES["white_rose"], 5, "a seed").save()
    assert python(f"from facedown_engine import Match; print(Match.load({stored!r}).game.id)") == [
        "white_rose"
    ]


def test_a_replay_finds_its_game():
    program = f"""
from pathlib import Path
from google.protobuf.json_format import Parse
from facedown.v1.table_service_pb2 import GetReplayResponse
from facedown_engine.replay import check_replay
saved = Path({str(SAMPLES / "white_rose.json")!r}).read_bytes()
print(check_replay(Parse(saved, GetReplayResponse()).replay).game.id)
"""
    assert python(program) == ["white_rose"]
