"""Rules of the table that would take minutes or thousands of calls to reach through the API."""

import dataclasses
import re

import pytest
from google.rpc import code_pb2
from msgspec import structs

from facedown.v1 import table_pb2
from facedown_engine import GAMES
from facedown_service.base import limits
from facedown_service.base.errors import ApiError, Reason
from facedown_service.runtime import formats
from facedown_service.runtime.writes import write_of
from facedown_service.table import autoplay, chat, players, seating, turns
from facedown_service.table.callers import TokenHolder
from facedown_service.table.draft import THINK_AHEAD_MS, Draft
from facedown_service.table.messages import player_at
from facedown_service.table.model import Mover, Player
from facedown_service.table.permissions import member
from tests.support.people import HANDS, NAMES, rig
from tests.support.tools import ROOT

START = 1_000_000
ADA, BO = 1, 2


def after(table, command, *, now=START):
    draft = Draft(table, now)
    command(draft)
    draft.entry = draft.seal()
    draft.write = write_of(draft, draft.entry)
    draft.turn_at = draft.write.due_at and draft.write.due_at + THINK_AHEAD_MS
    return draft


def started(**settings):
    settings = table_pb2.Settings(criminal_dance={}, rig=rig(HANDS[:3]), **settings)
    draft = seating.open_table("A", GAMES["criminal_dance"], settings, START)
    seating.seat_host(draft, NAMES[0], b"ada")
    for name in NAMES[1:3]:
        seating.seat_person(draft, name, name.encode())
    draft.seal()
    return after(draft.table, lambda draft: turns.start(draft, []))


def pilot(seat=ADA, enabled=True):
    return lambda draft: players.set_autopilot(draft, seat, enabled)


def due_turn(outage_ended_at=0):
    def take(draft):
        chosen = {d: autoplay.choose_at_once(draft.table.match, d) for d in draft.table.decisions}
        autoplay.take_due_turn(draft, outage_ended_at, chosen)

    return take


def test_a_table_is_kept_for_a_week_past_its_last_change_or_deadline():
    assert started().write.version.expires_at == START + limits.KEPT_FOR_MS
    assert (
        started(decision_timeout={"seconds": 90}).write.version.expires_at
        == START + 90_000 + limits.KEPT_FOR_MS
    )


def test_a_bot_pauses_for_a_second_but_never_past_the_deadline():
    table = started(decision_timeout={"seconds": 5}).table
    assert after(table, pilot(BO)).turn_at == START + 1000
    late = after(table, pilot(BO), now=START + 4900)
    assert late.turn_at == START + 5000
    assert [move.by for move in after(late.table, due_turn(), now=START + 9000).moves] == [Mover.BOT]


def test_taking_a_seat_back_calls_off_its_bot():
    piloted = after(started().table, pilot(BO)).table
    assert after(piloted, pilot(BO, enabled=False)).turn_at is None


def test_a_row_that_fires_early_only_puts_itself_right():
    draft = after(started(decision_timeout={"seconds": 5}).table, due_turn(), now=START + 4999)
    assert (draft.entry, draft.turn_at) == (None, START + 5000)


def test_after_an_outage_the_clock_waits_and_bots_do_not():
    table, back = started(decision_timeout={"seconds": 5}).table, START + 60_000
    held = after(table, due_turn(back), now=back + 29_999)
    assert (held.entry, held.turn_at) == (None, back + 30_000)
    assert after(table, due_turn(back), now=back + 30_000).moves
    assert after(after(table, pilot(BO)).table, due_turn(back), now=back).moves


@pytest.mark.parametrize(("text", "lines"), [("Hi", limits.CHAT_LINES_PER_TABLE), ("🙂" * 256, 363)])
def test_a_full_chat_does_not_stop_the_game(text, lines):
    table = started().table
    size = len(after(table, lambda draft: chat.say(draft, ADA, text, paced=False)).write.version.record)
    with pytest.raises(ApiError, match="chat is full"):
        for _ in range(lines + 1):
            draft = after(table, lambda draft: chat.say(draft, ADA, text, paced=False))
            table = draft.table
    assert table.chat.lines == lines
    assert len(draft.write.version.record) < size + 16
    while table.decisions:
        table = after(table, lambda draft: autoplay.expire(draft, draft.table.match, {})).table
    assert table.match.winners


def test_a_table_of_a_newer_format_is_left_to_a_newer_replica():
    record = bytes([formats.FORMAT + 1]) + formats.pack_table(started().table)[1:]
    with pytest.raises(ApiError, match="newer release") as caught:
        formats.unpack_table(record, GAMES)
    assert caught.value.reason is Reason.TRY_AGAIN


def test_a_table_without_a_host_takes_nobody_for_it():
    table = structs.replace(started().table, host=None, players=(Player("p1", "Bot", bot=1),))
    assert member(table, TokenHolder(b"", "")) is None
    assert not player_at(table, 1).host


def test_a_table_shows_nothing_in_its_repr():
    draft = started()
    assert (repr(draft.table), repr(draft.entry)) == ("<Table>", "<Entry>")


def test_each_reason_has_the_status_code_that_the_contract_gives_it():
    contract = (ROOT / "proto/facedown/v1/errors.proto").read_text()
    promised = re.findall(r"// ([A-Z_]+)\. [^;]*?ERROR_REASON_(\w+) =", contract)
    assert {(code_pb2.Code.Name(reason.code), reason.name) for reason in Reason} == set(promised)


def test_the_manual_states_each_limit():
    page = (ROOT / "docs/limits.md").read_text()
    for name, default in dataclasses.asdict(limits.Limits()).items():
        assert f"| `--max-{name.replace('_', '-')}` | {default:,} |" in page
    for name, value in vars(limits).items():
        if name.isupper() and not name.endswith("_MS"):
            assert f" {value:,} " in page, name
