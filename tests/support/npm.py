"""The two npm packages, installed from their lock files in a scratch copy."""

import atexit
import os
import shutil
import tempfile
from functools import cache
from pathlib import Path

from tests.support import tools
from tests.support.tools import PATH, ROOT, need


def run(program, *arguments, cwd, env=None):
    """Runs node or npm to success, and returns what it printed."""
    need("node")
    return tools.run(program, *arguments, cwd=cwd, env=os.environ | {"PATH": PATH} | (env or {}))


@cache
def _scratch():
    folder = Path(tempfile.mkdtemp(prefix="facedown-npm-"))
    atexit.register(shutil.rmtree, folder)
    return folder


@cache
def installed(name):
    """A copy of clients/NAME after `npm ci`, which for the client also compiles it."""
    if name == "web":
        installed("typescript")
    copy = _scratch() / "clients" / name
    shutil.copytree(ROOT / "clients" / name, copy, ignore=shutil.ignore_patterns("node_modules", "dist"))
    run("npm", "ci", "--no-audit", "--no-fund", "--prefer-offline", cwd=copy)
    return copy
