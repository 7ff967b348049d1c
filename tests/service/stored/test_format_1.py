"""What format 1 did not record is assumed on the safe side."""

import pytest

from facedown.v1.table_pb2 import Settings
from facedown_service.runtime import format_1
from facedown_service.table.model import Chat

ADA = "p1", "Ada", b"ada", 0, False, False
BO = "p2", "Bo", b"bo", 0, False, False
BO_GONE = "p2", "Bo", b"", 2, False, True


@pytest.mark.parametrize(
    ("players", "bars_old_invitations"),
    [((ADA, BO), False), ((ADA,), True), ((ADA, BO_GONE), True)],
    ids=["all here", "gone from the lobby", "gone from the game"],
)
def test_anyone_who_is_gone_may_have_been_removed(players, bars_old_invitations):
    old = format_1.Table(
        id="a" * 14,
        join_code="A" * 9,
        game_id="white_rose",
        settings=Settings(),
        rig=None,
        host_token_hash=b"ada",
        version=3,
        revision=b"revision",
        players=players,
        ids_given=2,
        seat_changes=2,
        chat=Chat(),
        rematch_id="",
        match=None,
        started_at=0,
        moves=0,
        decisions=(),
        deadline=None,
        learned=(),
    )
    assert format_1.upgrade(old, None).person_removed == bars_old_invitations
