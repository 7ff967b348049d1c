"""Each way of installing gives a `facedown` that works outside the checkout."""

import sys
import zipfile

import pytest

from tests.support import tools
from tests.support.servers import clean_environment
from tests.support.tools import ROOT

pytestmark = [pytest.mark.toolchain, pytest.mark.timeout(900)]


def run(*command, cwd):
    return tools.run(*command, cwd=cwd, env=clean_environment())


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", ROOT, cwd=folder)
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_our_packages_and_the_built_page(wheel):
    names = zipfile.ZipFile(wheel).namelist()
    tops = {name.split("/")[0] for name in names if ".dist-info" not in name}
    assert tops == {"facedown", "facedown_engine", "facedown_service", "facedown_client", "facedown_terminal"}
    assert "facedown_service/web/index.html" in names


def test_a_wheel_a_folder_and_a_git_url_each_run_the_demo(wheel, tmp_path):
    run(sys.executable, "-m", "venv", "env", cwd=tmp_path)
    pip, facedown = tmp_path / "env/bin/pip", tmp_path / "env/bin/facedown"
    for source in (wheel, ROOT, f"git+{ROOT.as_uri()}"):
        run(pip, "install", source, cwd=tmp_path)
        assert "Round 1" in run(facedown, "demo", cwd=tmp_path)
        run(pip, "uninstall", "--yes", "facedown", cwd=tmp_path)
