"""What the weighed stories add up to: who is who, who holds what, and how this round may turn out."""

from collections import Counter, defaultdict
from collections.abc import Container
from math import prod

from facedown.whiterose.v1 import white_rose_pb2 as pb
from facedown_engine.contract import SeatNumber
from facedown_engine.games.white_rose.bot.evidence import Evidence, Seen
from facedown_engine.games.white_rose.bot.inference import infer
from facedown_engine.games.white_rose.bot.stories import Part, Story, chances
from facedown_engine.games.white_rose.cards import BLADES, BUDS, ROSE, Card, count_buds, first_hand


class Outlook:
    def __init__(self, seen: Seen) -> None:
        board = seen.view.board
        self.board = board
        self.me = seen.seat
        self.hand = tuple(seen.view.secrets.hand)
        self.for_blades = seen.view.secrets.team == pb.TEAM_BLADE
        self._evidence = Evidence(seen)
        self._stories = infer(self._evidence)
        self.seats = self._evidence.seats
        self.rounds_after = len(self.seats) - board.round
        self.rose_is_safe = ROSE in board.altar
        self.buds_to_sacrifice = max(0, board.sacrifice_target - count_buds(tuple(board.altar)))
        self.buds_to_kill = board.kill_target - count_buds(tuple(board.dead))
        blades = Counter(card for role in board.roles for card in first_hand(role) if card in BLADES)
        self.unspent_blades = sorted((blades - Counter(board.spent_blades)).elements())
        """Highest rank first: the Double Blade, the Great Blades, the Dark Blade."""

    def has_role(self, seat: SeatNumber, roles: Container[Card]) -> float:
        """Exactly 1 if no story says otherwise."""
        weighed = self._stories[seat]
        return sum(p for story, p in weighed if story.part.role in roles) / sum(p for _, p in weighed)

    def holds(self, seat: SeatNumber, cards: Container[Card]) -> float:
        """How many of these cards the hand is expected to hold."""
        return sum(p for story, p in self._stories[seat] for card in story.hand if card in cards)

    def laid(self, seat: SeatNumber, cards: Container[Card]) -> float:
        return sum(p for story, p in self._stories[seat] if story.face_down in cards)

    def may_lay(self, role: Card) -> float:
        """The chance that another seat with this role has laid a card this round, or is yet to decide."""
        still_in = (s.seat for s in self.board.seats if s.stance != pb.STANCE_PASSED and s.seat != self.me)
        return min(1.0, sum(self.has_role(seat, (role,)) for seat in still_in))

    def hand_size(self, seat: SeatNumber) -> int:
        return self.board.seats[seat - 1].hand_size

    def others_lay(self, blades: Container[Card] = BLADES) -> tuple[float, float, float]:
        """In the others' cards this round: the chance of a blade, of the Rose, and the buds expected."""
        strikes: defaultdict[Part, float] = defaultdict(float)
        rose = buds = 0.0
        for seat, weighed in self._stories.items():
            if seat == self.me:
                continue
            for story, p in weighed:
                for card, chance in self._answers(seat, story).items():
                    if card in blades:
                        strikes[story.part] += p * chance
                    elif card in BUDS:
                        buds += p * chance
                    elif card == ROSE:
                        rose += p * chance
        return 1 - prod(max(0.0, 1 - chance) for chance in strikes.values()), rose, buds

    def _answers(self, seat: SeatNumber, story: Story) -> dict[Card, float]:
        if self.board.seats[seat - 1].stance != pb.STANCE_UNDECIDED:
            return {story.face_down: 1.0}
        return chances(story.hand, self._evidence.duty_of(seat))
