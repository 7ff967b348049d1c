"""docs/replays.md says enough to check the draws in another language: its own script does."""

import json
import re
import subprocess
from itertools import product

import pytest

from facedown_engine import GAMES
from tests.support.replays import record
from tests.support.tools import ROOT, need

pytestmark = pytest.mark.toolchain

_MIXES = product(
    ("FILLER_STANDARD", "FILLER_ALL_REMAINING"), ("SPECIALS_NONE", "SPECIALS_ADD", "SPECIALS_REPLACE")
)
TABLES = {
    "criminal_dance": [
        (players, {"filler": filler, "specials": specials, "target_score": 4})
        for players, (filler, specials) in zip((8, 3, 4, 5, 6, 7), _MIXES, strict=True)
    ],
    "white_rose": [(players, {"kill_target": 15, "sacrifice_target": 15}) for players in [*range(5, 11)] * 2],
}
DRAWS = {
    "criminal_dance": [r'"dealt":\{"cards":\["(CARD_\w+)', r'"cause":"CARD_RUMOR".*?"gave":"(CARD_\w+)'],
    "white_rose": [r'"role":"(CARD_\w+)', r'"drawn":"(CARD_\w+)', r'"peeked":\{[^}]*"card":"(CARD_\w+)'],
}
"""Where each kind of draw shows in a replay."""


@pytest.mark.parametrize("game_id", TABLES)
def test_the_pages_script_checks_real_replays(server, game_id, tmp_path):
    (script,) = re.findall(r"```js\n(.*?)```", (ROOT / "docs/replays.md").read_text("utf-8"), re.DOTALL)
    (tmp_path / "check.mjs").write_text(script, "utf-8")

    def check(reply):
        (tmp_path / "replay.json").write_text(reply, "utf-8")
        command = [need("node"), "check.mjs", "replay.json"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    replies = []
    for n, (players, options) in enumerate(TABLES[game_id]):
        reply, _ = record(server, GAMES[game_id], players=players, options=options, rig={"seed": f"種子 {n}"})
        replies.append(json.dumps(json.loads(reply), separators=(",", ":")))
        run = check(replies[-1])
        assert run.returncode == 0 and "draws add up" in run.stdout, run.stderr

    for draw in DRAWS[game_id]:
        found = next(filter(None, (re.search(draw, reply) for reply in replies)))
        forged = f"{found.string[: found.start(1)]}CARD_OTHER{found.string[found.end(1) :]}"
        assert "AssertionError" in check(forged).stderr
