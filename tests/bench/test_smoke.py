"""The benchmarks print every figure, and each is plausible.

The ranges catch a wrong unit, a zero or a NaN. They are too wide to judge speed, even on a loaded machine.
"""

import os
import re
import subprocess
import sys

import pytest

from bench import growth, speed
from facedown_engine import GAMES
from tests.support.tools import PATH, ROOT, need

pytestmark = [pytest.mark.toolchain, pytest.mark.timeout(900)]

COLUMNS = {
    "server_us": (10, 200_000),
    "redis_us": (0, 20_000),
    "actions_per_second": (2, 100_000),
    "update_bytes": (50, 50_000),
    "p50_ms": (0.1, 30_000),
    "p99_ms": (0.1, 30_000),
}
"""The range of each column of bench.speed. A new row needs nothing here."""

LINES = {
    "history": ["An action after 40 events takes {0.1..10} times as long as the same one without them."],
    "idle_streams": [
        f"100 idle streams over {wire}: {{0.5..2000}} KB each, and {{0..100}}% of a core."
        for wire in ("grpc", "rest", "socket")
    ],
    "stored_tables": ["Among 1,000 tables an action costs the server ×{0.1..10}, and Redis ×{0.05..20}."],
    "table_bytes": [
        f"{game} for five: {{500..100000}} bytes after 20 moves, {{500..500000}} finished." for game in GAMES
    ],
    "spectators": ["An update with text: {1..20000} µs for one spectator, {1..20000} each for 10."],
    "bystander": [
        f"A bystander's median GetView on {store}: {{0.1..2000}} ms alone, {{0.1..5000}} beside 2 replays of "
        "{20..5000} versions, and {0.1..5000} beside 2 tables of bots that make {2..50000} moves a second."
        for store in ("SQLite", "Redis")
    ],
    "soak": [
        "Over 6 s and {0..50000} matches, the server's memory in MB: " + ", ".join(["{20..2000}"] * 10) + "."
    ],
    "clock": [
        "Of {2..10} deadlines, the latest fired {0..20000} ms late. "
        "Deductive bots with no delay made {5..5000} moves, {0.1..2000} ms apart."
    ],
    "engine": [
        f"{game} for five: {{2..200000}} random games a second, of {{5..1000}} moves." for game in GAMES
    ],
}
"""What each part of bench.growth prints at a hundredth of its scale, with {least..most} for a figure."""

RANGE = re.compile(r"\{([\d.]+?)\.\.([\d.]+)\}")


@pytest.fixture(scope="module")
def run():
    def run(*command):
        return subprocess.check_output(command, cwd=ROOT, env=os.environ | {"PATH": PATH}, text=True)

    need("nginx")
    run("make", "bench/node_modules")
    return run


def number(text):
    return float(text.replace(",", ""))


def cells(table):
    """A Markdown table's rows, by their first cell."""
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()[2:]]
    return {name: others for name, *others in rows}


def test_every_row_and_ratio_of_speed(run):
    printed = run(sys.executable, "-m", "bench.speed", "--rounds", "1", "--seconds", "1")
    costs, printed_ratios = map(cells, printed.split("\n\n"))
    rows = {name: dict(zip(speed.COLUMNS, map(number, row), strict=True)) for name, row in costs.items()}

    assert list(rows) == list(speed.ROWS)
    for name, figures in rows.items():
        for column, figure in figures.items():
            least, most = COLUMNS[column]
            assert least <= figure <= most, f"{name}: {column}"
        assert figures["p50_ms"] <= figures["p99_ms"], name
        if not speed.ROWS[
            name
        ].is_peer:  # It can ask less of Redis in a second than one tick of the CPU clock.
            assert (figures["redis_us"] > 0) == speed.ROWS[name].on_redis, name

    ratios = {
        f"{row} ÷ {base}": rows[row]["server_us"] / rows[base]["server_us"] for row, base in speed.RATIOS
    }
    ratios["Redis ÷ the gRPC server"] = rows[speed.GRPC]["redis_us"] / rows[speed.GRPC]["server_us"]
    assert {name: number(row[0]) for name, row in printed_ratios.items()} == pytest.approx(
        ratios, rel=0.02, abs=0.01
    )


@pytest.mark.parametrize("part", growth.PARTS)
def test_every_figure_of_growth(run, part):
    expected = "\n".join(LINES[part])
    pattern = r"(-?[\d,]+(?:\.\d+)?)".join(map(re.escape, RANGE.split(expected)[::3]))

    printed = run(sys.executable, "-m", "bench.growth", "--part", part, "--scale", "0.01")

    found = re.fullmatch(pattern, printed.strip())
    assert found and found.groups(), printed
    for figure, (least, most) in zip(found.groups(), RANGE.findall(expected), strict=True):
        assert float(least) <= number(figure) <= float(most), printed


def test_the_full_history_fits_in_the_chat_of_one_table(run):
    printed = run(sys.executable, "-m", "bench.growth", "--part", "history")

    assert printed.startswith("An action after 4,000 events takes ")
