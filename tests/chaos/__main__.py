"""`python -m tests.chaos`: docs/faults.md describes it."""

import asyncio
import gc
import sys
from pathlib import Path

import click

from tests.chaos.checker import check
from tests.chaos.history import History
from tests.chaos.run import record
from tests.chaos.summary import faults_that_hit, summary


@click.command(context_settings={"show_default": True})
@click.option("--seed", default=1, help="Picks the faults and the tables. Timing is never the same twice.")
@click.option("--commands", default=100_000, type=click.IntRange(1), help="At least so many acknowledged.")
@click.option("--faults", default=100, type=click.IntRange(0), help="Each must be seen to hit something.")
@click.option("--tables", default=30, type=click.IntRange(1), help="Played at a time.")
@click.option("--minutes", type=click.FloatRange(0.1), help="Then start no more tables or faults.")
@click.option("--cluster", is_flag=True, help="Use a Cluster, and reshard it, in place of Sentinel.")
@click.option("--wait", is_flag=True, help="Run with --redis-wait 1, and allow no loss at all.")
@click.option("--save", type=click.Path(dir_okay=False, path_type=Path), help="Keep the history here.")
@click.option(
    "--load",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Judge a saved history, and run nothing.",
)
def main(save, load, **plan):
    """Play many tables on three replicas through faults, and judge the history. Exit 1 if it is wrong."""
    gc.set_threshold(50_000, 20, 100)  # A full collection of a long history would look like a slow server.
    if plan["cluster"] and plan["wait"]:
        raise click.UsageError("--wait needs standbys, and the run's Cluster has none.")
    if load:
        history = History.load(load)
    else:
        history = asyncio.run(record(**plan, report=lambda line: click.echo(line, err=True)))
    if save:
        history.save(save)
    verdict = check(history)
    click.echo("\n".join(summary(history, verdict)))
    if not load and faults_that_hit(history).total() < plan["faults"]:
        sys.exit("The run ended with fewer faults than were asked for.")
    sys.exit(bool(verdict.violations))


main()
