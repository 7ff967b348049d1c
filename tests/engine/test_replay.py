"""Replays from a real server add up, and none does once it has been tampered with."""

from functools import cache

import pytest
from google.protobuf import json_format

from facedown.v1 import table_pb2 as pb
from facedown.v1.table_service_pb2 import GetReplayResponse
from facedown_engine import GAMES, Match, seed_hash
from facedown_engine.replay import ReplayMismatch, check_replay
from tests.support.replays import record, sample

every_game = pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)


def parse(reply):
    return json_format.Parse(reply, GetReplayResponse()).replay


@cache
def _recorded(server, game):
    return parse(record(server, game, rig={"seed": "replays"})[0]).SerializeToString()


@pytest.fixture
def replay(server, game):
    """A seeded game with its rig taken off, as if the server had picked that seed."""
    replay = pb.Replay.FromString(_recorded(server, game))
    replay.ClearField("rig")
    replay.table.rigged = False
    return replay


def fault(replay, noted=None):
    with pytest.raises(ReplayMismatch) as caught:
        check_replay(replay, noted)
    return str(caught.value)


def copy(message):
    return type(message).FromString(message.SerializeToString())


def places(replay, kind):
    return [place for place, event in enumerate(replay.events) if event.HasField(kind)]


def spread(items, count=12):
    """The first, the last and some between."""
    return [*items[: -1 : max(1, len(items) // count)], items[-1]]


def renumber(replay):
    """Covers a forger's tracks."""
    for place, event in enumerate(replay.events):
        event.index = sum(earlier.version == event.version for earlier in replay.events[:place])


@every_game
def test_an_unrigged_game_adds_up_against_the_hash_seen_at_its_start(server, game):
    reply, noted = record(server, game)
    replay = parse(reply)
    assert not replay.table.rigged
    assert check_replay(replay, noted).winners == tuple(replay.table.winners)


@every_game
def test_the_stored_sample_still_adds_up(game):
    assert check_replay(parse(sample(game).read_bytes())).over


def test_a_rigged_deal_is_dealt_again(server):
    deal = {"roles": [7, 5, 3, 2, 1], "coin_seat": 4}
    replay = parse(record(server, GAMES["white_rose"], rig={"white_rose": deal})[0])
    assert check_replay(replay).over
    replay.rig.white_rose.roles[:2] = [5, 7]
    assert "whiteRose.dealt.role" in fault(replay)
    replay.rig.white_rose.roles.pop()
    assert "cannot be dealt" in fault(replay)


@every_game
def test_texts_times_and_chat_are_not_judged(replay):
    for event in replay.events:
        event.text = "anything"
        event.ClearField("time")
    del replay.events[places(replay, "said")[0]]
    assert check_replay(replay).over


def other_seed(replay):
    replay.seed = "another"
    replay.table.seed_hash = seed_hash(replay.seed)


def swap_names(replay):
    first, second = replay.table.players[:2]
    first.name, second.name = second.name, first.name


def last(replay, kind):
    return replay.events[places(replay, kind)[-1]]


TAMPERINGS = {
    "seed hashes to": lambda r: setattr(r, "seed", "another"),
    'table.seedHash is "\\u001b[2J"': lambda r: setattr(r.table, "seed_hash", "\x1b[2J"),
    "but the deal gives": other_seed,
    "rulesVersion is 99": lambda r: setattr(r, "rules_version", 99),
    'table.gameId is "chess"': lambda r: setattr(r.table, "game_id", "chess"),
    "holds no options": lambda r: r.table.ClearField("settings"),
    "table.status": lambda r: setattr(r.table, "status", pb.TABLE_STATUS_PLAYING),
    "has no rig": lambda r: setattr(r.table, "rigged", True),
    "has a rig": lambda r: r.rig.SetInParent(),
    "rig.seed asks for": lambda r: r.MergeFrom(pb.Replay(table={"rigged": True}, rig={"seed": "another"})),
    "cannot be dealt": lambda r: r.table.ClearField("players"),
    "not seated as in": swap_names,
    "table.winners is []": lambda r: r.table.ClearField("winners"),
    "gameEnded.winners is": lambda r: last(r, "game_ended").game_ended.winners.append(9),
    "no gameStarted": lambda r: r.events.remove(last(r, "game_started")),
    "timedOut.seat is 99": lambda r: setattr(last(r, "timed_out").timed_out, "seat", 99),
    "table.version, 3": lambda r: setattr(r.table, "version", 3),
    ".index is 5": lambda r: setattr(last(r, "said"), "index", 5),
    "events ends too soon": lambda r: r.events.__delitem__(slice(places(r, "game_ended")[0], None)),
    "but no move gives it": lambda r: r.events.add(version=r.table.version),
    "moves[0].action is not": lambda r: r.moves[0].ClearField("action"),
    "moves[0] breaks the rules": lambda r: setattr(r.moves[0], "seat", -1),
    "moves[0].version is 1": lambda r: setattr(r.moves[0], "version", 1),
    "after the end of the game": lambda r: r.moves.add(version=r.table.version + 1, action=r.moves[0].action),
}


@every_game
@pytest.mark.parametrize("named", TAMPERINGS)
def test_tampering_is_named(replay, named):
    TAMPERINGS[named](replay)
    assert named in fault(replay)


@every_game
def test_a_seed_must_fit_the_hash_noted_at_the_start(replay):
    assert "noted at the start" in fault(replay, seed_hash("another"))


@every_game
def test_a_game_cut_short(replay):
    version = replay.moves[-1].version
    for kept in (replay.moves, replay.events):
        del kept[sum(item.version < version for item in kept) :]
    assert "has yet to decide" in fault(replay)


@every_game
def test_a_changed_missing_or_added_event_is_named_by_its_place(replay, game):
    for place in spread(places(replay, game.id)):
        path = f"events[{place}]"
        audience, version, emptied, missing, added = (copy(replay) for _ in range(5))

        audience.events[place].private_to[:] = [] if replay.events[place].private_to else [1]
        assert fault(audience).startswith(f"{path}.privateTo is ")

        version.events[place].version += 1
        assert fault(version).startswith(f"{path}.version is ")

        getattr(emptied.events[place], game.id).ClearField("kind")
        assert fault(emptied).startswith(
            f"{path}.{pb.TableEvent.DESCRIPTOR.fields_by_name[game.id].json_name} is"
        )

        del missing.events[place]
        renumber(missing)
        assert fault(missing).startswith("events[")

        added.events.insert(place, replay.events[place])
        renumber(added)
        assert fault(added).startswith(f"events[{place + 1}]")


@every_game
def test_no_move_can_be_changed_dropped_or_repeated(replay, game):
    match = check_replay(replay)
    for place in spread(range(len(replay.moves)), 4):
        dropped, repeated, late = (copy(replay) for _ in range(3))
        del dropped.moves[place]
        repeated.moves.insert(place, replay.moves[place])
        late.moves[place].version += 1
        assert fault(dropped) and fault(repeated) and fault(late)

    for place in (0, 1, len(replay.moves) // 2):
        made = game.key(getattr(replay.moves[place].action, game.id))
        for other in game.actions(match.players):
            if other.key != made:
                changed = copy(replay)
                getattr(changed.moves[place].action, game.id).CopyFrom(other.action)
                assert "moves[" in fault(changed)


@pytest.mark.parametrize("game", [GAMES["criminal_dance"]], ids=["criminal_dance"])
def test_only_the_clock_moves_for_several_seats_in_one_version(replay):
    versions = [move.version for move in replay.moves]
    shared = next(version for version in versions if versions.count(version) > 1)
    for place in reversed(places(replay, "timed_out")):
        if replay.events[place].version == shared:
            del replay.events[place]
    for move in replay.moves:
        move.ClearField("by")
    renumber(replay)
    assert f"shares version {shared} with an earlier change" in fault(replay)


@pytest.mark.parametrize("game", [GAMES["white_rose"]], ids=["white_rose"])
def test_the_clock_is_not_blamed_for_a_move_it_never_makes(replay, game):
    match = Match.start(game, len(replay.table.players), replay.seed)
    for move in replay.moves:
        if move.action.white_rose.play and "skip" in [choice.key for choice in match.choices(move.seat)]:
            break
        match = match.act(move.seat, move.action.white_rose)
    place = sum(event.version < move.version for event in replay.events)
    replay.events.insert(place, pb.TableEvent(version=move.version, timed_out={"seat": move.seat}))
    renumber(replay)
    assert "which the clock would not have picked" in fault(replay)


@every_game
def test_a_move_is_the_clocks_exactly_when_time_ran_out(replay):
    for by_clock in (True, False):
        place = next(n for n, move in enumerate(replay.moves) if (move.by == pb.MOVER_CLOCK) == by_clock)
        forged = copy(replay)
        forged.moves[place].by = pb.MOVER_PLAYER if by_clock else pb.MOVER_CLOCK
        assert fault(forged).startswith(f"moves[{place}].by ")
