"""The release that this tree must stay compatible with, taken from git."""

import os
import shutil
import subprocess
import tomllib

import pytest

from tests.support.tools import ROOT, run

COMMIT = "5619490564d697db5983eddb5af90028248f50fc"
EXAMPLES = ["werewolf", "liars_dice"]


def unpack(folder):
    if subprocess.run(["git", "cat-file", "-e", COMMIT], cwd=ROOT, capture_output=True).returncode:
        advice = "If it is shallow, run `git fetch --unshallow`."
        pytest.fail(f"This clone lacks the released commit {COMMIT[:7]}. {advice}", pytrace=False)
    run("git", "archive", "--output", folder / "release.tar", COMMIT, cwd=ROOT)
    run("tar", "-xf", "release.tar", cwd=folder)
    shutil.copy(ROOT / "tests/compatibility/icu_stand_in.py", folder / "service/icu.py")
    return folder


def importing_from(tree):
    """The variable that puts a tree's packages before the installed ones."""
    project = tomllib.loads((tree / "pyproject.toml").read_text())
    packages = project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    return {"PYTHONPATH": os.pathsep.join(str((tree / package).parent) for package in packages)}


def example(tree, name):
    """The file of one of a tree's example games."""
    (file,) = (tree / "examples/games").rglob(f"{name}.py")
    return file
