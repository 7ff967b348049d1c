import re
import sys

import pytest

from bench import lists
from tests.support.servers import clean_environment
from tests.support.tools import PATH, ROOT, need, run


@pytest.mark.toolchain
def test_each_list_is_measured_on_each_store():
    need("redis-server")
    flags = "--tables", 100, "--samples", 10
    printed = run(sys.executable, "-m", "bench.lists", *flags, cwd=ROOT, env=clean_environment(PATH=PATH))
    found = re.findall(r"^(.*) on (\w+): (\S+) ms among 100 tables, ×(\S+) among 100\.$", printed, re.M)
    assert [line[:2] for line in found] == [
        (m, store) for store in ("Redis", "SQLite") for m in lists.MEASURES
    ]
    assert all(float(ms) > 0 and 0.01 < float(ratio) < 100 for _, _, ms, ratio in found)
