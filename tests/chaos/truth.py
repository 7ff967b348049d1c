"""What really happened at a table: its replay, played again on the engine alone."""

from collections import Counter, defaultdict

from facedown.v1 import table_pb2
from facedown_engine import GAMES, Match
from tests.chaos.history import Event, digest, view_digest

_LOBBY = digest(b"", b"")


class Truth:
    def __init__(self, replay):
        """The replay must have passed `check_replay`."""
        table = replay.table
        self.version = table.version
        self._game = GAMES[table.game_id]
        self._events = replay.events
        self._seats = {player.name: player.seat for player in table.players}
        self._told, self._views = {}, {}

        self.moves = {(move.version, move.seat): move.action.SerializeToString() for move in replay.moves}
        self.added = Counter()
        """How often each line of chat and each player's name was added."""
        self.version_of = {}
        """By line of chat."""
        self._timed_out, self._automatic_from = set(), {}
        for event in replay.events:
            self._note(event)

        self._matches = self._play(replay)

    def seat_of(self, name):
        return self._seats.get(name, 0)

    def needs_a_call(self, version, seat):
        """Whether only a person can have made that move."""
        return (version, seat) not in self._timed_out and version < self._automatic_from.get(
            seat, version + 1
        )

    def is_on_autopilot(self, name):
        return self.seat_of(name) in self._automatic_from

    def events(self, seat):
        """All that a seat is to be told, in order."""
        return [event for events in self._telling(seat)[0].values() for event in events]

    def events_at(self, version, seat):
        return tuple(self._telling(seat)[0].get(version, ()))

    def view(self, version, seat):
        """Its digest, or None if the table never had that version."""
        if not 0 < version <= self.version:
            return None
        if (match := self._matches.get(version)) is None:
            return _LOBBY
        if (version, seat) not in self._views:
            view = match.view(seat)
            learned = self._telling(seat)[1][version]
            choices = match.choices(seat) if seat in match.waiting_on else ()
            self._views[version, seat] = view_digest(view.board, view.secrets, learned, choices)
        return self._views[version, seat]

    def _note(self, event):
        match event.WhichOneof("kind"):
            case "said":
                self.added[event.said.text.encode()] += 1
                self.version_of[event.said.text.encode()] = event.version
            case "player_joined":
                player = event.player_joined.player
                self.added[player.name.encode()] += 1
                if player.bot:
                    self._automatic_from[player.seat] = event.version
            case "player_changed" if event.player_changed.player.autopilot:
                self._automatic_from.setdefault(event.player_changed.player.seat, event.version)
            case "timed_out":
                self._timed_out.add((event.version, event.timed_out.seat))
            case "game_started":
                self._started = event.version
            case "game_ended":
                self.ended = event.version

    def _play(self, replay):
        """The match as of each version from the deal on."""
        game, moves, matches = self._game, defaultdict(list), {}
        for move in replay.moves:
            moves[move.version].append(move)
        options, deal = getattr(replay.table.settings, game.id), getattr(replay.rig, game.id)
        match = Match.start(game, len(replay.table.players), replay.seed, options, deal)
        for version in range(self._started, self.version + 1):
            for move in moves[version]:
                match = match.act(move.seat, getattr(move.action, game.id))
            matches[version] = match
        return matches

    def _telling(self, seat):
        """By version: the events that reach a seat, and the private ones that its view then lists."""
        if seat not in self._told:
            told, learned_at, learned = defaultdict(list), {}, ()
            for event in self._events:
                if event.HasField(self._game.id) and self._game.starts_afresh(getattr(event, self._game.id)):
                    learned = ()
                if not event.private_to or seat in event.private_to:
                    own = table_pb2.TableEvent()
                    own.CopyFrom(event)
                    own.index = len(told[event.version])
                    told[event.version].append(Event.of(own))
                    learned += (own,) if event.private_to else ()
                learned_at[event.version] = learned
            for version in range(1, self.version + 1):
                learned_at.setdefault(version, learned_at.get(version - 1, ()))
            self._told[seat] = told, learned_at
        return self._told[seat]
