"""For the tests that generate files afresh and compare them with the committed ones."""

import shutil
from pathlib import Path

from google.api import annotations_pb2

from tests.support.tools import ROOT


def copy_protos(folder):
    """Copies proto/ into the folder, with the files of Google's that it imports."""
    copy = shutil.copytree(ROOT / "proto", folder / "proto", ignore=shutil.ignore_patterns("gen", "google"))
    for name in ("api/annotations.proto", "api/http.proto", "rpc/status.proto"):
        (copy / "google" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(Path(annotations_pb2.__file__).parents[1] / name, copy / "google" / name)
    return copy


def differing(one, other):
    """The names of the files that are not the same in both folders."""
    return sorted({name for name, _ in _contents(one).items() ^ _contents(other).items()})


def _contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
