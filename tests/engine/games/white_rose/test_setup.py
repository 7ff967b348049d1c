"""The deal, the night, the options and the rigs."""

from collections import Counter

import pytest

from facedown.whiterose.v1 import white_rose_pb2 as pb
from facedown_engine import InvalidSetup, Match, WrongPlayerCount
from facedown_engine.games.white_rose import GAME
from facedown_engine.games.white_rose.cards import (
    BELIEVER,
    BISHOP,
    DARK_BLADE,
    DOUBLE_BLADE,
    GHOST,
    GREAT_BLADE,
    ROSE,
)
from tests.engine.games.white_rose.table import ROLES, Table

SEVEN = (DARK_BLADE, GREAT_BLADE, BELIEVER, ROSE, BELIEVER, DOUBLE_BLADE, BISHOP)


def secrets_of(match):
    return [match.view(seat).secrets for seat in range(1, match.players + 1)]


@pytest.mark.parametrize(
    ("players", "believers", "great_blades", "targets"),
    [
        (5, 1, 0, (3, 4)),
        (6, 2, 0, (4, 5)),
        (7, 2, 1, (4, 6)),
        (8, 3, 1, (5, 6)),
        (9, 3, 2, (5, 7)),
        (10, 4, 2, (6, 7)),
    ],
)
def test_the_player_count_sets_the_roles_and_the_targets(players, believers, great_blades, targets):
    match = Match.start(GAME, players, "seed")
    board, secrets = match.view().board, secrets_of(match)

    one_each = Counter([ROSE, BISHOP, DOUBLE_BLADE, DARK_BLADE])
    assert Counter(board.roles) == one_each + Counter({BELIEVER: believers, GREAT_BLADE: great_blades})
    assert board.roles == sorted(each.role for each in secrets)
    assert (board.sacrifice_target, board.kill_target) == targets
    assert len({each.crystal for each in secrets}) == players


@pytest.mark.parametrize("players", [4, 11])
def test_other_player_counts_are_refused(players):
    with pytest.raises(WrongPlayerCount, match="5 to 10"):
        Match.start(GAME, players, "seed")


def test_the_night_arms_the_double_blade_and_wakes_all_but_believers_and_the_dark_blade():
    table = Table({seat: seat for seat in range(1, 8)}, roles=SEVEN)

    assert table.secrets(4).hand == [ROSE, BELIEVER, GHOST]
    assert table.secrets(3).hand == [BELIEVER, BELIEVER, GHOST]
    assert table.told(6, "dealt") == [
        pb.Event.Dealt(role=DOUBLE_BLADE, hand=[BELIEVER, DOUBLE_BLADE, DOUBLE_BLADE], crystal=6)
    ]
    assert table.who_was_told("woke") == [2, 4, 6, 7]
    assert all(table.told(seat, "woke") == [pb.Event.SeatList(seats=[2, 4, 6, 7])] for seat in (2, 4, 6, 7))


@pytest.mark.parametrize("field", ["sacrifice_target", "kill_target"])
def test_a_target_runs_from_one_to_fifteen(field):
    for target in (1, 15):
        assert getattr(Table(**{field: target}).board, field) == target
    for target in (-1, 16):
        with pytest.raises(InvalidSetup, match=f"{field} must be from 1 to 15") as refused:
            Table(**{field: target})
        assert refused.value.field == field


@pytest.mark.parametrize("rigged", ["roles", "crystals", "coin_seat"])
def test_what_a_rig_leaves_out_is_drawn(rigged):
    rig = {"roles": ROLES, "crystals": (12, 1, 7, 3, 9), "coin_seat": 4}
    found = {field: set() for field in rig}
    for seed in range(8):
        match = Match.start(GAME, 5, str(seed), deal=pb.Deal(**{rigged: rig[rigged]}))
        found["roles"].add(tuple(each.role for each in secrets_of(match)))
        found["crystals"].add(tuple(each.crystal for each in secrets_of(match)))
        found["coin_seat"].add(match.view().board.coin_seat)

    assert found.pop(rigged) == {rig[rigged]}
    assert all(len(values) > 1 for values in found.values())


@pytest.mark.parametrize(
    ("rig", "field", "problem"),
    [
        ({"roles": ROLES[:4]}, "roles", "5 to 10 seats, not 4"),
        ({"roles": ROLES * 3}, "roles", "5 to 10 seats, not 15"),
        ({"roles": (*ROLES[:4], GHOST)}, "roles[4]", "any card but the Ghost"),
        ({"roles": (0, *ROLES[1:])}, "roles[0]", "must be a role"),
        ({"roles": (99, *ROLES[1:])}, "roles[0]", "must be a role"),
        ({"roles": (*ROLES, ROSE)}, "roles", "1 Rose, 1 Bishop, 2 Believer, 1 Double Blade, 1 Dark Blade"),
        ({"crystals": (1, 2, 3)}, "crystals", "5 to 10 seats, not 3"),
        ({"crystals": (1, 2, 3, 4, 13)}, "crystals[4]", "from 1 to 12"),
        ({"crystals": (0, 2, 3, 4, 5)}, "crystals[0]", "from 1 to 12"),
        ({"crystals": (1, 2, 3, 2, 5)}, "crystals[3]", "repeats crystal 2"),
        ({"roles": ROLES, "crystals": range(1, 7)}, "crystals", "as many as the roles, 5, not 6"),
        ({"roles": ROLES, "coin_seat": 6}, "coin_seat", "from 1 to 5, not 6"),
        ({"coin_seat": 11}, "coin_seat", "from 1 to 10, not 11"),
        ({"coin_seat": -1}, "coin_seat", "from 1 to 10, not -1"),
    ],
)
def test_a_bad_rig_is_refused_by_its_field(rig, field, problem):
    with pytest.raises(InvalidSetup) as refused:
        GAME.check_deal(pb.Deal(**rig))

    assert refused.value.field == field
    assert problem in refused.value.problem


@pytest.mark.parametrize("rig", [{"roles": SEVEN}, {"crystals": range(1, 8)}, {"coin_seat": 7}])
def test_a_rig_for_more_seats_is_refused_at_the_start(rig):
    assert Match.start(GAME, 7, "seed", deal=pb.Deal(**rig)).players == 7
    with pytest.raises(WrongPlayerCount, match="7"):
        Match.start(GAME, 6, "seed", deal=pb.Deal(**rig))
