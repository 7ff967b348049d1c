"""The code in the release's docs, run on this tree."""

import re
import shlex
import sys

import pytest

from tests.clients.guides import blocks, follow
from tests.support.ports import reserved_ports
from tests.support.servers import clean_environment, serve
from tests.support.tools import FACEDOWN, run

pytestmark = pytest.mark.toolchain


def facedown(*arguments, cwd):
    return run(FACEDOWN, *arguments, cwd=cwd, env=clean_environment())


def test_the_tiny_built_in_game(release, tmp_path):
    page = release / "docs/built-in-games.md"
    (tmp_path / "hunch.proto").write_text(*blocks(page, "proto"))
    (tmp_path / "hunch.py").write_text(blocks(page, "python")[0])
    compile_proto, check, record = (shlex.split(line) for line in blocks(page, "sh")[0].splitlines())
    run(sys.executable, *compile_proto[1:], cwd=tmp_path)

    # See breaks.py: `facedown check` takes the same arguments.
    assert check[:3] == record[:3] == ["python", "-m", "facedown_engine.kit"]
    assert re.search("twins +ok", facedown("check", *check[3:], cwd=tmp_path))
    facedown("check", *record[3:], cwd=tmp_path)
    assert (tmp_path / "playthroughs/2-players-default.txt").exists()


def test_the_engine_as_a_library(release):
    _, library_use = blocks(release / "docs/built-in-games.md", "python")
    printed = run(sys.executable, "-c", library_use)
    assert printed.startswith("hand: CARD_") and re.search(r"Winners: \([1-4],", printed)


@pytest.mark.parametrize(("name", "check"), [("hunch", "phrases"), ("auction", "twins")])
def test_the_tutorials_games(release, name, check, tmp_path):
    page = release / "docs/add-a-game.md"
    hunch, bot, auction = blocks(page, "python")
    (tmp_path / "hunch.py").write_text(f"{hunch}\n\n{bot}")
    (tmp_path / "hunch.en.toml").write_text(*blocks(page, "toml"))
    (tmp_path / "auction.py").write_text(auction)
    program = f"import {name}, facedown_engine.kit as kit; print(kit.check({name}.{name}, 0.1)[{check!r}])"
    assert re.match("[1-9]", run(sys.executable, "-c", program, cwd=tmp_path))


def test_the_python_client(release, server):
    example = blocks(release / "docs/clients.md", "python")[0]
    assert "127.0.0.1:50051" in example
    assert "Hello!" in run(sys.executable, "-c", example.replace("127.0.0.1:50051", server.grpc))


def test_the_frontend_guide(release):
    with serve("--sandbox") as server:
        assert "The game is over" in follow(
            release / "docs/frontend.md", {"http://127.0.0.1:8080": server.http}
        )


def test_the_backend_guide_and_its_webhook_receiver(release, tmp_path):
    http, grpc, webhooks = map(str, reserved_ports(3))
    printed = follow(
        release / "docs/backend.md",
        {
            "http://127.0.0.1:8080": f"http://127.0.0.1:{http}",
            "http://127.0.0.1:9000": f"http://127.0.0.1:{webhooks}",
            ", 9000)": f", {webhooks})",
        },
        FACEDOWN_HTTP_PORT=http,
        FACEDOWN_GRPC_PORT=grpc,
        FACEDOWN_SERVER=f"127.0.0.1:{grpc}",
        TMPDIR=str(tmp_path),
    )
    assert "u-17 made 0 moves" in printed
