"""The bot."""

from facedown.criminaldance.v1 import criminal_dance_pb2 as pb
from facedown_engine.contract import Choice, Observation
from facedown_engine.randomness import Rng


def deduce(observation: Observation[pb.View, pb.Event, pb.Action], rng: Rng) -> Choice[pb.Action]:
    return rng.choice(observation.choices)


def beliefs(observation: Observation[pb.View, pb.Event, pb.Action]) -> pb.Beliefs:
    players = len(observation.view.board.seats)
    return pb.Beliefs(culprit=[1 / players] * players)
