"""All that can be seen of a game between two questions. It is stored, so that reading never runs a game."""

from collections.abc import Sequence
from typing import Literal

from google.protobuf import struct_pb2
from msgspec import structs

from facedown_engine.caching import bounded_cache
from facedown_engine.contract import Choice, GameState, Input, Question
from facedown_engine.plugin import actions


class Bounds(GameState, frozen=True):
    """An `Input`, with its items packed."""

    kind: Literal["pick", "number", "text"]
    min: int
    max: int
    items: bytes = b""


class Offer(GameState, frozen=True):
    """What one seat may answer. Values are packed, as their actions would take ten times the room."""

    question: str
    listed: bytes
    bounds: Bounds | None = None
    default: bytes = b""


class Moment(GameState, frozen=True):
    board: bytes
    """A serialized `Struct`, as each of the secrets is."""
    secrets: tuple[bytes, ...]
    offers: dict[int, Offer]
    """By seat, ascending. Empty once the game is over."""
    seconds: float | None = None
    secret: bool = False
    winners: tuple[int, ...] = ()


def question_in(moment: Moment, seat: int, number: int) -> Question:
    """`number` sets the game's questions apart."""
    offer = moment.offers[seat]
    return Question(number, _choices(offer), _input(offer), moment.seconds, moment.secret)


@bounded_cache(512, lambda choices: sum(map(actions.size, choices)))
def _choices(offer: Offer) -> Sequence[Choice[struct_pb2.Struct]]:
    picks = offer.bounds is not None and offer.bounds.kind == "pick"
    listed = actions.packed_listing(offer.question, offer.listed, picks)
    choices = {key: choice for key, (choice, _) in listed.items()}
    if offer.default:
        default = actions.packed_choice(offer.question, offer.default, picks)
        choices[default.key] = structs.replace(default, default=True)
    return tuple(choices.values())


def _input(offer: Offer) -> Input | None:
    bounds = offer.bounds
    if bounds is None:
        return None
    items = actions.packed_listing(offer.question, bounds.items, False) if bounds.items else {}
    return Input(bounds.kind, bounds.min, bounds.max, tuple([choice for choice, _ in items.values()]))
