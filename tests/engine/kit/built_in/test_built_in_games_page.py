"""docs/built-in-games.md, followed to the letter."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from facedown_engine.kit.built_in import CHECKS

PAGE = (Path(__file__).parents[4] / "docs" / "built-in-games.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```$", PAGE, re.DOTALL | re.MULTILINE)


(PROTO,) = blocks("proto")
HUNCH, LIBRARY_USE = blocks("python")
COMPILE, CHECK, RECORD = blocks("sh")[0].splitlines()


def run(command, folder):
    _python, *arguments = shlex.split(command)
    return subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True, text=True)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "hunch.proto").write_text(PROTO)
    (tmp_path / "hunch.py").write_text(HUNCH)
    run(COMPILE, tmp_path).check_returncode()
    return tmp_path


def test_the_tiny_game_passes_the_kit_and_is_recorded(folder):
    checked = run(CHECK, folder)
    assert checked.returncode == 0, checked.stdout + checked.stderr
    assert re.findall(r"^ok +(.*?):", checked.stdout, re.MULTILINE) == list(CHECKS)
    run(RECORD, folder).check_returncode()
    assert "to seat 2: dealt: " in (folder / "playthroughs" / "2-players-default.txt").read_text()


def test_the_leak_that_the_page_suggests_is_caught(folder):
    (folder / "hunch.py").write_text(HUNCH.replace("private(seat, ", "public("))
    checked = run(f"{CHECK} --effort 0.1", folder)
    assert checked.returncode == 1
    assert "FAILED  twins: A secret leaks to spectators through events." in checked.stdout


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("chess", "not one of criminal_dance, white_rose"),
        ("white_rose --effort 0", "--effort must be above 0"),
    ],
)
def test_a_bad_command_line_is_told_why(arguments, complaint, tmp_path):
    checked = run(f"python -m facedown_engine.kit {arguments}", tmp_path)
    assert checked.returncode == 2
    assert complaint in checked.stderr


def test_the_engine_as_a_library(capsys):
    exec(LIBRARY_USE, {})
    printed = capsys.readouterr().out
    assert printed.startswith("hand: CARD_")
    assert re.search(r"Winners: \([1-4],", printed)
