"""Chat. It has a budget of its own, so it can never use up what a game needs to finish."""

from facedown_engine import SeatNumber
from facedown_service.base import limits
from facedown_service.base.errors import ApiError, Reason
from facedown_service.table import budgets
from facedown_service.table.draft import Draft
from facedown_service.table.model import Chat, Player


def say(draft: Draft, seat: SeatNumber, text: str, *, paced: bool) -> None:
    """No seat means the host who has none."""
    speaker = draft.table.players[seat - 1] if seat else Player(id="", name="")
    chat, now = draft.table.chat, draft.now

    draft.tell(said={"player_id": speaker.id, "name": speaker.name, "text": text})
    lines, size = chat.lines + 1, chat.size + budgets.logged_bytes(draft.events[-1])
    if lines > limits.CHAT_LINES_PER_TABLE or size > limits.CHAT_BYTES_PER_TABLE:
        raise ApiError(
            Reason.LIMIT_REACHED,
            f"This table's chat is full: it takes {limits.CHAT_LINES_PER_TABLE} lines "
            f"or {limits.CHAT_BYTES_PER_TABLE} bytes.",
        )

    refilled_at = {who: time for who, time in chat.refilled_at.items() if time > now}
    if paced:
        refilled_at[speaker.id] = budgets.pace(
            refilled_at.get(speaker.id, 0), now, "You are chatting too fast."
        )

    draft.change(chat=Chat(lines, size, refilled_at))
    budgets.bill(draft, size - chat.size)
