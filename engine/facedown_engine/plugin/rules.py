"""A game's function as the pure functions that the engine asks for.

The state is the seed, the answers and what can be seen now. Only an answer needs the function, which is
resumed if this process has its run, and otherwise run again.
"""

from collections.abc import Callable, Coroutine
from typing import Any, TypeAlias

from google.protobuf.struct_pb2 import Struct
from msgspec import structs

from facedown_engine.contract import Choice, Entered, Knowledge, Question, Step
from facedown_engine.errors import IllegalAction, InvalidSetup
from facedown_engine.packed import PackedList
from facedown_engine.plugin import actions
from facedown_engine.plugin.answers import StoredAnswer
from facedown_engine.plugin.bots import BotFunction, ask_bot
from facedown_engine.plugin.dealer import Record
from facedown_engine.plugin.guard import guarded
from facedown_engine.plugin.moment import Moment, question_in
from facedown_engine.plugin.options import Options
from facedown_engine.plugin.questions import WAIT
from facedown_engine.plugin.run import Play, Run
from facedown_engine.plugin.state import State
from facedown_engine.randomness import Rng

Function: TypeAlias = Callable[..., Coroutine[Any, Any, Any]]


class Rules:
    def __init__(self, game_id: str, function: Function) -> None:
        self.game_id, self.function = game_id, function
        self.options = Options(function)
        self.bot: BotFunction | None = None

    def with_options(self, options: Struct) -> Play:
        given = self.options.read(options)
        return lambda table: self.function(table) if given is None else self.function(table, given)

    def check_options_in_play(self, options: Struct) -> None:
        """Raises `InvalidSetup`, but not for a limit, which holds only for a new table."""
        guarded(self.game_id, lambda: self.options.read(options), InvalidSetup)

    def start(self, players: int, options: Struct, deal: object, rng: Rng) -> Step[State, Struct]:
        seed, serialized = f"{rng.below(2**256):064x}", options.SerializeToString(deterministic=True)
        undealt = State(seed, players, serialized, PackedList(), b"")
        undealt.runner.play(self.game_id, lambda: self._new_run(undealt, Record()), (), None)
        return _step_of_the_run(undealt)

    def upgrade(self, state: State) -> State:
        """Format 2 stored only the answers, so the game must be run once to see it."""
        if isinstance(state.answers, PackedList):
            return state
        if "upgraded" not in vars(state):
            run, still_open = self._run_at(state), tuple(state.runner.unplayed)
            closed = PackedList().plus(state.answers[: len(state.answers) - len(still_open)])
            upgraded = structs.replace(state, answers=closed, moment=run.moment, open_answers=still_open)
            state.runner.answers = closed
            state.runner.unplayed.clear()
            vars(state)["upgraded"] = upgraded.sharing(state.runner)
        found: State = vars(state)["upgraded"]
        return found

    def moment(self, state: State) -> Moment:
        return state.moment or self.moment(self.upgrade(state))

    def questions(self, state: State) -> dict[int, Question]:
        state = self.upgrade(state)
        moment, answered, number = self.moment(state), dict(state.open_answers), _packed(state).count
        return {
            seat: Question(number, (), None, moment.seconds, moment.secret, waits=False)
            if seat in answered
            else question_in(moment, seat, number)
            for seat in moment.offers
        }

    def accept(self, state: State, seat: int, answer: Struct | Entered) -> Choice[Struct]:
        name, judged, _ = self._judge(self.upgrade(state), seat, answer)
        choice = guarded(self.game_id, lambda: actions.choice_of(name, judged))
        if not isinstance(answer, Entered) and choice.key != actions.key_of(*actions.read(answer)):
            # A repeat of it could not be told from another answer.
            raise IllegalAction(
                "An action must have its text trimmed, or its pick in the order of the items."
            )
        return choice

    def apply(self, state: State, seat: int, action: Struct, rng: Rng) -> Step[State, Struct]:
        state = self.upgrade(state)
        moment, runner = self.moment(state), state.runner
        cause = state.answers, state.open_answers, seat, action
        if runner.closed_by != cause:  # Otherwise this is the same answer again, after a conflict.
            answers = (*state.open_answers, (int(seat), self._judge(state, seat, action)[2]))
            if len(answers) < len(moment.offers):
                waiting = structs.replace(state, open_answers=answers).sharing(runner)
                return Step(waiting, (), (seat,) if moment.secret else None)
            run = self._run_at(state)
            runner.play(self.game_id, lambda: run.close_question(dict(answers)), answers, cause)
        return _step_of_the_run(state)

    def deduce(self, known: Knowledge[Any, Struct, Struct], rng: Rng) -> Choice[Struct]:
        bot = self.bot
        if bot is None or actions.read(known.choices[0].action)[0] == WAIT:
            return rng.choice(known.choices)
        return guarded(self.game_id, lambda: ask_bot(bot, known, self.options.read(known.options), rng))

    def _judge(self, state: State, seat: int, answer: Struct | Entered) -> tuple[str, Any, StoredAnswer]:
        ask = self._run_at(state).ask
        assert ask, "The game is over."
        name, answers = ask.put_to(seat)
        question, given = (name, answer) if isinstance(answer, Entered) else actions.read(answer)
        if question != name:
            raise IllegalAction(f'That does not answer your question, which is "{name}".')
        return name, *guarded(self.game_id, lambda: answers.judge(name, given), IllegalAction)

    def _run_at(self, state: State) -> Run:
        return state.runner.bring_to(
            self.game_id, _packed(state), state.digest, lambda: self._new_run(state, Record(quiet=True))
        )

    def _new_run(self, state: State, record: Record) -> Run:
        play = self.with_options(Struct.FromString(state.options))
        return Run(play, state.players, Rng(state.seed, "deal"), record)


def _step_of_the_run(before: State) -> Step[State, Struct]:
    runner = before.runner
    run = runner.run
    assert run
    after = State(before.seed, before.players, before.options, runner.answers, run.digest, run.moment)
    return Step(after.sharing(runner), run.record.events)


def _packed(state: State) -> PackedList:
    return state.answers if isinstance(state.answers, PackedList) else PackedList().plus(state.answers)
