"""A question that is open, and what each seat is offered."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from google.protobuf import struct_pb2
from msgspec import Struct, structs

from facedown_engine.contract import Choice, Input
from facedown_engine.errors import IllegalAction
from facedown_engine.plugin import actions
from facedown_engine.plugin.answers import Answers, OneOf, StoredAnswer
from facedown_engine.plugin.values import Seat

WAIT = "table.wait"
"""What the other seats are asked while some are asked in secret."""
_GO_ON = OneOf(["ok"])


class Offer(Struct, frozen=True):
    choices: Sequence[Choice[struct_pb2.Struct]]
    input: Input | None


class Ask:
    def __init__(
        self,
        name: str,
        asked: Mapping[Seat, Answers[Any]],
        seats: Sequence[Seat],
        seconds: float | None,
        default: object,
    ) -> None:
        self.name, self.asked, self.seconds, self.default = name, asked, seconds, default
        self.seats = seats
        """Those that get a decision: every seat, if it is asked in secret."""
        self.replies: dict[int, StoredAnswer] = {}

    def put_to(self, seat: int) -> tuple[str, Answers[Any]]:
        answers = self.asked.get(Seat(seat))
        return (WAIT, _GO_ON) if answers is None else (self.name, answers)

    def offer(self, seat: int) -> Offer:
        name, answers = self.put_to(seat)
        choices = {key: choice for key, (choice, _) in answers.listing(name).items()}
        if self.default is not None and seat in self.asked:
            with suppress(IllegalAction):
                default = actions.choice_of(name, answers.judge(name, self.default)[0])
                choices[default.key] = structs.replace(default, default=True)
        return Offer(tuple(choices.values()), answers.input(name))
