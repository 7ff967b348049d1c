"""Runs a page's commands in one shell, and compares what they print with the page."""

import re
import subprocess

from tests.support.tools import PATH, ROOT, need


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```\n", (ROOT / page).read_text(), re.DOTALL)


def follow(page, replacements, **env):
    """Returns all that was printed. `replacements` move the page's addresses to the test's own."""
    need("curl")
    need("jq")
    steps = re.findall(r"```sh\n(.*?)```\n(?:\n```text\n(.*?)```)?", (ROOT / page).read_text(), re.DOTALL)
    script = "printf '\\0'\n".join(commands for commands, _ in steps)
    assert set(re.findall(r"https?://[\w.:]+", script)) <= set(replacements)
    script = re.sub("|".join(map(re.escape, replacements)), lambda found: replacements[found[0]], script)
    shell = [
        "bash",
        "-euo",
        "pipefail",
        "-c",
        f"trap 'jobs -p | xargs -r kill 2>/dev/null || true; wait' EXIT\n{script}",
    ]
    run = subprocess.run(
        ["timeout", "120", *shell], env={"PATH": PATH, **env}, capture_output=True, text=True
    )
    assert (run.returncode, run.stderr) == (0, ""), run.stdout
    for (commands, promised), printed in zip(steps, run.stdout.split("\0"), strict=True):
        if promised:
            assert printed == promised, f"{commands}printed:\n{printed}"
    return run.stdout
