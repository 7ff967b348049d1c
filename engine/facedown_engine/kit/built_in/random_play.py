"""Random games end, keep their cards, accept what they offer and refuse all else."""

from collections import Counter
from collections.abc import Iterator, Sequence
from copy import deepcopy
from typing import Any

from facedown_engine.contract import KEY_LENGTH, Choice, Game, SeatNumber
from facedown_engine.errors import CheckFailed, EngineError, IllegalAction, NotYourTurn
from facedown_engine.kit.built_in.trials import Trial, audit_of, require, show, trials
from facedown_engine.match import Match
from facedown_engine.randomness import Rng

_GAMES = 72
_MOVES_PER_FULL_SWEEP = 25
_GARBAGE = (-1, 0, 99, 2**31 - 1)


def check_random_play(game: Game[Any], effort: float) -> str:
    games = trials(game, "play", _GAMES * effort)
    catalogue = {players: _every_action(game, players) for players in game.player_counts}
    moves = 0
    for trial in games:
        with trial.named_in_failures():
            moves += _play(trial, catalogue[trial.players])
    return f"{moves} moves in {len(games)} games"


def _play(trial: Trial, actions: dict[str, Any]) -> int:
    game, cards = trial.game, audit_of(trial.game).cards
    rng = Rng(trial.seed, "kit/sweeps")
    moves, after = 0, trial.start()
    for before, seat, choice, after in trial.random_moves():
        moves += 1
        saved = before.save()
        _check_offers(before, trial.viewers, actions)
        if rng.below(_MOVES_PER_FULL_SWEEP) == 0:
            _check_refusals(before, seat, trial.viewers, actions)
        require(before.save() == saved, "Trying actions changed the match that they were tried on.")
        for event in after.events:
            require(set(event.private_to) <= set(trial.viewers[1:]), f"No seat can get {show(event.body)}.")
        if not any(game.starts_afresh(event.body) for event in after.events):
            old, new = Counter(cards(before.state)), Counter(cards(after.state))
            require(
                old == new, f"{choice.key} lost {dict(old - new)} and made {dict(new - old)} of the cards."
            )
    require(_are_seats(after.winners, trial.viewers), f"The winners {after.winners} are not ascending seats.")
    return moves


def _check_offers(match: Match, viewers: range, actions: dict[str, Any]) -> None:
    game = match.game
    require(not match.winners, "The game has winners before it is over.")
    require(_are_seats(match.waiting_on, viewers), f"It waits on {match.waiting_on}: not ascending seats.")
    for seat in match.waiting_on:
        offered = match.choices(seat)
        keys = _keys(game, offered)
        require(keys, f"Seat {seat} is waited on but has no choice.")
        if game.actions(match.players):
            require(keys <= actions.keys(), f"`actions` lacks some of the choices {sorted(keys)}.")
        for_the_clock = _keys(game, game.clock_choices(offered))
        require(for_the_clock and for_the_clock <= keys, f"The clock has no sound pick among {sorted(keys)}.")
        for choice in offered:
            try:
                match.act(seat, choice.action)
            except EngineError as refusal:
                raise CheckFailed(f"{choice.key} was offered, then refused: {refusal}") from refusal


def _check_refusals(match: Match, seat: SeatNumber, viewers: range, actions: dict[str, Any]) -> None:
    offered = match.choices(seat)
    for key in sorted(actions.keys() - {choice.key for choice in offered}):
        require(refusal(match, seat, actions[key]), f"{key!r} was not offered, yet no rule refused it.")
    for idle in set(viewers) - set(match.waiting_on):
        require(refusal(match, idle, offered[0].action), f"Seat {idle} acted out of turn.")


def refusal(match: Match, seat: SeatNumber, action: Any) -> str:
    """What the seat is told for trying the action; nothing if it is accepted."""
    try:
        match.act(seat, action)
    except (IllegalAction, NotYourTurn) as error:
        return str(error)
    return ""


def _keys(game: Game[Any], choices: Sequence[Choice[Any]]) -> set[str]:
    for choice in choices:
        require(game.key(choice.action) == choice.key, f"`key` does not give {choice.key} for its action.")
        fits = choice.key.isascii() and 0 < len(choice.key) <= KEY_LENGTH
        require(fits, f"The key {choice.key!r} is not 1 to {KEY_LENGTH} ASCII characters.")
    keys = {choice.key for choice in choices}
    require(len(keys) == len(choices), f"A key is used twice in {[choice.key for choice in choices]}.")
    return keys


def _are_seats(seats: tuple[SeatNumber, ...], viewers: range) -> bool:
    return list(seats) == [seat for seat in viewers[1:] if seat in seats]


def _every_action(game: Game[Any], players: int) -> dict[str, Any]:
    """The well-formed actions, the empty one, and some with garbage for a seat or a card, by key."""
    well_formed = game.actions(players)
    _keys(game, well_formed)
    one_of_each_shape = {tuple(_numbers(choice.action)): choice.action for choice in well_formed}
    garbled = [
        _garbled(action, path, n)
        for paths, action in one_of_each_shape.items()
        for path in paths
        for n in _GARBAGE
    ]
    malformed = {game.key(action): action for action in (game.messages.Action(), *garbled)}
    return malformed | {choice.key: choice.action for choice in well_formed}


def _numbers(message: Any) -> Iterator[tuple[str, ...]]:
    """The paths to the integers and enums that are set in a message."""
    for field, value in message.ListFields():
        if field.cpp_type in (field.CPPTYPE_INT32, field.CPPTYPE_ENUM):
            yield (field.name,)
        elif field.message_type and not field.is_repeated:
            yield from ((field.name, *path) for path in _numbers(value))


def _garbled(action: Any, path: tuple[str, ...], number: int) -> Any:
    garbled = owner = deepcopy(action)
    for name in path[:-1]:
        owner = getattr(owner, name)
    if isinstance(getattr(owner, path[-1]), int):
        setattr(owner, path[-1], number)
    else:
        getattr(owner, path[-1]).append(number)
    return garbled
