"""What everyone may know, and what one seat may know besides."""

from facedown.criminaldance.v1 import criminal_dance_pb2 as pb
from facedown_engine.contract import Seat
from facedown_engine.games.criminal_dance.cards import ACCOMPLICE, INSPECTOR
from facedown_engine.games.criminal_dance.state import Result, State


def board(state: State) -> pb.Board:
    now = state.round
    shown = pb.Board(
        round=now.number,
        target_score=state.setup.target_score,
        phase=now.phase,
        turn_seat=now.turn,
        inspector_holder=now.holder(INSPECTOR),
        inspector_by=now.inspector_by,
        inspector_on=now.inspector_on,
    )
    if now.pending:
        shown.pending.card = now.pending
        shown.pending.target = now.target
    add_seat = shown.seats.add
    for seat, hand, score, played, discarded in zip(
        now.seats, now.hands, state.scores, now.played, now.discarded, strict=True
    ):
        add_seat(
            seat=seat,
            hand_size=len(hand),
            score=score,
            accomplice=ACCOMPLICE in played,
            played=played,
            discarded=discarded or None,
        )
    if state.last_result:
        write_result(shown.last_round, state.last_result, state.scores)
    return shown


def secrets(state: State, seat: Seat) -> pb.Secrets:
    known = pb.Secrets(hand=state.round.hand(seat))
    for picker, card in state.round.picks:
        if picker == seat:
            known.picked = card
    return known


def write_result(shown: pb.RoundResult, result: Result, totals: tuple[int, ...]) -> None:
    shown.round = result.round
    shown.ending = result.ending
    shown.culprit = result.culprit
    shown.catcher = result.catcher
    shown.inspector = result.inspector
    shown.escaped = result.escaped
    shown.accomplices.extend(result.accomplices)
    shown.points.extend(result.points)
    shown.totals.extend(totals)
    for hand in result.hands:
        shown.hands.add(cards=hand)
