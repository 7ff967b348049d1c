"""Lobbies, rematches and quick matches that meet a newer version of their game."""

from dataclasses import replace

import pytest

from facedown_engine import GAMES, Catalog, InvalidSetup
from tests.support.in_process import in_process
from tests.support.people import play_out, refused

OLD = GAMES["criminal_dance"]
SHORT = {"criminal_dance": {"target_score": 1}}


def without_target_score(options):
    if options.target_score:
        raise InvalidSetup("target_score", "is no option")


NEWER = {
    "alike": replace(OLD, rules_version=2),
    "other options": replace(OLD, rules_version=2, check_options=without_target_score),
    "more players": replace(OLD, rules_version=2, player_counts=range(4, 9)),
}


@pytest.fixture
def serving(tmp_path, clock):
    return lambda *games: in_process(clock=clock, data_file=tmp_path / "tables.db", games=Catalog(games))


async def version_played(people):
    await people[0].call("StartGame")
    await play_out(people)
    return (await people[0].call("GetReplay")).replay.rules_version


@pytest.mark.parametrize("change", NEWER)
async def test_all_start_beside_a_newer_version_and_a_rematch_takes_it_if_it_can(serving, clock, change):
    async with serving(OLD) as api:
        lobby, waiting = await api.lobby(**SHORT), await api.quick_match("Ada", **SHORT)
    async with serving(OLD, NEWER[change]) as api:
        people = [person.via(api) for person in lobby]
        assert await version_played(people) == 1
        rematch_id = (await people[0].call("Rematch")).view.table.id
        version = await version_played([person.at(rematch_id) for person in people])
        assert version == (2 if change == "alike" else 1)
        await clock.advance(32)
        assert (await waiting.via(api).table()).seed_hash


async def test_a_lobby_whose_version_is_gone_starts_once_its_options_suit_the_newest(serving):
    async with serving(OLD) as api:
        host, *_ = await api.lobby(**SHORT)
    async with serving(NEWER["other options"]) as api:
        with refused("GAME_UNAVAILABLE", "target_score"):
            await host.via(api).call("StartGame")
        await host.via(api).set(criminal_dance={})
        assert (await host.via(api).call("StartGame")).view.table.seed_hash


@pytest.mark.parametrize("change", ["other options", "more players"])
async def test_a_quick_match_that_cannot_start_is_logged(serving, clock, caplog, change):
    async with serving(OLD) as api:
        await api.quick_match("Ada", **SHORT)
    async with serving(NEWER[change]):
        await clock.advance(32)
    assert "A lobby of criminal_dance cannot start." in caplog.text
