"""Random games of every size end, with no exception and within the limits."""

from collections.abc import Iterator
from functools import lru_cache

from facedown_engine.kit.plugin.stories import crashed
from facedown_engine.kit.plugin.trials import Crash, Setup, Stuck, Trial, first_line, rounds_of_setups
from facedown_engine.plugin import limits
from facedown_engine.plugin.adapter import PluginGame

_ANSWERS = 12_000
_GAMES = 400
_SEARCH_FOR_SHORTER = 200
_LONG_STORY = 100


def check_random_play(game: PluginGame, effort: float) -> str:
    trials = played(game, effort)
    covered = f"{sum(map(answers_in, trials))} answers in {len(trials)} games"
    return "\n    note: ".join([covered, *_notes(game, trials)])


def _notes(game: PluginGame, trials: list[Trial]) -> Iterator[str]:
    """What is likely a mistake, but not surely."""
    defaults, legal = dict[str, object](), set[str]()
    for step in (step for trial in trials for step in trial.steps if step.default is not None):
        defaults.setdefault(step.line, step.default)
        if any(choice.default for offer in step.asked.values() for choice in offer.choices):
            legal.add(step.line)
    for line, default in defaults.items():
        if line not in legal:
            yield f"{line}: default={default!r} was never a legal answer, so the clock picks at random."
    if count := sum(trial.returned is None for trial in trials):
        yield (
            f"{first_line(game)}: {count} of the games returned None, so nobody won. "
            "Return the winners, or [] for none."
        )


@lru_cache(1)
def played(game: PluginGame, effort: float) -> list[Trial]:
    """The finished games that the other checks start from."""
    trials: list[Trial] = []
    rounds = rounds_of_setups(game)
    while not trials or (len(trials) < _GAMES * effort and sum(map(answers_in, trials)) < _ANSWERS * effort):
        for setup in next(rounds):
            try:
                trials.append(Trial(setup).finish())
            except Crash as crash:
                raise crashed(_shortest(crash)) from crash.__cause__
    return trials


def answers_in(trial: Trial) -> int:
    return sum(len(step.given) for step in trial.steps)


def _shortest(crash: Crash) -> Crash:
    """The same line, failing sooner in another game of the same size."""
    setup = crash.trial.setup
    endless = isinstance(crash.__cause__, Stuck) or answers_in(crash.trial) > limits.ANSWERS_PER_GAME // 2
    for number in range(0 if endless else _SEARCH_FOR_SHORTER):
        if not crash.trial.steps:
            break
        other = Trial(Setup(setup.game, setup.players, setup.options, f"shorter/{number}"))
        try:
            other.step(min(len(crash.trial.steps) - 1, _LONG_STORY))
        except Crash as sooner:
            if isinstance(sooner.__cause__, Stuck):
                break
            crash = sooner if sooner.line == crash.line else crash
    return crash
