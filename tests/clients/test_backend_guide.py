"""docs/backend.md"""

import re

import pytest

from tests.clients.guides import follow
from tests.support.ports import reserved_ports


@pytest.mark.toolchain
def test_the_guide_does_what_it_says(tmp_path):
    http, grpc, webhooks = map(str, reserved_ports(3))
    printed = follow(
        "docs/backend.md",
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
    for said in ("channel=general", "The game is over", "Deleted "):
        assert said in printed
    standings = re.findall(r"(\w+) has won ([01]) of 1$", printed, re.MULTILINE)
    assert sorted(user for user, _ in standings) == ["ann", "bob", "cy"] and standings[0][1] == "1"
