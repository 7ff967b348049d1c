"""Runs the commands of docs/frontend.md in one shell, and compares what they print with the page."""

import re
import subprocess

import pytest

from tests.support.servers import serve
from tests.support.tools import PATH, ROOT, need

GUIDE = (ROOT / "docs/frontend.md").read_text()
STEPS = re.findall(r"```sh\n(.*?)```\n(?:\n```text\n(.*?)```)?", GUIDE, re.DOTALL)
ADDRESS = "http://127.0.0.1:8080"


@pytest.mark.toolchain
def test_the_guide_does_what_it_says():
    need("curl")
    need("jq")
    script = "printf '\\0'\n".join(commands for commands, _ in STEPS)
    assert re.findall(r"https?://\S+", script) == [ADDRESS]
    with serve("--sandbox") as server:
        shell = ["bash", "-euo", "pipefail", "-c", script.replace(ADDRESS, server.http)]
        run = subprocess.run(shell, env={"PATH": PATH}, capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (0, "")
    for (commands, promised), printed in zip(STEPS, run.stdout.split("\0"), strict=True):
        if promised:
            assert printed == promised, commands
    assert "You were dealt" in run.stdout
    assert "The game is over" in run.stdout
