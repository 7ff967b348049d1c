"""Programs that tests run."""

import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parents[2]
FACEDOWN = str(Path(sys.executable).with_name("facedown"))
PATH = os.pathsep.join(
    [str(Path(sys.executable).parent), str(ROOT / ".tools/bin"), os.environ["PATH"], "/usr/sbin"]
)


@cache
def need(program):
    """The program's path, once it is installed."""
    if not shutil.which(program, path=PATH):
        subprocess.run([ROOT / "scripts/need", program], check=True)
    return shutil.which(program, path=PATH)


def run(*command, **options):
    """The output of a command that must succeed."""
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
