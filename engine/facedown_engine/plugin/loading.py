"""Finds plug-in games in files, in modules and among the installed packages."""

import os
import sys
import sysconfig
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType

import facedown_engine
from facedown_engine.catalog import Catalog
from facedown_engine.errors import EngineError
from facedown_engine.plugin.adapter import PluginGame
from facedown_engine.plugin.importing import PACKAGE, run_file
from facedown_engine.plugin.values import Misuse
from facedown_engine.randomness import Rng
from facedown_engine.registry import GAMES

ENTRY_POINT = "facedown.games"

_NOT_THE_AUTHORS = (str(Path(facedown_engine.__file__).parent), "<")
_STANDARD_LIBRARY = sysconfig.get_path("stdlib")


class CannotLoad(EngineError):
    """The text is one plain line."""


def catalog_with(sources: Iterable[str]) -> Catalog:
    """The built-in games, the installed ones, and those in these files or modules."""
    found = [*_installed(), *((source, game) for source in sources for game in load(source))]
    taken: dict[tuple[str, int], tuple[str, PluginGame]] = {}
    for source, game in found:
        if game.id in GAMES:
            raise CannotLoad(f"Cannot load {source}: the id {game.id} is taken by a built-in game.")
        first_source, first = taken.setdefault((game.id, game.rules_version), (source, game))
        if first is not game:
            raise CannotLoad(
                f"Cannot load {source}: the id {game.id} is taken, at version {game.rules_version}, "
                f"by {first_source}."
            )
    return Catalog([*GAMES.values(), *(game for _, game in taken.values())])


def load(source: str) -> list[PluginGame]:
    """The games in a file or a module."""
    module = module_of(source)
    with _loading(source):
        return _games_in(module)


def module_of(source: str) -> ModuleType:
    """Of a file, or by the name of one that is installed or in the current folder."""
    with _loading(source):
        if source.endswith(".py") or not all(part.isidentifier() for part in source.split(".")):
            return _run_file(Path(source).expanduser().absolute())
        if "." in source and Path(source).is_file():
            raise Misuse(f"a game's file must end in .py. Rename it to {source.partition('.')[0]}.py.")
        _search_also(Path.cwd())
        return import_module(source)


def source_of(game: PluginGame) -> str:
    """What another process can `load` it from."""
    function = game.rules.function
    spec = function.__globals__.get("__spec__")
    in_a_package = spec and spec.parent and not PACKAGE.match(spec.name)
    return function.__module__ if in_a_package else function.__code__.co_filename


def authors_line(error: BaseException) -> str | None:
    """The `file:line` at which a game's own code raised, or called what did."""
    if isinstance(error, SyntaxError) and error.filename:
        return place(error.filename, error.lineno or 1)
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if is_authors(frame.filename)]
    # An installed package is a library that the game called, unless the game itself is installed.
    frames = [frame for frame in frames if "site-packages" not in frame.filename] or frames
    return place(frames[-1].filename, frames[-1].lineno or 1) if frames else None


def is_authors(file: str) -> bool:
    standard = file.startswith(_STANDARD_LIBRARY) and "site-packages" not in file
    return not (standard or file.startswith(_NOT_THE_AUTHORS))


def place(file: str | Path, line: int) -> str:
    return f"{str(file).removeprefix(f'{Path.cwd()}{os.sep}')}:{line}"


def describe(error: BaseException) -> str:
    if isinstance(error, AttributeError) and isinstance(error.obj, Rng):
        return (
            f"An rng has no {error.name}. It has below(n), choice(items), sample(items, count) "
            "and shuffled(items), which returns a new list."
        )
    return str(error) if isinstance(error, Misuse) else PACKAGE.sub("", f"{type(error).__name__}: {error}")


def _installed() -> Iterator[tuple[str, PluginGame]]:
    for entry in sorted(entry_points(group=ENTRY_POINT), key=lambda entry: entry.name):
        source = f"the installed game {entry.value}"
        with _loading(source):
            loaded = entry.load()
            games = [loaded] if isinstance(loaded, PluginGame) else _games_in(loaded)
        yield from ((source, game) for game in games)


@contextmanager
def _loading(source: str) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        line = authors_line(error)
        problem = " ".join(describe(error).split())
        raise CannotLoad(f"Cannot load {source}: {f'{line}: ' if line else ''}{problem}") from error


def _run_file(path: Path) -> ModuleType:
    if path.is_dir():
        raise _is_a_folder(path)
    if not path.is_file():
        if (saved := path.with_name(f"{path.name}.txt")).is_file():
            raise Misuse(f"there is no such file, but there is {saved.name}. Rename it to {path.name}.")
        raise Misuse("there is no such file.")
    return run_file(path)


def _is_a_folder(folder: Path) -> Misuse:
    games = [file.name for file in sorted(folder.glob("*.py")) if b"@game" in file.read_bytes()]
    return Misuse(f"it is a folder. Name the game's file in it{f', such as {games[0]}' if games else ''}.")


def _search_also(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.append(str(folder))


def _games_in(module: object) -> list[PluginGame]:
    games = [*dict.fromkeys(value for value in vars(module).values() if isinstance(value, PluginGame))]
    if not games:
        for folder in getattr(module, "__path__", ()):
            raise _is_a_folder(Path(folder))
        raise Misuse("it has no function with @game.")
    return games
