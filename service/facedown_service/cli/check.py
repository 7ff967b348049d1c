"""`facedown check`."""

import sys
from typing import Any

import click

from facedown_engine import GAMES, Game
from facedown_engine.kit import CheckFailed, checks_for
from facedown_engine.kit.plugin.random_play import played
from facedown_engine.kit.plugin.stories import what_each_seat_saw
from facedown_engine.plugin import PluginGame
from facedown_engine.plugin.loading import CannotLoad, load


@click.command("check", short_help="Test a game, for leaks too.")
@click.argument("source", metavar="GAME")
@click.option(
    "--effort", type=click.IntRange(1, 1000), default=1, metavar="N", help="Play N times as many games."
)
def command(source: str, effort: int) -> None:
    """Play a game many times, and look for crashes, leaks and whatever a replay could not repeat.

    GAME is a plug-in's file or module, or a built-in game's id. Exits with 1 on a failure.
    """
    try:
        games: list[Game[Any]] = [GAMES[source]] if source in GAMES else [*load(source)]
    except CannotLoad as error:
        raise click.ClickException(str(error)) from None
    for game in games:
        click.echo(f"Checking {game.id}, version {game.rules_version}")
        for name, check in checks_for(game).items():
            click.echo(f"  {name:<15} ", nl=False)
            try:
                click.echo(f"ok: {check(game, effort)}")
            except CheckFailed as failure:
                click.echo("\n".join(["FAILED\n", str(failure), *getattr(failure, "__notes__", ())]))
                sys.exit(1)
        if isinstance(game, PluginGame):
            _show_a_game(game, effort)


def _show_a_game(game: PluginGame, effort: int) -> None:
    smallest = [t for t in played(game, effort) if t.setup.players == game.player_counts[0]]
    click.echo("\n".join(["", *what_each_seat_saw(min(smallest, key=lambda trial: len(trial.steps)))]))
    click.echo(
        f"\n{game.id} passes. The kit cannot know that an announcement was a mistake: "
        "read above what everyone was told."
    )
