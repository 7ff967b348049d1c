"""bench.webhooks really has tables owed, and prints plausible figures. The ranges cannot judge speed."""

import os
import re
import subprocess
import sys

import pytest

from tests.support.tools import PATH, ROOT, run

LINE = r"A receiver that (\w+), 20 tables owed: .* server ×(\S+) and Redis ×(\S+), .* by (\S+) MB\."


@pytest.mark.toolchain
@pytest.mark.timeout(600)
def test_both_kinds_of_dead_receiver_are_measured():
    here = {"cwd": ROOT, "env": os.environ | {"PATH": PATH}}
    run("make", "bench/node_modules", **here)
    command = [sys.executable, "-m", "bench.webhooks", "--tables=20", "--rounds=1", "--seconds=1"]
    printed = subprocess.check_output(command, stderr=subprocess.STDOUT, text=True, **here)

    assert "CreateTable" not in printed
    lines = re.findall(LINE, printed)
    assert [does for does, *_ in lines] == ["refuses", "hangs"], printed
    for _, server, store, megabytes in lines:
        assert 0.1 < float(server) < 10 and 0.05 < float(store) < 20 and abs(float(megabytes)) < 100, printed
