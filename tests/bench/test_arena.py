import subprocess
import sys

import pytest

from bench import arena
from tests.support.tools import ROOT


def test_it_prints_every_figure_for_every_contest():
    command = [sys.executable, ROOT / "bench/arena.py", "--games", "2", "--jobs", "1"]
    printed = subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout
    _, _, wins, _, hints, _, times = printed.split("\n\n")
    for contest in arena.CONTESTS:
        assert all(f"| {contest} " in table for table in (wins, hints, times))
    assert wins.count("±") == 2 * len(arena.CONTESTS)


def test_the_statistics():
    assert arena.estimate([0, 1] * 1000) == "0.500 ± 0.022"
    assert arena.brier([0.2] * 5, [3]) == pytest.approx(0.8)
    assert arena.brier([1, 0, 1], [1, 3]) == 0
    assert arena.milliseconds([n / 1000 for n in range(100, 0, -1)], 0.99) == "99.00"


@pytest.mark.toolchain
def test_one_criminal_dance_bot_takes_three_wins_in_ten_from_four_random_ones():
    contest = arena.Contest("criminal_dance", 5, arena.one_seat)
    assert sum(arena.play(contest, "test", True, number).share for number in range(1000)) >= 300
