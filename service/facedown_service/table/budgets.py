"""Limits on the changes that lengthen a table's log. Each kind has its own, so none can use up another's."""

from msgspec import Struct

from facedown_service.base import limits
from facedown_service.base.errors import ApiError, Reason
from facedown_service.table.draft import Draft


class Budget(Struct, frozen=True):
    key: str
    most: int
    refusal: str


BOTS = Budget("bots", limits.BOTS_PER_TABLE, "A table takes {} added bots.")
SETTINGS = Budget("settings", limits.SETTINGS_CHANGES_PER_TABLE, "A table takes {} changes of its settings.")
EDITS = Budget("edits", limits.PLAYER_CHANGES_PER_CALLER, "You may make {} changes to players at one table.")
GUESTS_EDITS = Budget("guests", limits.PLAYER_CHANGES_PER_TABLE, "A table takes {} changes to players.")
AUTOPILOT = Budget("autopilot", limits.SWITCHES_PER_CALLER, "You may go on autopilot {} times in a game.")
TAKEOVERS = Budget(
    "takeovers", limits.SWITCHES_PER_CALLER, "You may step in for others {} times at one table."
)
TOKENS = Budget("tokens", limits.ISSUED_TOKENS_PER_SEAT, "A seat may be issued {} tokens.")


def spend(draft: Draft, budget: Budget, player_id: str = "") -> None:
    """From a player's budget, or the table's. A draft that has changed nothing costs nothing."""
    if draft.table is draft.base:
        return
    key, spent = f"{budget.key}/{player_id}", draft.table.spent
    if spent.get(key, 0) >= budget.most:
        raise ApiError(Reason.LIMIT_REACHED, budget.refusal.format(budget.most))
    draft.change(spent=spent | {key: spent.get(key, 0) + 1})


def spend_on_edit(draft: Draft, player_id: str, *, as_host: bool) -> None:
    """Guests also share a budget, or one could leave and come back for more. Hosts share only theirs."""
    spend(draft, EDITS, "" if as_host else player_id)
    if not as_host:
        spend(draft, GUESTS_EDITS)


def forget(draft: Draft, player_id: str) -> None:
    draft.change(spent={key: n for key, n in draft.table.spent.items() if not key.endswith(f"/{player_id}")})
