"""A rigged table, for scenarios that read like the rules."""

import pytest

from facedown.whiterose.v1 import white_rose_pb2 as pb
from facedown_engine import SPECTATOR, IllegalAction, Match, Rng
from facedown_engine.games.white_rose import GAME
from facedown_engine.games.white_rose.actions import PLAY, SKIP
from facedown_engine.games.white_rose.cards import BELIEVER, BISHOP, DARK_BLADE, DOUBLE_BLADE, ROSE

ROLES = (ROSE, BISHOP, BELIEVER, DOUBLE_BLADE, DARK_BLADE)
ROSE_TEAM, BLADE_TEAM = (1, 2, 3), (4, 5)

_CHANGE_NO_CARD = (
    pb.CRYSTAL_GLIMPSE,
    pb.CRYSTAL_LAST_WORD,
    pb.CRYSTAL_PEEK,
    pb.CRYSTAL_SWAP,
    pb.CRYSTAL_OPEN_REVEAL,
)


class Table:
    """Seats with no crystal named get one that binds nobody. Seat 5 starts with the coin."""

    def __init__(self, crystals=None, *, roles=ROLES, coin=5, seed="scenario", **options):
        named = crystals or {}
        spare = (crystal for crystal in _CHANGE_NO_CARD if crystal not in named.values())
        dealt = [named.get(seat) or next(spare) for seat in range(1, len(roles) + 1)]
        deal = pb.Deal(roles=roles, crystals=dealt, coin_seat=coin)
        self.match = Match.start(GAME, len(roles), seed, pb.Options(**options), deal)

    @property
    def board(self):
        return self.match.view().board

    @property
    def asked(self):
        (seat,) = self.match.waiting_on
        return seat

    @property
    def keys(self):
        return [choice.key for choice in self.match.choices(self.asked)]

    @property
    def outcome(self):
        return self.board.result.ending, self.match.winners

    def secrets(self, seat):
        return self.match.view(seat).secrets

    def told(self, seat, kind):
        """The events of one kind that have reached a seat."""
        return [getattr(event, kind) for event in self.match.observe(seat).events if event.HasField(kind)]

    def who_was_told(self, kind):
        return [seat for seat in range(SPECTATOR, self.match.players + 1) if self.told(seat, kind)]

    def answer(self, *answers):
        """Each answer is given by whoever is asked."""
        for answer in answers:
            self.match = self.match.act(self.asked, answer)
        return self

    def refusal(self, answer):
        with pytest.raises(IllegalAction) as refused:
            self.answer(answer)
        return str(refused.value)

    def lay(self, cards=None):
        """The named seats lay their cards and the others pass. Returns the seats that were asked."""
        cards, asked = cards or {}, []
        while self.board.phase == pb.PHASE_PLAY:
            asked.append(self.asked)
            self.answer((PLAY[cards[self.asked]] if self.asked in cards else SKIP).key)
        assert set(cards) <= set(asked)
        return asked

    def round(self, caster, cards=None):
        """A whole round, in which a Peek looks at the first seat it may, and a Swap is declined."""
        self.answer(f"coin:{caster}")
        if self.board.phase == pb.PHASE_CAST:
            self.answer(self.keys[0])
        self.lay(cards)
        if self.board.phase == pb.PHASE_SWAP_TARGET:
            self.answer("skip")
        return self

    def empty_hands(self, *seats):
        """Spends three rounds, cast by seats 3 to 5, on emptying these hands. The game goes on."""
        for caster in (3, 4, 5):
            self.round(caster, {seat: self.secrets(seat).hand[0] for seat in seats})
        return self


def long_game(crystals, **rig):
    """A table whose targets are out of reach."""
    return Table(crystals, sacrifice_target=15, kill_target=15, **rig)


def positions(players, seed, bot_for):
    """Every position of a seeded game, the last one included. `bot_for` maps a role to its bot."""
    match, rng = Match.start(GAME, players, seed), Rng(seed, "bots")
    yield match
    while not match.over:
        (seat,) = match.waiting_on
        match = match.play(seat, bot_for(match.state.player(seat).role)(match, seat, rng))
        yield match
