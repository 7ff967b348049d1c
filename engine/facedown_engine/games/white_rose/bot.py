"""The bot, which sees only its seat's observation."""

from facedown.whiterose.v1 import white_rose_pb2 as pb
from facedown_engine.contract import Observation
from facedown_engine.games.white_rose.actions import Answer
from facedown_engine.games.white_rose.cards import BLADES
from facedown_engine.randomness import Rng


def deduce(seen: Observation[pb.View, pb.Event, pb.Action], rng: Rng) -> Answer:
    return rng.choice(seen.choices)


def beliefs(seen: Observation[pb.View, pb.Event, pb.Action]) -> pb.Beliefs:
    roles = seen.view.board.roles
    players, blades = len(roles), sum(role in BLADES for role in roles)
    return pb.Beliefs(rose=[1 / players] * players, blade_team=[blades / players] * players)
