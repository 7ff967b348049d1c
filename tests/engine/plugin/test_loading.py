"""Finding games, and the one line that says why one cannot be served."""

import sys

import pytest

from facedown_engine import GAMES
from facedown_engine.plugin.loading import CannotLoad, catalog_with, load, module_of, source_of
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
    ("catalogue", "complaint"),
    [
        ("[events", "cannot be read as TOML"),
        ("a = 1", "only strings"),
        ("[words]\nsix = 6", "words.six in quotes"),
        ("a = {one = 1, other = 'b'}", "a.one in quotes"),
    ],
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


@pytest.mark.parametrize(
    "statement",
    [
        "from cards import N",
        "from .cards import N",
        "import cards; N = cards.N",
        "from . import cards; N = cards.N",
        "import parts.deck; N = parts.deck.N",
    ],
)
def test_each_folder_has_its_own_neighbors(statement, tmp_path):
    (tmp_path / "cards.py").write_text("N = 99")
    sys.path.insert(0, str(tmp_path))
    for version, name in enumerate("ab", 1):
        (tmp_path / name / "parts").mkdir(parents=True)
        (tmp_path / name / "parts/deck.py").write_text(f"N = {version}")
        (tmp_path / name / "cards.py").write_text("from parts.deck import N")
        after = f"{statement}\ndef later():\n    {statement}\n    return N"
        write_game(tmp_path / name, "pass", version=version, file="rules.py", after=after)
    modules = [module_of(f"{name}/rules.py") for name in "ab"]
    assert [(module.N, module.later()) for module in modules] == [(1, 1), (2, 2)]
    assert source_of(modules[1].sample) == str(tmp_path / "b/rules.py")
    assert modules[0].__spec__.loader is modules[0].__loader__ is not None


def test_a_neighbor_hides_no_library(tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere/a_library_on_the_path.py").touch()
    sys.path.append(str(tmp_path / "elsewhere"))
    for library in ("random", "msgspec", "a_library_on_the_path"):
        (tmp_path / f"{library}.py").write_text("raise SystemExit")
    assert load(str(write_game(tmp_path, "pass", after="import msgspec, a_library_on_the_path")))


@pytest.mark.parametrize(
    ("file", "encoding", "source", "complaint"),
    [
        ("hunch.py", "utf-16", "hunch.py", "hunch.py is saved as UTF-16"),
        ("hunch.py", "utf-16-le", "hunch.py", "hunch.py is saved as UTF-16"),
        ("hunch.py.txt", "utf-8", "hunch.py", "there is hunch.py.txt. Rename it to hunch.py"),
        ("hunch.py.txt", "utf-8", "hunch.py.txt", "must end in .py. Rename it to hunch.py"),
        ("a_folder/hunch.py", "utf-8", "a_folder", "it is a folder.* such as hunch.py"),
        ("a_folder/hunch.py", "utf-8", "./a_folder/", "it is a folder.* such as hunch.py"),
        ("sample.de.toml", "utf-16", "sample.py", "sample.de.toml is saved as UTF-16"),
        ("sample.de.toml", "cp1252", "sample.py", "sample.de.toml is not saved as UTF-8"),
        ("sample.de.toml.txt", "utf-8", "sample.py", "Rename it to sample.de.toml"),
        ("sample.german.toml", "utf-8", "sample.py", "'german' is no language tag"),
        ("sample.eng.toml", "utf-8", "sample.py", "are both for en"),
    ],
)
def test_a_file_that_was_saved_or_named_wrongly_is_told_so(file, encoding, source, complaint, tmp_path):
    write_game(tmp_path, "pass")
    (tmp_path / "sample.en.toml").touch()
    (tmp_path / file).parent.mkdir(exist_ok=True)
    (tmp_path / file).write_text("# @game für zwei", encoding)
    with pytest.raises(CannotLoad, match=complaint):
        catalog_with([source])
