"""Criminal Dance in the words of a scenario: seats are A, B, C, cards are names, moves are keys."""

from msgspec.structs import replace

from facedown.criminaldance.v1 import criminal_dance_pb2 as pb
from facedown_engine import GAMES, SPECTATOR, Match
from facedown_engine.memory import Memory

GAME = GAMES["criminal_dance"]
A, B, C, D = 1, 2, 3, 4


def cards(names):
    return sorted(pb.Card.Value(f"CARD_{name.upper()}") for name in names.split())


def rig(*rounds):
    return pb.Deal(rounds=[{"hands": [{"cards": cards(hand)} for hand in hands]} for hands in rounds])


class Scene:
    def __init__(self, match):
        self.match = match
        self.events = list(match.events)

    @classmethod
    def dealt(cls, *hands, **options):
        """A match from its deal. Unless the options say otherwise, one round decides it."""
        options = pb.Options(**{"target_score": 1, **options})
        return cls(Match.start(GAME, len(hands), "scene", options, rig(hands)))

    @classmethod
    def holding(cls, *hands, **options):
        """Late in a first round: these hands are left, and it is A's turn."""
        options = pb.Options(**{"target_score": 1, **options})
        match = Match.start(GAME, len(hands), "scene", options)
        held = tuple(tuple(cards(hand)) for hand in hands)
        now = replace(match.state.round, hands=held, played=((),) * len(hands), turn=A)
        return cls(replace(match, state=replace(match.state, round=now), memory=Memory(), events=()))

    def act(self, seat, key):
        self.match = self.match.act(seat, key)
        self.events += self.match.events
        return self

    def choices(self, seat):
        return [choice.key for choice in self.match.choices(seat)]

    def hand(self, seat):
        return list(self.match.view(seat).secrets.hand)

    def told(self, viewer, kind):
        return [getattr(e.body, kind) for e in self.events if e.reaches(viewer) and e.body.HasField(kind)]

    def seen_by(self, viewer):
        return [event.body for event in self.events if event.reaches(viewer)], self.match.view(viewer)

    @property
    def board(self):
        return self.match.view(SPECTATOR).board

    @property
    def result(self):
        return self.board.last_round

    @property
    def points(self):
        return list(self.result.points)
