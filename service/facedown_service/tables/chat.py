"""Chat. It has a budget of its own, so it can never use up what a game needs to finish."""

from facedown_service import limits
from facedown_service.errors import ApiError, Reason
from facedown_service.tables.draft import Draft
from facedown_service.tables.model import Chat


def say(draft: Draft, text: str, *, paced: bool) -> None:
    speaker = draft.caller()
    speaker.require_member("chat")
    chat, now = draft.table.chat, draft.now

    lines, size = chat.lines + 1, chat.size + len(text.encode())
    if lines > limits.CHAT_LINES_PER_TABLE or size > limits.CHAT_BYTES_PER_TABLE:
        raise ApiError(
            Reason.LIMIT_REACHED,
            f"This table's chat is full: it takes {limits.CHAT_LINES_PER_TABLE} lines "
            f"or {limits.CHAT_BYTES_PER_TABLE} bytes.",
        )

    rested_at = {who: time for who, time in chat.rested_at.items() if time > now}
    if paced:
        rested_at[speaker.player_id] = rested_at.get(speaker.player_id, now) + limits.CHAT_INTERVAL_MS
        too_early_by = rested_at[speaker.player_id] - now - limits.CHAT_BURST * limits.CHAT_INTERVAL_MS
        if too_early_by > 0:
            raise ApiError(Reason.LIMIT_REACHED, "You are chatting too fast.", retry_after_ms=too_early_by)

    name = draft.table.players[speaker.seat - 1].name if speaker.seat else ""
    draft.change(chat=Chat(lines, size, rested_at))
    draft.tell(said={"player_id": speaker.player_id, "name": name, "text": text})
