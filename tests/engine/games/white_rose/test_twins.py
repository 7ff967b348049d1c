"""Pairs of games that differ in a secret, and exactly who can tell them apart."""

from facedown.whiterose.v1 import white_rose_pb2 as pb
from facedown_engine import IllegalAction, Rng
from facedown_engine.games.white_rose import GAME
from facedown_engine.games.white_rose.cards import BELIEVER, BISHOP, DARK_BLADE, DOUBLE_BLADE, GHOST, ROSE
from tests.engine.games.white_rose.table import Table


def all_that_reaches(match, viewer):
    seen = match.observe(viewer)
    reached = [message.SerializeToString() for message in (seen.view, *seen.events, GAME.beliefs(seen))]
    reached.append(match.waiting_on)
    if seen.choices:
        reached.append(GAME.deduce(seen, Rng("twins", "bots")).key)
        for choice in GAME.actions(match.players):
            try:
                reached.append(match.offered(viewer, choice.action).key)
            except IllegalAction as refused:
                reached.append(str(refused))
    return reached


def who_can_tell(one, other):
    """Viewer 0 is a spectator."""
    return [v for v in range(6) if all_that_reaches(one.match, v) != all_that_reaches(other.match, v)]


def seeded_twins(build, secret):
    """The same play under two seeds whose draws differ."""
    one = build("0")
    return one, next(t for t in map(build, map(str, range(1, 30))) if secret(t) != secret(one))


def test_the_night_does_not_tell_friend_from_foe():
    exchanged = Table(roles=(DOUBLE_BLADE, BISHOP, BELIEVER, ROSE, DARK_BLADE))

    assert who_can_tell(Table(), exchanged) == [1, 4]


def test_the_night_does_not_tell_the_sleepers_apart():
    exchanged = Table(roles=(ROSE, BISHOP, DARK_BLADE, DOUBLE_BLADE, BELIEVER))

    assert who_can_tell(Table(), exchanged) == [3, 5]


def test_a_sleeper_learns_nothing_of_who_woke():
    exchanged = Table(roles=(BELIEVER, BISHOP, ROSE, DOUBLE_BLADE, DARK_BLADE))

    assert who_can_tell(Table(), exchanged) == [1, 2, 3, 4]


def test_a_crystal_is_its_owners_secret_until_cast():
    one, other = Table({3: pb.CRYSTAL_LINK}).round(1), Table({3: pb.CRYSTAL_COMPEL}).round(1)

    assert who_can_tell(one, other) == [3]


def test_a_face_down_card_is_its_owners_secret():
    assert who_can_tell(Table().answer("coin:1", "play:rose"), Table().answer("coin:1", "play:ghost")) == [1]


def test_a_glimpse_does_not_show_who_glimpsed():
    one = Table({1: pb.CRYSTAL_GLIMPSE}).round(1)
    other = Table({1: pb.CRYSTAL_GLIMPSE}, roles=(ROSE, BISHOP, DARK_BLADE, DOUBLE_BLADE, BELIEVER)).round(1)

    assert who_can_tell(one, other) == [3, 5]


def test_only_the_caster_knows_what_a_peek_saw():
    twins = seeded_twins(
        lambda seed: Table({3: pb.CRYSTAL_PEEK}, seed=seed).answer("coin:3", "cast:1"),
        secret=lambda table: table.told(3, "peeked"),
    )

    assert who_can_tell(*twins) == [3]


def test_only_the_neighbor_knows_what_was_drawn():
    twins = seeded_twins(
        lambda seed: Table({1: pb.CRYSTAL_DRAW_LEFT}, seed=seed).answer("coin:1"),
        secret=lambda table: table.told(2, "drawn"),
    )

    assert who_can_tell(*twins) == [2]
    assert who_can_tell(*(table.answer("skip") for table in twins)) == [2]


def test_a_hand_with_one_answer_is_asked_like_any_other():
    def compel_seat_three(cards):
        return Table({1: pb.CRYSTAL_COMPEL}).round(2, cards).answer("coin:1", "cast:3", "skip", "skip")

    one, other = compel_seat_three({2: BELIEVER, 3: GHOST}), compel_seat_three({2: GHOST, 3: BELIEVER})

    assert (len(one.keys), len(other.keys)) == (1, 2)
    assert who_can_tell(one, other) == [2, 3]


def test_a_swap_does_not_show_the_card_taken_back():
    def swap_for_a_believer(first):
        table = Table({1: pb.CRYSTAL_SWAP}).answer("coin:1")
        table.lay({5: first})
        return table.answer("cast:5", "play:believer")

    assert who_can_tell(swap_for_a_believer(GHOST), swap_for_a_believer(DARK_BLADE)) == [5]
