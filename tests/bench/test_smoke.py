"""The benchmarks run to their end. No figure is judged."""

import os
import subprocess
import sys

import pytest

from bench import growth, speed
from tests.support.tools import PATH, ROOT

pytestmark = [pytest.mark.toolchain, pytest.mark.timeout(900)]


@pytest.fixture(scope="module")
def run():
    def run(*command):
        return subprocess.check_output(command, cwd=ROOT, env=os.environ | {"PATH": PATH}, text=True)

    run("make", "bench/node_modules")
    return run


def test_every_row_and_target_is_reported(run):
    printed = run(sys.executable, "-m", "bench.speed", "--rounds", "1", "--seconds", "1")
    assert all(f"| {row} |" in printed for row in speed.ROWS)
    assert all(f"| {row} ÷ {base} |" in printed for row, base, _ in speed.TARGETS)


@pytest.mark.parametrize("part", growth.PARTS)
def test_each_measure_of_growth_gives_a_figure(run, part):
    printed = run(sys.executable, "-m", "bench.growth", "--part", part, "--scale", "0.01")
    assert any(character.isdigit() for character in printed)
