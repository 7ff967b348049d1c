"""What everyone may know, and what one seat may know besides."""

from facedown.whiterose.v1 import white_rose_pb2 as pb
from facedown_engine.contract import SeatNumber
from facedown_engine.games.white_rose.cards import roles_for, team_of
from facedown_engine.games.white_rose.endings import WINNER
from facedown_engine.games.white_rose.state import Reveal, State


def board(state: State) -> pb.Board:
    shown = pb.Board(
        round=state.round,
        phase=state.phase,
        coin_seat=state.coin,
        crystal=state.crystal or None,
        targets=state.targets,
        roles=roles_for(len(state.players)),
        sacrifice_target=state.sacrifice_target,
        kill_target=state.kill_target,
        altar=state.altar,
        dead=state.dead,
        spent_blades=state.spent_blades,
        last_reveal=reveal(state.last_reveal) if state.last_reveal else None,
        result=result(state) if state.ending else None,
    )
    add_seat = shown.seats.add
    for seat, player in enumerate(state.players, 1):
        used_crystal = player.crystal if player.has_cast else None
        add_seat(seat=seat, hand_size=len(player.hand), used_crystal=used_crystal, stance=player.stance)
    return shown


def secrets(state: State, seat: SeatNumber) -> pb.Secrets:
    player = state.player(seat)
    return pb.Secrets(
        role=player.role,
        team=team_of(player.role),
        hand=player.hand,
        crystal=None if player.has_cast else player.crystal,
        face_down=player.face_down or None,
        drawn=state.drawn if state.drawn and seat in state.targets else None,
    )


def reveal(shown: Reveal) -> pb.Reveal:
    return pb.Reveal(
        round=shown.round,
        cards=shown.cards,
        owners=shown.owners,
        sacrificed=shown.sacrificed,
        killed=shown.killed,
        spent=shown.spent,
    )


def result(state: State) -> pb.Result:
    shown = pb.Result(winner=WINNER[state.ending], ending=state.ending)
    for player in state.players:
        shown.roles.append(player.role)
        shown.hands.add(cards=player.hand)
    return shown
