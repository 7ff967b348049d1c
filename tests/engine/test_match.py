import ast
import sys
from pathlib import Path

import pytest

import facedown_engine
from facedown_engine import (
    GAMES,
    SPECTATOR,
    IllegalAction,
    Match,
    NotYourTurn,
    Rng,
    WrongPlayerCount,
    random_bot,
)
from tests.support.tools import run


@pytest.fixture(params=GAMES)
def match(request):
    game = GAMES[request.param]
    return Match.start(game, game.player_counts[0], "a secret seed")


def steps(match):
    rng = Rng("test", "moves")
    yield match
    while not match.over:
        seat = match.waiting_on[0]
        match = match.play(seat, random_bot(match, seat, rng))
        yield match


def test_a_key_and_its_action_are_the_same_answer_and_leave_the_match_as_it_was(match):
    saved, seat = match.save(), match.waiting_on[0]
    choice = match.choices(seat)[0]
    assert match.act(seat, choice.key).save() == match.act(seat, choice.action).save() != saved
    assert match.save() == saved


def test_the_seed_decides_the_deal(match):
    deals = [Match.start(match.game, match.players, seed).state for seed in (match.seed, "another")]
    assert deals[0] == match.state != deals[1]


@pytest.mark.parametrize("offset", [-1, 100])
def test_the_player_count_is_checked(match, offset):
    counts = match.game.player_counts
    with pytest.raises(WrongPlayerCount, match=f"takes {counts[0]} to {counts[-1]} players, not"):
        Match.start(match.game, match.players + offset, "seed")


def test_only_a_seat_that_is_waited_on_has_choices(match):
    key = match.choices(match.waiting_on[0])[0].key
    for seat in set(range(-1, match.players + 2)) - set(match.waiting_on):
        assert not match.choices(seat)
        with pytest.raises(NotYourTurn, match=f"Seat {seat} has nothing to decide"):
            match.act(seat, key)


def test_an_unknown_key_is_told_the_choices(match):
    seat = match.waiting_on[0]
    with pytest.raises(IllegalAction, match=f"Choose from {match.choices(seat)[0].key}"):
        match.act(seat, "no such key")


def test_a_finished_match_has_winners_and_takes_no_action(match):
    *_, last = steps(match)
    assert last.winners
    with pytest.raises(NotYourTurn):
        last.act(1, match.choices(match.waiting_on[0])[0].key)


def test_a_spectator_gets_the_same_board_and_no_secrets(match):
    assert match.view() == match.view(SPECTATOR)
    assert not match.view().HasField("secrets")
    assert match.view(1).HasField("secrets")
    assert match.view(1).board == match.view().board


def test_a_seat_that_does_not_exist_gets_nobodys_secrets(match):
    for seat in (-1, match.players + 1):
        for look in (match.view, match.observe):
            with pytest.raises(ValueError, match=f"There is no seat {seat}"):
                look(seat)


def test_a_seat_remembers_what_reached_it_since_the_game_started_afresh(match):
    remembered = []
    for step in steps(match):
        for event in step.events:
            if match.game.starts_afresh(event.body):
                remembered = []
            if event.reaches(2):
                remembered.append(event.body)
        assert Match.load(step.save()).observe(2).events == remembered


def test_no_repr_shows_a_secret(match):
    assert repr(match) == f"<Match of {match.game.id} for {match.players}>"
    assert repr(match.state) == "<State>"
    assert repr(match.observe(1)) == "<Knowledge of seat 1>"
    assert {repr(event) for event in match.events} <= {
        "<Event for everyone>",
        *(f"<Event for ({seat},)>" for seat in range(1, match.players + 1)),
    }


def test_the_engine_imports_no_transport_or_store():
    program = "import sys, facedown_engine; print(*sys.modules)"
    loaded = run(sys.executable, "-c", program).split()
    assert "facedown_engine.match" in loaded
    assert not {"grpc", "redis", "facedown_service", "facedown_engine.kit"} & set(loaded)


def test_the_rules_import_no_clock_io_or_global_randomness():
    impure = {"random", "secrets", "time", "datetime", "os", "io", "pathlib", "socket", "logging", "uuid"}
    find_or_time_a_plugin = {
        ("plugin", f"{name}.py") for name in ("loading", "importing", "adapter", "texts", "guard")
    }
    for path in Path(facedown_engine.__file__).parent.rglob("*.py"):
        if "kit" in path.parts[-3:-1] or path.parts[-2:] in find_or_time_a_plugin:
            continue
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                assert not impure & {alias.name.split(".")[0] for alias in node.names}, path
            elif isinstance(node, ast.ImportFrom):
                assert node.module not in impure, path
