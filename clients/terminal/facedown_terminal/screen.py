"""The one way out to the terminal, so that all that is printed has been made harmless."""

import io
import os
import re
import shutil
import sys
from collections.abc import Sequence
from enum import StrEnum

from facedown_terminal.text import harmless, tail, width, wrap

_WIDEST = 110
_CLEAR_LINE = "\r\x1b[K"
_SEAT_COLORS = (36, 33, 32, 34, 31, 96, 93, 92, 94, 91)


class Style(StrEnum):
    PLAIN = ""
    STRONG = "\x1b[1m"
    FAINT = "\x1b[2m"
    CHAT = "\x1b[3m"
    SECRET = "\x1b[35m"
    WARNING = "\x1b[1;31m"


class Screen:
    """Lines that scroll, above one line for typing that stays at the bottom."""

    def __init__(self) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")
        self.interactive = sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
        self._colored = self.interactive and not os.environ.get("NO_COLOR")
        self._colors: dict[str, int] = {}
        self._bottom = ""
        self._after_gap = True

    @property
    def columns(self) -> int:
        return min(max(shutil.get_terminal_size().columns, 20), _WIDEST) - 1

    def color_names(self, names: Sequence[str]) -> None:
        self._colors = dict(zip(map(harmless, names), _SEAT_COLORS, strict=False))

    def print(self, text: str, style: Style = Style.PLAIN, indent: int = 0) -> None:
        """Later lines of a long text are indented further, so none can pass for a line of its own."""
        text = harmless(text)
        fits = not self.interactive or indent + width(text) <= self.columns
        for number, line in enumerate([text] if fits else wrap(text, self.columns - indent - 2)):
            self._write_line(" " * (indent + 2 * bool(number)) + self._paint(line, style))
        self._after_gap = False

    def gap(self) -> None:
        if not self._after_gap:
            self._write_line("")
        self._after_gap = True

    def show_typing(self, prompt: str, typed: str) -> None:
        """Keeps to one row, as only that can be erased for sure."""
        line = tail(harmless(prompt + typed), self.columns)
        if line != self._bottom:
            self._bottom = line
            self._write(_CLEAR_LINE + line)

    def _write_line(self, line: str) -> None:
        self._write(f"{_CLEAR_LINE}{line}\n{self._bottom}" if self._bottom else f"{line}\n")

    def _write(self, text: str) -> None:
        sys.stdout.write(text)
        sys.stdout.flush()

    def _paint(self, line: str, style: Style) -> str:
        if not self._colored:
            return line
        if self._colors and style in (Style.PLAIN, Style.STRONG, Style.CHAT):
            names = "|".join(map(re.escape, sorted(self._colors, key=len, reverse=True)))
            line = re.sub(
                rf"(?<![A-Za-z0-9])({names})(?![A-Za-z0-9])",
                lambda name: f"\x1b[{self._colors[name[0]]}m{name[0]}\x1b[39m",
                line,
            )
        return f"{style}{line}\x1b[0m" if style else line
