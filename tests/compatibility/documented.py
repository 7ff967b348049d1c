"""The names of the engine that the release's README, docs and examples show. All its others may change.

With "()", the parameters are held too. Those of `Game` and the like are held by running the docs' code.
"""

_NAMES = {
    "facedown_engine": """
        Audit Choice Draw Game Game.texts GameState Step private() public()
        GAMES Rng deductive_bot() Event.body Event.reaches()
        Match Match.start() Match.load() Match.save() Match.act() Match.choices() Match.view()
        Match.events Match.over Match.waiting_on Match.winners
    """,
    "facedown_engine.audit": "Audit Draw",
    "facedown_engine.contract": "Choice Game GameState Step private() public()",
    "facedown_engine.kit": "check()",
    "facedown_engine.plugin": """
        game() PluginGame.bot() Seat Number() Pick() Text()
        Dealer Dealer.seats Dealer.rng Dealer.board Dealer.secrets
        Dealer.announce() Dealer.whisper() Dealer.new_round() Dealer.ask() Dealer.ask_all()
        Rng Rng.below() Rng.choice() Rng.sample() Rng.shuffled()
        Observation Observation.seat Observation.options Observation.view Observation.events
        Observation.question Observation.answers Observation.input
    """,
    "facedown_engine.registry": "GAMES",
    "facedown_engine.replay": "check_replay() ReplayMismatch",
}

DOCUMENTED = {f"{module}.{name}" for module, names in _NAMES.items() for name in names.split()}


def is_promised(fact):
    """A fact of surface.py begins with the name that it is about. A class's bases are no promise here."""
    name = fact.split()[0]
    return not name.startswith("facedown_engine") or (name in DOCUMENTED and " is a " not in fact)
