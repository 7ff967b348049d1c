import re
import shutil
import subprocess
from pathlib import Path

import pytest
from google.api import annotations_pb2

from tests.support.tools import ROOT, need

pytestmark = [pytest.mark.toolchain, pytest.mark.timeout(900)]

GO = ROOT / "clients/go"


def with_debian(*command, cwd=None):
    return subprocess.check_output([GO / "with-debian", *command], cwd=cwd, text=True)


def files_in(folder):
    return {path.relative_to(folder): path.read_text() for path in folder.rglob("*.go")}


def test_the_example_plays_a_whole_game(server):
    told = with_debian("go", "run", "facedown/example", "-server", server.grpc)
    assert re.search(r"The game is over, and .* wins?\.\n$", told)


def test_the_example_is_tidy():
    with_debian("go", "vet", "facedown/example")
    assert with_debian("gofmt", "-l", GO / "example") == ""


def test_the_stubs_are_current(tmp_path):
    proto = shutil.copytree(
        ROOT / "proto", tmp_path / "proto", ignore=shutil.ignore_patterns("gen", "google")
    )
    (proto / "google/api").mkdir(parents=True)
    for name in ("annotations.proto", "http.proto"):
        shutil.copy(Path(annotations_pb2.__file__).with_name(name), proto / "google/api")
    with_debian(need("buf"), "generate", cwd=proto)
    fresh, committed = files_in(tmp_path / "clients/go/gen"), files_in(GO / "gen")
    stale = sorted(str(path) for path in fresh | committed if fresh.get(path) != committed.get(path))
    assert not stale, "in proto/, run: ../clients/go/with-debian ../.venv/bin/buf generate"
