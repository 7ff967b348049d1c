import pytest

from tests.support.generated import differing
from tests.support.npm import installed, run
from tests.support.tools import ROOT

pytestmark = [pytest.mark.toolchain, pytest.mark.timeout(600)]

BUILT = ROOT / "service/facedown_service/web"


def test_types_and_formatting():
    run("npm", "run", "check", cwd=installed("web"))


def test_the_built_page_is_not_stale(tmp_path):
    run("node", "build.mjs", tmp_path, cwd=installed("web"))

    assert differing(tmp_path, BUILT) == [], "Run `npm run build` in clients/web."


def test_each_bundled_library_has_its_notice():
    headings = (BUILT / "licenses.txt").read_text().splitlines()

    for library in "preact", "uqr", "@bufbuild/protobuf", "@connectrpc/connect", "@connectrpc/connect-web":
        assert library in headings
