"""A question as the game has asked it, and what each seat is offered."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from facedown_engine.errors import IllegalAction
from facedown_engine.plugin.answers import Answers, OneOf
from facedown_engine.plugin.moment import Offer
from facedown_engine.plugin.values import Seat, pack

WAIT = "table.wait"
"""What the other seats are asked while some are asked in secret."""
_GO_ON = OneOf(["ok"])


@dataclass(repr=False, eq=False)
class Ask:
    name: str
    asked: Mapping[Seat, Answers[Any]]
    seats: Sequence[Seat]
    """Those that get a decision: every seat, if it is asked in secret."""
    secret: bool
    seconds: float | None
    default: object

    def put_to(self, seat: int) -> tuple[str, Answers[Any]]:
        answers = self.asked.get(Seat(seat))
        return (WAIT, _GO_ON) if answers is None else (self.name, answers)

    def offer(self, seat: int) -> Offer:
        name, answers = self.put_to(seat)
        default = b""
        if self.default is not None and seat in self.asked:
            with suppress(IllegalAction):
                default = pack(answers.judge(name, self.default)[0])
        return Offer(name, pack(answers.listed(name)), answers.bounds(), default)
