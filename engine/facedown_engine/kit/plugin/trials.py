"""Seeded games of a plug-in, played question by question and kept whole."""

import json
import random
import signal
import threading
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from typing import Any, TypeVar

from google.protobuf.struct_pb2 import Struct

from facedown_engine.contract import Event, Question
from facedown_engine.errors import IllegalAction, InvalidSetup
from facedown_engine.plugin import actions, limits
from facedown_engine.plugin.adapter import PluginGame
from facedown_engine.plugin.answers import Answers, Number, Pick, StoredAnswer, Text
from facedown_engine.plugin.dealer import Record
from facedown_engine.plugin.loading import authors_line, place
from facedown_engine.plugin.moment import Moment, question_in
from facedown_engine.plugin.run import Run
from facedown_engine.plugin.values import to_struct
from facedown_engine.randomness import Rng

T = TypeVar("T")

PATIENCE_SECONDS = 3
"""Of CPU time, from one question to the next."""


@dataclass(frozen=True)
class Setup:
    game: PluginGame
    players: int
    options: dict[str, Any]
    seed: str

    @property
    def message(self) -> Struct:
        return to_struct(self.options, "The options", limits.BOARD_BYTES)

    def __str__(self) -> str:
        return f"{self.players} players" + (
            f" and the options {json.dumps(self.options)}" if self.options else ""
        )


def rounds_of_setups(game: PluginGame) -> Iterator[list[Setup]]:
    """Each round has every player count with the default options, and with each option at each extreme."""
    variants: list[dict[str, Any]] = [{}]
    for name, schema in game.rules.options.properties.items():
        bounds = [schema[key] for key in ("minimum", "maximum") if key in schema]
        bounds += [schema[key] + by for key, by in _EXCLUSIVE.items() if key in schema]
        values = [True, False] if schema.get("type") == "boolean" else schema.get("enum", bounds)
        variants += [{name: value} for value in values if value != schema["default"]]
    variants = [options for options in variants if _allowed(Setup(game, 0, options, ""))]
    for number in count():
        yield [
            Setup(game, players, options, f"{number}/{players}/{variant}")
            for variant, options in enumerate(variants)
            for players in game.player_counts
        ]


_EXCLUSIVE = {"exclusiveMinimum": 1, "exclusiveMaximum": -1}


def _allowed(setup: Setup) -> bool:
    try:
        setup.game.check_options(setup.message)
    except InvalidSetup:
        return False
    return True


class Dice(Rng):
    """Quick draws. With a `nudge`, that one call comes out a little differently, and the rest the same."""

    def __init__(self, seed: str, nudge: tuple[int, random.Random] | None = None) -> None:
        self._random, self._nudge, self.draws = random.Random(seed), nudge, 0

    def below(self, bound: int) -> int:
        drawn, other = self._random.randrange(bound), self._nudged()
        return (drawn + other.randrange(1, bound)) % bound if other and bound > 1 else drawn

    def sample(self, items: Iterable[T], count: int) -> list[T]:
        order = list(items)
        if count > len(order):
            raise ValueError(f"cannot draw {count} of {len(order)} items")
        self._random.shuffle(order)
        if (other := self._nudged()) and count > 0:
            first = other.randrange(count)
            if unlike := [place for place, item in enumerate(order) if item != order[first]]:
                second = other.choice(unlike)
                order[first], order[second] = order[second], order[first]
        return order[: max(count, 0)]

    def _nudged(self) -> random.Random | None:
        self.draws += 1
        return self._nudge[1] if self._nudge and self._nudge[0] == self.draws - 1 else None


@dataclass(frozen=True)
class Given:
    answer: Any
    key: str
    reply: StoredAnswer


@dataclass
class Stage:
    """What the game told on its way to a question, or to its end, and what was answered."""

    events: Sequence[Event[Struct]]
    moment: Moment
    digest: bytes
    line: str
    draws: int
    """The `Rng`'s calls so far."""
    questions: dict[int, str]
    default: object
    given: dict[int, Given] = field(default_factory=dict)

    @property
    def waiting_on(self) -> tuple[int, ...]:
        return tuple(self.moment.offers)

    @cached_property
    def asked(self) -> dict[int, Question]:
        return {seat: question_in(self.moment, seat, 0) for seat in self.moment.offers}

    @cached_property
    def board(self) -> Struct:
        return Struct.FromString(self.moment.board)

    @cached_property
    def secrets(self) -> list[Struct]:
        return [*map(Struct.FromString, self.moment.secrets)]


class Stuck(BaseException):
    """No `except Exception` in a game's loop can swallow it."""


class Crash(Exception):
    """The game raised, and that is the cause."""

    def __init__(self, trial: "Trial", line: str) -> None:
        self.trial, self.line = trial, line


class Trial:
    """One game, with random answers. It is played only as far as it is looked at."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.steps: list[Stage] = []
        self.dice = Dice(setup.seed)
        self.players = random.Random(f"{setup.seed}/players")
        self.record = Record()
        self._run: Run | None = None

    def step(self, number: int) -> Stage | None:
        """None after the end."""
        while len(self.steps) <= number and (not self.steps or self.steps[-1].waiting_on):
            try:
                with watchdog():
                    self._advance()
            except (Exception, SystemExit, Stuck) as error:
                raise Crash(self, authors_line(error) or first_line(self.setup.game)) from error
        return self.steps[number] if number < len(self.steps) else None

    def finish(self) -> "Trial":
        self.step(limits.ANSWERS_PER_GAME + 1)
        return self

    @property
    def returned(self) -> object:
        return self._run and self._run.returned

    def answer(self, seat: int, question: str, answers: Answers[Any]) -> Given:
        return random_answer(question, answers, self.players)

    def _advance(self) -> None:
        run = self._run = self._run or self._caught_up()
        if self.steps and run.ask:
            last = self.steps[-1]
            for seat in last.waiting_on:
                last.given[seat] = self.answer(seat, *run.ask.put_to(seat))
            run.close_question({seat: given.reply for seat, given in last.given.items()})
        ask, moment = run.ask, run.looked_at().moment
        questions = {seat: offer.question for seat, offer in moment.offers.items()}
        line = _suspended_at(run) or first_line(self.setup.game)
        default = ask.default if ask and ask.asked else None
        self.steps.append(
            Stage(run.record.events, moment, run.digest, line, self.dice.draws, questions, default)
        )

    def _caught_up(self) -> Run:
        """With the steps that were handed to it, if any."""
        setup, self.record.quiet = self.setup, bool(self.steps)
        run = Run(setup.game.rules.with_options(setup.message), setup.players, self.dice, self.record)
        stored = deque((seat, given.reply) for step in self.steps for seat, given in step.given.items())
        while run.replay_question(stored):
            pass
        self.record.quiet = False
        return run


def random_answer(question: str, answers: Answers[Any], chance: random.Random) -> Given:
    """Any legal one, listed or not."""
    answer: Any
    if isinstance(answers, Number):
        answer = chance.choice([answers.min, answers.max, *[chance.randint(answers.min, answers.max)] * 4])
    elif isinstance(answers, Pick):
        answer = chance.sample(answers.items, chance.randint(answers.min_count, answers.max_count))
    elif isinstance(answers, Text) and chance.random() < 0.3:
        typed = chance.choice(["", "Two words", "{0} 100% é 你", "x" * answers.max_length])
        answer = typed[: answers.max_length]
    else:
        answer = None
    return (answer is not None and judged(question, answers, answer)) or _listed(question, answers, chance)


def judged(question: str, answers: Answers[Any], answer: Any) -> Given | None:
    try:
        answer, reply = answers.judge(question, answer)
    except IllegalAction:
        return None
    return Given(answer, actions.key_of(question, answer), reply)


def _listed(question: str, answers: Answers[Any], chance: random.Random) -> Given:
    choice, _ = chance.choice([*actions.listing(question, answers.listed(question)).values()])
    answer, reply = answers.judge(question, actions.read(choice.action)[1])
    return Given(answer, choice.key, reply)


def first_line(game: PluginGame) -> str:
    code = game.rules.function.__code__
    return place(code.co_filename, code.co_firstlineno)


def _suspended_at(run: Run) -> str | None:
    line = None
    awaited: object = run.coroutine
    while frame := getattr(awaited, "cr_frame", None):
        line, awaited = place(frame.f_code.co_filename, frame.f_lineno), getattr(awaited, "cr_await", None)
    return line


@contextmanager
def watchdog() -> Iterator[None]:
    """Stops a loop that never asks. It needs signals, which only the main thread of a POSIX system has."""
    if not hasattr(signal, "setitimer") or threading.current_thread() is not threading.main_thread():
        yield
        return

    def interrupt(*_: object) -> None:
        raise Stuck(f"this ran for {PATIENCE_SECONDS} s without a question. Make sure that the loop ends.")

    before = signal.signal(signal.SIGVTALRM, interrupt)
    signal.setitimer(signal.ITIMER_VIRTUAL, PATIENCE_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)
