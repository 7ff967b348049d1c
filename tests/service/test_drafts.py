"""Rules of the table that would take minutes or thousands of calls to reach through the API."""

import dataclasses
import re

import pytest
from google.rpc import code_pb2
from msgspec import structs

from facedown.v1 import table_pb2
from facedown_service import limits
from facedown_service.errors import ApiError, Reason
from facedown_service.tables import chat, formats, seating, stand_ins, turns
from facedown_service.tables.draft import Draft
from facedown_service.tables.model import KEPT_FOR_MS, Mover
from tests.support.people import HANDS, NAMES, rig
from tests.support.tools import ROOT

START = 1_000_000
ADA, BO, CY = b"ada", b"bo", b"cy"


def after(table, command, *, now=START, caller=ADA, presence=None):
    draft = Draft(table, now, caller, presence=presence)
    command(draft)
    draft.write, draft.entry = draft.seal()
    return draft


def started(**settings):
    settings = table_pb2.Settings(criminal_dance={}, rig=rig(HANDS[:3]), **settings)
    draft = seating.open_table("A", "criminal_dance", settings, ADA, START)
    for name, token_hash in zip(NAMES, (ADA, BO, CY), strict=False):
        seating.seat_person(draft, name, token_hash)
    draft.seal()
    return after(draft.table, lambda draft: turns.start(draft, []))


def autopilot(player_id="", enabled=True):
    return lambda draft: seating.set_autopilot(draft, player_id, enabled)


def due_turn(outage_ended_at=0):
    return lambda draft: stand_ins.take_due_turn(draft, outage_ended_at)


def test_a_table_is_kept_for_a_week_past_its_last_change_or_deadline():
    assert started().write.version.expires_at == START + KEPT_FOR_MS
    assert started(decision_timeout={"seconds": 90}).write.version.expires_at == START + 90_000 + KEPT_FOR_MS


def test_a_bot_pauses_for_a_second_but_never_past_the_deadline():
    table = started(decision_timeout={"seconds": 5}).table
    assert after(table, autopilot(), caller=BO).write.due_at == START + 1000
    late = after(table, autopilot(), caller=BO, now=START + 4900)
    assert late.write.due_at == START + 5000
    assert [move.by for move in after(late.table, due_turn(), now=START + 9000).moves] == [Mover.BOT]


def test_taking_a_seat_back_calls_off_its_bot():
    piloted = after(started().table, autopilot(), caller=BO).table
    assert after(piloted, autopilot(enabled=False), caller=BO).write.due_at is None


def test_a_row_that_fires_early_only_puts_itself_right():
    draft = after(started(decision_timeout={"seconds": 5}).table, due_turn(), now=START + 4999)
    assert (draft.entry, draft.write.due_at) == (None, START + 5000)


def test_after_an_outage_the_clock_waits_and_bots_do_not():
    table, back = started(decision_timeout={"seconds": 5}).table, START + 60_000
    held = after(table, due_turn(back), now=back + 29_999)
    assert (held.entry, held.write.due_at) == (None, back + 30_000)
    assert after(table, due_turn(back), now=back + 30_000).moves
    assert after(after(table, autopilot(), caller=BO).table, due_turn(back), now=back).moves


def test_a_bot_that_fails_still_moves(caplog):
    table = after(started().table, autopilot(), caller=BO).table
    faulty = dataclasses.replace(table.match.game, deduce=lambda *_: 1 / 0)
    table = structs.replace(table, match=structs.replace(table.match, game=faulty))
    assert len(after(table, due_turn(), now=START + 1000).moves) == 1
    assert "A bot failed" in caplog.text


def test_any_player_may_name_one_whose_watch_closed_over_a_minute_ago():
    table, presence = started().table, {"p3": START}
    assert after(table, autopilot("p3"), caller=BO, presence=presence, now=START + 60_001).entry
    with pytest.raises(ApiError, match="Only the host"):
        after(table, autopilot("p3"), caller=BO, presence=presence, now=START + 60_000)


@pytest.mark.parametrize(("text", "lines"), [("Hi", limits.CHAT_LINES_PER_TABLE), ("🙂" * 256, 512)])
def test_a_full_chat_does_not_stop_the_game(text, lines):
    table = started().table
    size = len(after(table, lambda draft: chat.say(draft, text, paced=False)).write.version.record)
    with pytest.raises(ApiError, match="chat is full"):
        for _ in range(lines + 1):
            draft = after(table, lambda draft: chat.say(draft, text, paced=False))
            table = draft.table
    assert table.chat.lines == lines
    assert len(draft.write.version.record) < size + 16
    while table.decisions:
        table = after(table, lambda draft: stand_ins.expire(draft, draft.table.match)).table
    assert table.match.winners


def test_seat_changes_are_limited_but_never_trap_anyone():
    table = started().table
    with pytest.raises(ApiError, match=str(limits.SEAT_CHANGES_PER_TABLE)):
        for _ in range(limits.SEAT_CHANGES_PER_TABLE):
            table = after(after(table, autopilot()).table, autopilot(enabled=False)).table
    assert after(table, lambda draft: seating.leave(draft, "")).table.players[0].left


def test_a_table_of_a_newer_release_is_left_to_a_newer_replica():
    table = started().table
    newer_rules = structs.replace(table, match=structs.replace(table.match, rules_version=99))
    for newer in (newer_rules, structs.replace(table, game_id="chess")):
        with pytest.raises(ApiError, match="newer release") as caught:
            formats.unpack_table(formats.pack_table(newer))
        assert caught.value.reason is Reason.TRY_AGAIN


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
