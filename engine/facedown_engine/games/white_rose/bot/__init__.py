"""The deductive bot. It sees only its seat's observation.

`evidence` sorts the events by player, `stories` lists the ways to explain each player, `inference`
weighs them, `outlook` sums them up, and `tactics` scores the answers.
"""

from facedown.whiterose.v1 import white_rose_pb2 as pb
from facedown_engine.games.white_rose.actions import Answer
from facedown_engine.games.white_rose.bot import tactics
from facedown_engine.games.white_rose.bot.evidence import Seen
from facedown_engine.games.white_rose.bot.outlook import Outlook
from facedown_engine.games.white_rose.cards import BLADES, ROSE
from facedown_engine.randomness import Rng

_TIE = 1e-9


def deduce(seen: Seen, rng: Rng) -> Answer:
    if len(seen.choices) == 1:
        return seen.choices[0]
    scores = tactics.scores(Outlook(seen), [choice.action for choice in seen.choices])
    best = max(scores)
    return rng.choice([c for c, score in zip(seen.choices, scores, strict=True) if score >= best - _TIE])


def beliefs(seen: Seen) -> pb.Beliefs:
    outlook = Outlook(seen)
    return pb.Beliefs(
        rose=[outlook.has_role(seat, (ROSE,)) for seat in outlook.seats],
        blade_team=[outlook.has_role(seat, BLADES) for seat in outlook.seats],
    )
