"""How a game ends, and who wins it."""

from facedown.whiterose.v1 import white_rose_pb2 as pb
from facedown_engine.games.white_rose.cards import FLOWERS, ROSE, count_buds, team_of
from facedown_engine.games.white_rose.state import Seats, State

WINNER = {
    pb.ENDING_ROSE_KILLED: pb.TEAM_BLADE,
    pb.ENDING_RITUAL_COMPLETE: pb.TEAM_ROSE,
    pb.ENDING_KILL_TARGET: pb.TEAM_BLADE,
    pb.ENDING_HANDS_CLEAR: pb.TEAM_ROSE,
    pb.ENDING_HANDS_NOT_CLEAR: pb.TEAM_BLADE,
}


def ending_after_reveal(state: State) -> pb.Ending.ValueType | None:
    """The first ending that holds."""
    if ROSE in state.dead:
        return pb.ENDING_ROSE_KILLED
    if ROSE in state.altar and count_buds(state.altar) >= state.sacrifice_target:
        return pb.ENDING_RITUAL_COMPLETE
    if count_buds(state.dead) >= state.kill_target:
        return pb.ENDING_KILL_TARGET
    if state.round < len(state.players):
        return None
    rose_team = (player for player in state.players if team_of(player.role) == pb.TEAM_ROSE)
    clear = all(FLOWERS.isdisjoint(player.hand) for player in rose_team)
    return pb.ENDING_HANDS_CLEAR if clear else pb.ENDING_HANDS_NOT_CLEAR


def winners(state: State) -> Seats:
    team = WINNER.get(state.ending)
    return tuple(seat for seat, player in enumerate(state.players, 1) if team_of(player.role) == team)
