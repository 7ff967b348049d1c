"""bench.bounds prints every figure, and each is plausible."""

import os
import re
import sys

import pytest

from bench import bounds
from tests.support.tools import PATH, ROOT, run

RANGES = {
    "slow_bots": [(0.1, 60_000), (0.1, 60_000), (0.01, 60_000), (10, 10), (300, 300), (0.01, 34)],
    "long_game": [(0.05, 1000), (10, 10), (0.05, 1000), (0.1, 10), (20, 20)] * 2,
    "whispers": [(20, 2000), (20, 2000), (0.5, 2), (10, 10), (20, 2000), (0.5, 2)],
}
"""Of each number that a part prints at a hundredth of its scale."""


@pytest.mark.toolchain
@pytest.mark.timeout(900)
@pytest.mark.parametrize("part", bounds.PARTS)
def test_every_figure_of_bounds(part):
    command = sys.executable, "-m", "bench.bounds", "--part", part, "--scale", "0.01"
    printed = run(*command, cwd=ROOT, env=os.environ | {"PATH": PATH})
    for figure, (least, most) in zip(re.findall(r"\b\d+(?:\.\d+)?", printed), RANGES[part], strict=True):
        assert least <= float(figure) <= most, printed
