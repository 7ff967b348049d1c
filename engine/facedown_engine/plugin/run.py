"""One running of a game's function, suspended at each question."""

from collections.abc import Callable, Coroutine, Mapping, Sequence
from contextlib import suppress
from typing import Any, TypeAlias

from google.protobuf import struct_pb2
from msgspec import Struct, structs

from facedown_engine.contract import Event
from facedown_engine.plugin import limits
from facedown_engine.plugin.answers import StoredAnswer
from facedown_engine.plugin.dealer import Dealer, Record, seat_numbers
from facedown_engine.plugin.questions import Ask, Offer
from facedown_engine.plugin.values import Misuse, Seat, pack, to_struct
from facedown_engine.randomness import Rng

Play: TypeAlias = Callable[[Dealer], Coroutine[Any, Any, Any]]
"""A game's function, with its options given."""


class Moment(Struct, frozen=True):
    """All that can be seen of a game between two answers. It stays true when the run moves on."""

    board: struct_pb2.Struct
    secrets: Sequence[struct_pb2.Struct]
    offers: Mapping[int, Offer]
    waiting_on: tuple[int, ...]
    seconds: float | None
    winners: tuple[int, ...]
    digest: bytes
    """Of all that was asked and told so far, and of what is seen now."""


class Run:
    """It only moves forward. Its methods raise whatever the game does, and then it is of no more use."""

    def __init__(self, play: Play, players: int, rng: Rng, record: Record) -> None:
        self.answers = record.stored
        self.returned: object = None
        self._players = players
        self._record = record
        self._dealer = Dealer(players, rng, self._record)
        self._shown: dict[str, tuple[bytes, struct_pb2.Struct]] = {}
        self.coroutine = play(self._dealer)
        self.moment = self._resume()
        self._record.catching_up = False

    @property
    def question(self) -> Ask:
        assert self._record.question, "The game is over."
        return self._record.question

    def take_events(self) -> Sequence[Event[struct_pb2.Struct]]:
        events, self._record.events = self._record.events, []
        return events

    def answer(self, seat: int, reply: StoredAnswer) -> None:
        self.answers += 1
        self.question.replies[seat] = reply
        if waiting_on := tuple(other for other in self.moment.waiting_on if other != seat):
            self.moment = structs.replace(self.moment, waiting_on=waiting_on)
        else:
            self.moment = self._resume()

    def _resume(self) -> Moment:
        try:
            question = self.coroutine.send(None)
        except StopIteration as end:
            self.returned = winners = end.value
        except Exception:
            if self._record.unawaited:  # The likely cause: the game took the question for its answer.
                self._record.require_awaited()
            raise
        else:
            try:
                return self._at(question)
            except Misuse as misuse:
                self.coroutine.throw(misuse)  # So that its traceback has the game's line.
                raise
        self._record.require_awaited()
        return self._moment({}, (), None, seat_numbers(() if winners is None else winners, self._players))

    def _at(self, question: object) -> Moment:
        if not isinstance(question, Ask):
            raise Misuse("A game can await only table.ask and table.ask_all. For time, use their `seconds`.")
        waiting_on = tuple(int(seat) for seat in question.seats if seat not in question.replies)
        if self.answers + len(waiting_on) > limits.ANSWERS_PER_GAME:
            raise Misuse(
                f"The game has not ended after {limits.ANSWERS_PER_GAME} answers. Make sure that it ends "
                "whatever the players answer, as by a last round."
            )
        return self._moment(
            {seat: question.offer(seat) for seat in waiting_on}, waiting_on, question.seconds, ()
        )

    def _moment(
        self,
        offers: Mapping[int, Offer],
        waiting_on: tuple[int, ...],
        seconds: float | None,
        winners: tuple[int, ...],
    ) -> Moment:
        dealer, digest = self._dealer, self._record.digest.copy()
        board = self._show(dealer.board, "table.board", limits.BOARD_BYTES)
        secrets = [
            self._show(dealer.secrets.get(seat, {}), f"table.secrets[{seat}]", limits.SECRETS_BYTES)
            for seat in map(Seat, range(1, self._players + 1))
        ]
        digest.update(pack(([packed for packed, _ in self._shown.values()], winners)))
        return Moment(board, secrets, offers, waiting_on, seconds, winners, digest.digest())

    def _show(self, values: dict[str, Any], what: str, most_bytes: int) -> struct_pb2.Struct:
        """Most answers leave most of these as they were."""
        shown = self._shown.get(what)
        with suppress(Exception):  # to_struct says it better.
            if shown and shown[0] == pack(values):
                return shown[1]
        struct = to_struct(values, what, most_bytes)
        self._shown[what] = pack(values), struct
        return struct
