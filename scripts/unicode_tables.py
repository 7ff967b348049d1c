"""Prints base/unicode/tables.json from the Unicode data that ICU holds. Run it through `make unicode`."""

import json
import sys

import icu

INVISIBLE = icu.UnicodeSet("[[:Default_Ignorable_Code_Point:][:Format:]]")
DECOMPOSED_BY_PYTHON = icu.UnicodeSet("[[:NFD_Quick_Check=No:]&[:Age=14.0:]]")
"""Python 3.11, the oldest that we support, knows Unicode 14.0."""
SURROGATES = range(0xD800, 0xE000)


def confusables() -> dict[str, str]:
    checker = icu.SpoofChecker()
    letters = (chr(point) for point in range(sys.maxunicode + 1) if point not in SURROGATES)
    return {
        letter: skeleton
        for letter in letters
        if not (INVISIBLE.contains(letter) or DECOMPOSED_BY_PYTHON.contains(letter))
        and (skeleton := checker.getSkeleton(0, letter)) != letter
    }


def main() -> None:
    tables = {
        "notice": f"From the data of Unicode {icu.UNICODE_VERSION}, under the LICENSE in this folder.",
        "invisible": dict(INVISIBLE.ranges()),
        "confusables": confusables(),
    }
    print(json.dumps(tables, indent=0))


if __name__ == "__main__":
    main()
