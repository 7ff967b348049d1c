"""Every file that cannot read `facedown_service.__version__` repeats it."""

import re

import pytest

from facedown_service import __version__
from tests.support.tools import FACEDOWN, ROOT, run

NUMBER = r"(\d+\.\d+\.\d+)"
NPM_PACKAGE = rf'"name": "facedown-client",\s+"version": "{NUMBER}"'
PLACES = [
    ("CHANGELOG.md", r"(?s)\A.*?^## (.*?)$"),
    ("clients/typescript/README.md", rf"facedown-client-{NUMBER}"),
    ("clients/typescript/package.json", NPM_PACKAGE),
    ("clients/typescript/package-lock.json", NPM_PACKAGE),
    ("clients/web/package-lock.json", NPM_PACKAGE),
    ("deploy/Dockerfile", rf"facedown:{NUMBER}"),
    ("deploy/helm/facedown/Chart.yaml", rf"^version: {NUMBER}"),
    ("deploy/helm/facedown/Chart.yaml", rf"^appVersion: {NUMBER}"),
    ("docs/operate.md", rf"facedown:{NUMBER}"),
    ("proto/gen/python/facedown/openapi.json", rf'"version": "{NUMBER}"'),
]


@pytest.mark.parametrize(("file", "pattern"), PLACES, ids=[file for file, _ in PLACES])
def test_a_file_names_this_version(file, pattern):
    assert set(re.findall(pattern, (ROOT / file).read_text("utf-8"), re.MULTILINE)) == {__version__}


def test_the_command_says_its_version():
    assert run(FACEDOWN, "--version") == f"facedown, version {__version__}\n"
