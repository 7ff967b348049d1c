"""The rule that an action broke, told from the player's own view so that it can give nothing away."""

from collections.abc import Sequence

from facedown.whiterose.v1 import white_rose_pb2 as pb
from facedown_engine.contract import SeatNumber
from facedown_engine.games.white_rose.cards import NAMES, Card


def broken_rule(view: pb.View, seat: SeatNumber, action: pb.Action) -> str:
    board = view.board
    match board.phase, action.WhichOneof("kind"):
        case pb.PHASE_PASS_COIN, "pass_coin":
            return _bad_receiver(board, seat, action.pass_coin)
        case pb.PHASE_PASS_COIN, _:
            return "Pass the coin to another player who still has a crystal."
        case pb.PHASE_CAST | pb.PHASE_SWAP_TARGET, "cast":
            return _bad_targets(board, seat, sorted(action.cast.targets))
        case pb.PHASE_CAST, _:
            return f"Your crystal must be used: name {_whom(board)}."
        case pb.PHASE_SWAP_TARGET, _:
            return "Name a player who must swap their card, or decline."
        case pb.PHASE_PLAY | pb.PHASE_SWAP_CARD, "play":
            return _bad_card(view.secrets, action.play)
        case pb.PHASE_PLAY, "skip" if board.crystal == pb.CRYSTAL_LINK:
            return "The player you are linked to played a card, so you must play one too."
        case pb.PHASE_PLAY, "skip":
            return "The crystal compels you to play a card."
        case pb.PHASE_PLAY, _:
            return "It is your turn to lay a card face down, or to pass if you may."
        case _:
            return "The Swap names you: lay a card from your hand in place of the first."


def _bad_receiver(board: pb.Board, seat: SeatNumber, receiver: SeatNumber) -> str:
    if not 1 <= receiver <= len(board.seats):
        return _no_such_seat(board, receiver)
    if receiver == seat:
        return "You cannot pass the coin to yourself."
    return f"Seat {receiver} has already used their crystal."


def _bad_targets(board: pb.Board, caster: SeatNumber, targets: Sequence[SeatNumber]) -> str:
    link = board.crystal == pb.CRYSTAL_LINK
    if len(targets) != (2 if link else 1) or len(set(targets)) != len(targets):
        return f"This crystal names {_whom(board)}."
    for target in targets:
        if not 1 <= target <= len(board.seats):
            return _no_such_seat(board, target)
        if target == caster and not link:
            return "This crystal names another player, not you."
        if board.seats[target - 1].hand_size == 0:
            return f"Seat {target} has no card in hand."
    return f"Seat {targets[0]} passed, and has no card to take back."


def _bad_card(secrets: pb.Secrets, card: Card) -> str:
    if card not in NAMES:
        return "There is no such card."
    if card not in secrets.hand:
        return f"You have no {NAMES[card]} in hand."
    return f"Your {NAMES[secrets.drawn]} was drawn: play that card, or pass."


def _whom(board: pb.Board) -> str:
    return "two different players" if board.crystal == pb.CRYSTAL_LINK else "one other player"


def _no_such_seat(board: pb.Board, seat: SeatNumber) -> str:
    return f"There is no seat {seat}: the seats are 1 to {len(board.seats)}."
