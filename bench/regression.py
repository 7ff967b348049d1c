"""An ordinary action's CPU in this tree, beside that in a commit, on the same Python and libraries."""

import argparse
import importlib.metadata
import os
import re
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from bench import processes
from bench.load import Figures, Load
from bench.speed import spread

RELEASE = "5619490"
ROOT = processes.BENCH.parent
COSTS = {"server_us": "The server", "redis_us": "Redis"}


def unpack(commit: str, folder: Path) -> None:
    archive = subprocess.run(["git", "archive", "--end-of-options", commit], cwd=ROOT, capture_output=True)
    if archive.returncode:
        sys.exit(
            f"Git cannot find the commit {commit}. If this clone is shallow, run `git fetch --unshallow`."
        )
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=folder, check=True)


def import_path(tree: Path, libraries: Path) -> str:
    """A PYTHONPATH that serves a tree. What it needs and this Python lacks is installed in `libraries`."""
    project = tomllib.loads((tree / "pyproject.toml").read_text())
    missing = [
        requirement
        for requirement in project["project"]["dependencies"]
        if not any(importlib.metadata.distributions(name=re.split(r"[^\w.-]", requirement)[0]))
    ]
    if missing:
        install = [sys.executable, "-m", "pip", "install", "--quiet", "--target", str(libraries)]
        subprocess.run([*install, *missing], check=True, stdout=sys.stderr)
    packages = project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    return os.pathsep.join([*(str((tree / package).parent) for package in packages), str(libraries)])


def measure(path: str, load: Load) -> Figures:
    with processes.redis() as store, processes.facedown(store, variables={"PYTHONPATH": path}) as server:
        return load.run([server], store)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--commit", default=RELEASE, help="the last release if not given")
    parser.add_argument(
        "--wire", choices=["socket", "socket-json", "grpc", "rest", "connect"], default="socket"
    )
    parser.add_argument("--rounds", type=int, default=14)
    parser.add_argument("--seconds", type=float, default=3, help="for each tree in each round")
    arguments = parser.parse_args()
    load = Load(wire=arguments.wire, seconds=arguments.seconds, warm_up=min(1.5, arguments.seconds))

    ours: list[Figures] = []
    theirs: list[Figures] = []
    with tempfile.TemporaryDirectory() as tree, tempfile.TemporaryDirectory() as libraries:
        unpack(arguments.commit, Path(tree))
        turns = [
            (import_path(ROOT, Path(libraries)), ours),
            (import_path(Path(tree), Path(libraries)), theirs),
        ]
        for number in range(1, arguments.rounds + 1):
            turns.reverse()  # So that a machine that drifts favors neither.
            for path, results in turns:
                results.append(measure(path, load))
            here, there = ours[-1]["server_us"], theirs[-1]["server_us"]
            print(f"Round {number}: {here:.0f} µs here, {there:.0f} there", file=sys.stderr)

    for cost, name in COSTS.items():
        mine, base = ([figures[cost] for figures in results] for results in (ours, theirs))
        ratios = [one / other for one, other in zip(mine, base, strict=True)]
        print(
            f"{name} spends {spread(mine, 0)} µs on an action here, and {spread(base, 0)} "
            f"in {arguments.commit}: ×{spread(ratios, 3)}."
        )


if __name__ == "__main__":
    main()
