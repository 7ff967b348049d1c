from collections import Counter
from itertools import product

import pytest

from facedown.criminaldance.v1 import criminal_dance_pb2 as pb
from facedown_engine import SPECTATOR, Match, Rng, deductive_bot, random_bot
from facedown_engine.games.criminal_dance import GAME
from facedown_engine.games.criminal_dance.bot import beliefs
from facedown_engine.games.criminal_dance.cards import (
    ALIBI,
    BOX,
    BOY,
    CULPRIT,
    DOG,
    FIRST_DISCOVERER,
    INSPECTOR,
)

OPTIONS = list(product(pb.Specials.values()[1:], pb.Filler.values()[1:]))


def chances(match, seat):
    return list(beliefs(match.observe(seat)).culprit)


def any_rig(players, rng):
    """Whatever the box allows, with no regard for the options."""
    others = Counter(BOX) - Counter([FIRST_DISCOVERER, CULPRIT])
    deck = rng.shuffled([FIRST_DISCOVERER, CULPRIT, *rng.sample(others.elements(), 4 * players - 2)])
    hands = [pb.Hand(cards=deck[top : top + 4]) for top in range(0, len(deck), 4)]
    return pb.Deal(rounds=[pb.Deal.Round(hands=hands)])


def positions(players, rounds):
    """(match, viewer) after each move of seeded rounds: every option, rigged and not, played by both bots."""
    found = []
    for number in range(rounds):
        seed = f"{players}/{number}"
        rng = Rng(seed, "test")
        specials, filler = OPTIONS[number // 2 % len(OPTIONS)]
        options = pb.Options(target_score=1, specials=specials, filler=filler)
        match = Match.start(GAME, players, seed, options, any_rig(players, rng) if number % 2 else None)
        viewer = rng.below(players + 1)
        while not match.over:
            found.append((match, viewer))
            seat = rng.choice(match.waiting_on)
            match = match.play(seat, (deductive_bot if seat == 1 else random_bot)(match, seat, rng))
    return found


def shown_holder(observation):
    """Where the seat last saw the Culprit, unless a card has left that hand unseen since."""
    if CULPRIT in observation.view.secrets.hand:
        return observation.seat
    holder = before = None
    for event in observation.events:
        if event.HasField("culprit_seen"):
            holder = event.culprit_seen.seat
        elif CULPRIT in event.hand_seen.cards:
            holder = event.hand_seen.seat
        elif event.HasField("cards_moved") and event.cards_moved.cause != DOG:
            receivers = {each.giver: each.receiver for each in event.cards_moved.transfers}
            before, holder = holder, None if holder in receivers else holder
        elif event.hand_changed.gave == CULPRIT:
            holder = receivers[observation.seat]
        elif (
            event.hand_changed.got not in (0, CULPRIT)
            and before
            and receivers.get(before) == observation.seat
        ):
            holder = before
    return holder


@pytest.mark.parametrize(
    "rounds", [12, pytest.param(120, marks=pytest.mark.toolchain)], ids=["a few rounds", "many rounds"]
)
@pytest.mark.parametrize("players", GAME.player_counts)
def test_the_truth_never_gets_0_and_what_was_shown_gets_1(players, rounds):
    shown = 0
    for match, viewer in positions(players, rounds):
        believed = chances(match, viewer)
        assert believed[match.state.round.holder(CULPRIT) - 1] > 0, (match.seed, viewer)
        assert sum(believed) == pytest.approx(1)
        if holder := shown_holder(match.observe(viewer)):
            assert believed[holder - 1] == 1, (match.seed, viewer)
            shown += 1
    assert shown


def possible_holders(observation):
    """By brute force: every history that the rules allow. "?" is a card that nobody has named yet."""
    seats, me = range(1, len(observation.view.board.seats) + 1), observation.seat
    events, face_up = observation.events, Counter()

    def freeze(hands):
        return tuple(tuple(sorted(hands[seat], key=str)) for seat in seats)

    def thaw(world):
        return dict(zip(seats, map(list, world), strict=True))

    def holding(worlds, seat, cards):
        for hands in map(thaw, worlds):
            lacking = list((Counter(cards) - Counter(hands[seat])).elements())
            named = Counter(card for hand in hands.values() for card in hand) + face_up + Counter(lacking)
            if len(lacking) <= hands[seat].count("?") and all(named[card] <= BOX[card] for card in lacking):
                for card in lacking:
                    hands[seat][hands[seat].index("?")] = card
                yield freeze(hands)

    def moved(worlds, routes, gifts):
        for world in worlds:
            for cards in product(
                *(gifts.get(giver) or {*world[giver - 1]} - {INSPECTOR} for giver in routes)
            ):
                hands = thaw(world)
                for (giver, receiver), card in zip(routes.items(), cards, strict=True):
                    hands[giver].remove(card)
                    hands[receiver].append(card)
                yield freeze(hands)

    worlds = {tuple((CULPRIT if s == culprit else "?", "?", "?", "?") for s in seats) for culprit in seats}
    for index, event in enumerate(events):
        kind = event.WhichOneof("kind")
        body = getattr(event, kind)
        if kind in ("dealt", "hand_seen"):
            worlds = set(holding(worlds, getattr(body, "seat", me), body.cards))
        elif card := {"boy_announced": BOY, "culprit_seen": CULPRIT, "inspector_shown": INSPECTOR}.get(kind):
            worlds = set(holding(worlds, body.seat, [card]))
        elif kind == "accused":
            innocent = {world for world in worlds if CULPRIT not in world[body.target - 1]}
            worlds = innocent | set(holding(worlds, body.target, [ALIBI]))
        elif kind in ("played", "discarded"):
            all_hands = list(map(thaw, holding(worlds, body.seat, [body.card])))
            for hands in all_hands:
                hands[body.seat].remove(body.card)
                hands[body.seat] += [DOG] * (kind == "discarded")
            worlds = set(map(freeze, all_hands))
            face_up[body.card] += 1
            face_up[DOG] -= kind == "discarded"
        elif kind == "cards_moved" and body.cause != DOG:
            routes, gifts = {each.giver: each.receiver for each in body.transfers}, {}
            for later in events[index + 1 :]:
                if later.HasField("played"):
                    break
                for giver, receiver in routes.items():
                    gave = later.hand_changed.gave * (giver == me) or later.hand_changed.got * (
                        receiver == me
                    )
                    if card := gave or INSPECTOR * (later.inspector_shown.seat == receiver):
                        gifts[giver] = [card]
                        worlds = set(holding(worlds, giver, [card]))
            worlds = set(moved(worlds, routes, gifts))
    return {seat for seat in seats for world in worlds if CULPRIT in world[seat - 1]}


@pytest.mark.parametrize("rounds", [24, pytest.param(400, marks=pytest.mark.toolchain)])
def test_at_a_table_of_three_it_rules_out_just_what_brute_force_does(rounds):
    for match, viewer in positions(3, rounds):
        suspects = {seat for seat, chance in enumerate(chances(match, viewer), 1) if chance}
        assert suspects == possible_holders(match.observe(viewer)), (match.seed, viewer)


def rigged(*hands, moves="", target_score=0):
    """Hands are such as "culprit alibi rumor trade". Each move is a key, of the lowest seat waited on."""
    dealt = [pb.Hand(cards=[f"CARD_{name.upper()}" for name in hand.split()]) for hand in hands]
    options, deal = pb.Options(target_score=target_score), pb.Deal(rounds=[pb.Deal.Round(hands=dealt)])
    return after(Match.start(GAME, len(hands), "rigged", options, deal), moves)


def after(match, moves):
    for key in moves.split():
        match = match.act(match.waiting_on[0], key)
    return match


def answers(match):
    """All that the bot is seen to answer, whatever its luck."""
    return {deductive_bot(match, match.waiting_on[0], Rng(str(luck), "bot")).key for luck in range(8)}


def test_a_miss_clears_nobody_who_may_hold_an_alibi():
    match = rigged(
        "first_discoverer detective rumor rumor",
        "culprit alibi bystander trade",
        "bystander trade trade rumor",
        moves="play:bystander play:bystander",
    )
    assert chances(match, 1) == pytest.approx([0, 0.5, 0.5])
    assert 0 < chances(after(match, "play:detective:2"), 1)[1] < 0.4


def test_a_miss_clears_a_seat_once_every_alibi_is_accounted_for():
    match = rigged(
        "first_discoverer detective alibi alibi",
        "alibi rumor rumor rumor",
        "alibi culprit trade trade",
        "alibi trade trade rumor",
        moves="play:alibi play:alibi play:alibi play:detective:2",
    )
    assert chances(match, 1) == pytest.approx([0, 0, 0.5, 0.5])


def test_a_card_that_turns_up_next_door_shows_that_the_culprit_stayed():
    match = rigged(
        "first_discoverer witness alibi alibi",
        "culprit dog bystander exchange",
        "bystander rumor rumor trade",
        moves="play:bystander play:bystander play:witness:2 play:exchange give:alibi give:dog give:trade",
    )
    assert chances(match, 1) == pytest.approx([0, 0.5, 0.5])
    assert chances(after(match, "play:dog:1"), 1) == [0, 1, 0]


def test_everyone_gets_the_last_culprit_once_the_match_is_over():
    match = rigged(
        "first_discoverer detective rumor rumor",
        "culprit rumor bystander trade",
        "bystander trade trade rumor",
        moves="play:bystander play:bystander play:detective:2",
        target_score=1,
    )
    assert chances(match, 3) == chances(match, SPECTATOR) == [0, 1, 0]


def test_the_boy_accuses_the_culprit_unless_he_is_an_accomplice():
    hands = (
        "alibi bystander trade trade",
        "culprit alibi alibi rumor",
        "first_discoverer bystander rumor rumor",
    )
    hands = "boy detective accomplice witness", *hands
    lap = "play:alibi play:alibi play:bystander"
    assert answers(rigged(*hands, moves=f"play:boy {lap}")) == {"play:detective:3"}
    assert "play:detective:3" not in answers(rigged(*hands, moves=f"play:accomplice {lap}"))


def test_it_keeps_its_detective_from_a_culprit_seen_with_an_alibi():
    match = rigged(
        "witness detective bystander bystander",
        "culprit alibi alibi rumor",
        "first_discoverer alibi trade trade",
        moves="play:witness:2 play:alibi play:alibi",
    )
    assert answers(match) == {"play:bystander"}


@pytest.mark.parametrize(
    ("third_card", "look", "gift"),
    [("bystander", 3, "bystander"), ("bystander", 2, "culprit"), ("alibi", 2, "bystander")],
    ids=["hides it", "passes it on once seen", "trusts its Alibi"],
)
def test_a_culprit_in_an_exchange(third_card, look, gift):
    match = rigged(
        "witness rumor rumor rumor",
        f"culprit bystander {third_card} exchange",
        "first_discoverer trade trade trade",
        moves=f"play:witness:{look} play:exchange give:rumor",
    )
    assert answers(match) == {f"give:{gift}"}


def test_a_culprit_under_the_inspector_trades_it_away_but_never_feeds_it_to_the_dog():
    match = rigged(
        "first_discoverer inspector rumor rumor",
        "culprit alibi bystander trade",
        "bystander dog rumor rumor",
        moves="play:bystander play:bystander play:inspector:2",
    )
    assert answers(match) == {"play:trade:1", "play:trade:3"}
    assert answers(after(match, "play:trade:1 give:rumor")) == {"give:culprit"}
    assert answers(after(match, "play:alibi play:dog:2")) == {"discard:trade"}
