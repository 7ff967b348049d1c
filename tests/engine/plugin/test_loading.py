"""Finding games, and the one line that says why one cannot be served."""

import sys

import pytest

from facedown_engine import GAMES
from facedown_engine.plugin.loading import CannotLoad, catalog_with
from tests.support.plugins import write_game

HEAD = "from dataclasses import dataclass\nfrom facedown_engine.plugin import game\n"
GAME = '@game("sample", players=range(2, 4))\n'


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])


def test_several_versions_are_kept_and_the_newest_is_offered(tmp_path):
    write_game(tmp_path, "pass", version=2)
    write_game(tmp_path, "pass", file="random.py")
    games = catalog_with(["sample.py", "random.py", str(tmp_path / "sample.py")])
    assert list(games) == [*GAMES, "sample"]
    assert (games["sample"].rules_version, games.find("sample", 1).rules_version) == (2, 1)


def test_a_module_is_found_and_a_file_imports_its_neighbors(tmp_path):
    write_game(tmp_path, "pass", file="a_module_of_games.py")
    (tmp_path / "inner").mkdir()
    (tmp_path / "inner/a_neighbor.py").write_text("VERSION = 7")
    write_game(tmp_path / "inner", "pass", version="__import__('a_neighbor').VERSION")
    games = catalog_with(["a_module_of_games", "inner/sample.py"])
    assert games.find("sample", 1) and games.find("sample", 7)


@pytest.mark.parametrize(
    ("source", "complaint"),
    [
        ("def (", "bad.py:3: SyntaxError"),
        ("import nothing_of_the_kind", "bad.py:3: ModuleNotFoundError"),
        ("raise SystemExit('two\\nlines')", "bad.py:3: SystemExit: two lines"),
        ("", "it has no function with @game"),
        (GAME + "def play(table): ...", "bad.py:3: A game must be an `async def`"),
        (GAME + "async def play(table, options): ...", "annotated with a dataclass"),
        (GAME.replace("sample", "My Game") + "async def play(table): ...", "A game's id must be"),
        (GAME.replace("range(2, 4)", "4") + "async def play(table): ...", "players must be a range"),
        (GAME.replace("sample", "white_rose") + "async def play(table): ...", "taken by a built-in game"),
        (f"{GAME}async def a(table): ...\n{GAME}async def b(table): ...", "sample is taken, at version 1"),
        (f"@dataclass\nclass O:\n  a: int\n{GAME}async def play(table, o: O): ...", "a needs a default"),
        (f"@dataclass\nclass O:\n  a: float = 1\n{GAME}async def play(table, o: O): ...", "a must be a bool"),
    ],
)
def test_a_game_that_cannot_be_served_says_why_in_one_line(source, complaint, tmp_path):
    (tmp_path / "bad.py").write_text(HEAD + source)
    with pytest.raises(CannotLoad, match=f"^Cannot load bad.py: .*{complaint}[^\n]*$"):
        catalog_with(["bad.py"])


@pytest.mark.parametrize(
    ("catalogue", "complaint"), [("[events", "cannot be read as TOML"), ("a = 1", "only strings")]
)
def test_a_bad_catalogue_stops_the_loading(catalogue, complaint, tmp_path):
    write_game(tmp_path, "pass")
    (tmp_path / "sample.zh-Hans.toml").write_text(catalogue)
    with pytest.raises(CannotLoad, match=f"sample.zh-Hans.toml .*{complaint}"):
        catalog_with(["sample.py"])


@pytest.mark.parametrize(
    ("source", "complaint"), [("gone.py", "no such file"), ("gone", "No module named 'gone'")]
)
def test_a_game_that_is_not_there(source, complaint):
    with pytest.raises(CannotLoad, match=complaint):
        catalog_with([source])
