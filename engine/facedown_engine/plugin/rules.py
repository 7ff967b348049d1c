"""A game's function as the pure functions that the engine asks for.

The state is the seed and the answers. Beside it lives the run that reached it, so that the next answer
only resumes the function. A state that was loaded, or whose run has moved on, runs the function again.
"""

from collections.abc import Callable, Coroutine, Sequence
from contextlib import suppress
from types import TracebackType
from typing import Any, TypeAlias

from google.protobuf.struct_pb2 import Struct
from msgspec import structs

from facedown_engine import contract
from facedown_engine.contract import Choice, Entered, GameState, Input, Step
from facedown_engine.errors import EngineError, GameUnavailable, IllegalAction
from facedown_engine.plugin import actions
from facedown_engine.plugin.answers import StoredAnswer, tidy
from facedown_engine.plugin.dealer import Record
from facedown_engine.plugin.options import Options
from facedown_engine.plugin.questions import WAIT
from facedown_engine.plugin.run import Moment, Play, Run
from facedown_engine.plugin.values import Misuse, Picked, Seat, from_struct, pack, unpack
from facedown_engine.randomness import Rng

Function: TypeAlias = Callable[..., Coroutine[Any, Any, Any]]


class Observation(contract.Knowledge[dict[str, Any], dict[str, Any], dict[str, Any]], frozen=True):
    """All that a bot gets. The view has "board" and "secrets", and each event a "kind" beside its facts."""

    @property
    def question(self) -> str:
        return str(self.choices[0].action["question"])

    @property
    def answers(self) -> list[Any]:
        """Those that are listed: all of them, unless there is an `input`."""
        return [choice.action["answer"] for choice in self.choices]


BotFunction: TypeAlias = Callable[[Observation, Rng], object]


class State(GameState, frozen=True, dict=True):
    seed: str
    players: int
    options: bytes
    answers: tuple[tuple[int, StoredAnswer], ...]
    digest: bytes

    def reached_by(self, run: Run) -> "State":
        vars(self).update(run=run, moment=run.moment)
        return self


class Guard:
    """Turns whatever a game raises into `GameUnavailable`, whose text is ours."""

    def __init__(self, game_id: str, passing: type[EngineError] | tuple[()] = ()) -> None:
        self._game_id, self._passing = game_id, (KeyboardInterrupt, passing)

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: BaseException | None, __: TracebackType | None) -> None:
        if error is not None and not isinstance(error, self._passing):
            raise GameUnavailable(f"The game {self._game_id} has failed. Nothing has changed.") from error


class Rules:
    def __init__(self, game_id: str, function: Function) -> None:
        self.game_id, self.function = game_id, function
        self.options = Options(function)
        self.bot: BotFunction | None = None
        self._guard, self._judging = Guard(game_id), Guard(game_id, IllegalAction)

    def with_options(self, options: Struct) -> Play:
        given = self.options.read(options)
        return lambda table: self.function(table) if given is None else self.function(table, given)

    def start(self, players: int, options: Struct, deal: object, rng: Rng) -> Step[State, Struct]:
        seed = f"{rng.below(2**256):064x}"
        with self._guard:
            run = Run(self.with_options(options), players, Rng(seed, "deal"), Record(None))
        state = State(seed, players, options.SerializeToString(deterministic=True), (), run.moment.digest)
        return Step(state.reached_by(run), run.take_events())

    def moment(self, state: State) -> Moment:
        moment: Moment = vars(state).get("moment") or self._run_at(state).moment
        return moment

    def accept(self, state: State, seat: int, answer: Struct | Entered) -> Choice[Struct]:
        name, judged, _ = self._judge(self._run_at(state), seat, answer)
        with self._guard:
            choice = actions.choice_of(name, judged)
        if not isinstance(answer, Entered) and choice.key != actions.key_of(*actions.read(answer)):
            # A repeat of it could not be told from another answer.
            raise IllegalAction(
                "An action must have its text trimmed, or its pick in the order of the items."
            )
        return choice

    def apply(self, state: State, seat: int, action: Struct, rng: Rng) -> Step[State, Struct]:
        run = self._run_at(state)
        _, _, reply = self._judge(run, seat, action)
        with self._guard:
            run.answer(seat, reply)
        after = structs.replace(state, answers=(*state.answers, (int(seat), reply)), digest=run.moment.digest)
        return Step(after.reached_by(run), run.take_events())

    def deduce(self, seen: contract.Knowledge[Any, Struct, Struct], rng: Rng) -> Choice[Struct]:
        question, _ = actions.read(seen.choices[0].action)
        if self.bot is None or question == WAIT:
            return rng.choice(seen.choices)
        with self._guard:
            answer = self.bot(self.plain(seen), rng)
            try:
                return actions.choice_of(question, _as_entered(question, unpack(pack(answer)), seen.input))
            except Misuse:
                raise Misuse(
                    f"The bot answers {question!r} with {answer!r}. {bot_mend(seen.input)}"
                ) from None

    def plain(self, seen: contract.Knowledge[Any, Struct, Struct]) -> Observation:
        view = {"board": from_struct(seen.view.board), "secrets": from_struct(seen.view.secrets)}
        events, options = [*map(from_struct, seen.events)], self.options.read(seen.options)
        bounds = seen.input and structs.replace(seen.input, items=_plain(seen.input.items))
        return Observation(Seat(seen.seat), options, view, events, _plain(seen.choices), bounds)

    def _judge(self, run: Run, seat: int, answer: Struct | Entered) -> tuple[str, Any, StoredAnswer]:
        name, answers = run.question.put_to(seat)
        question, given = (name, answer) if isinstance(answer, Entered) else actions.read(answer)
        if question != name:
            raise IllegalAction(f'That does not answer your question, which is "{name}".')
        with self._judging:
            return name, *answers.judge(name, given)

    def _run_at(self, state: State) -> Run:
        run: Run | None = vars(state).get("run")
        if run is None or run.answers != len(state.answers):
            with self._guard:
                play = self.with_options(Struct.FromString(state.options))
                run = Run(play, state.players, Rng(state.seed, "deal"), Record(state.answers))
            if run.moment.digest != state.digest:
                raise GameUnavailable(
                    f"The game {self.game_id} no longer plays as it did at this table: it has changed "
                    "without a new version, or it is not deterministic. Nothing has changed."
                )
            state.reached_by(run)
        return run


def bot_mend(bounds: Input | None) -> str:
    if bounds is None:
        return "Return one of seen.answers."
    return {
        "pick": f"Return a list of {bounds.min} to {bounds.max} of the Pick's items, even for one item.",
        "number": f"Return an int from {bounds.min} to {bounds.max}.",
        "text": f"Return a str of up to {bounds.max} characters that passes the Text's check.",
    }[bounds.kind]


def _as_entered(question: str, answer: Any, bounds: Input | None) -> Any:
    """A bot's answer as a person's would be: a pick in order, and a text trimmed."""
    if bounds is None or (bounds.kind == "number" and type(answer) in (int, float, Seat)):
        return answer
    if bounds.kind == "text" and isinstance(answer, str):
        return tidy(answer)
    if bounds.kind == "pick" and isinstance(answer, list):
        ranks = {item.key: rank for rank, item in enumerate(bounds.items)}
        with suppress(KeyError):
            return Picked(sorted(answer, key=lambda item: ranks[actions.key_of(question, item)]))
    raise Misuse("The answer is of the wrong kind.")


def _plain(choices: Sequence[Choice[Struct]]) -> list[Choice[Any]]:
    plain: list[Choice[Any]] = []
    for choice in choices:
        question, answer = actions.read(choice.action)
        plain.append(Choice(choice.key, {"question": question, "answer": _tuples(answer)}, choice.seat))
    return plain


def _tuples(answer: Any) -> Any:
    return tuple(map(_tuples, answer)) if isinstance(answer, list) else answer
