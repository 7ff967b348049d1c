"""What the release stored still opens. Other tests load the samples; here they are held to their bytes."""

import sys

import pytest

from facedown_engine.plugin.loading import catalog_with
from facedown_engine.replay import check_replay
from tests.compatibility.release import EXAMPLES, example, importing_from
from tests.support.people import connected, outcomes, play_out
from tests.support.servers import serve
from tests.support.tools import ROOT

GAMES = {"criminal_dance": {"target_score": 1}, "white_rose": {}} | {name: {} for name in EXAMPLES}


@pytest.mark.parametrize("pattern", ["format-*.json", "sample_game.py", "saved_replays/*"])
def test_the_released_samples_are_untouched(release, pattern):
    def samples(tree):
        return {path.name: path.read_bytes() for path in (tree / "tests").rglob(pattern)}

    before, now = samples(release), samples(ROOT)
    assert before
    assert [name for name in before if now.get(name) != before[name]] == []


@pytest.fixture
def examples(release, monkeypatch):
    """The flags that serve the release's example games, and the same as a catalog."""
    monkeypatch.setattr(sys, "path", [*sys.path])
    files = [str(example(release, name)) for name in EXAMPLES]
    return [f"--game={file}" for file in files], catalog_with(files)


async def under_way(api, game):
    """Werewolf is then in a secret question, which one seat has answered."""
    settings = {"game": "plugin", "game_id": game} if game in EXAMPLES else {"game": game, game: GAMES[game]}
    people = await api.game(5, **settings)
    await people[0].call("Say", text="Hello")
    await (await next_to_act(people)).act()
    return people


async def next_to_act(people):
    return await anext(person for person in people if (await person.decision()).id)


async def known_to(people):
    """Each one's open decision and events. A whole view may gain fields."""
    return [((await person.view()).you.decision.id, await person.events()) for person in people]


async def assert_plays_to_the_end(people, games):
    table = await play_out(people)
    replay = (await people[0].call("GetReplay")).replay
    assert check_replay(replay, None, games).winners == tuple(table.winners)


@pytest.mark.toolchain
async def test_a_data_file_of_the_release_opens(release, examples, tmp_path):
    game_flags, games = examples
    flags = "--data", tmp_path / "tables.db", *game_flags
    with serve(*flags, env=importing_from(release)) as old:
        async with connected(old) as api:
            tables = [await under_way(api, game) for game in GAMES]
            known = [await known_to(people) for people in tables]
            lobby = await api.lobby()

    with serve(*flags) as new:
        async with connected(new) as api:
            for people, before in zip(tables, known, strict=True):
                people = [person.via(api) for person in people]
                assert await known_to(people) == before
                await assert_plays_to_the_end(people, games)
            await api.join(lobby[0], "Di")
            assert len((await lobby[0].via(api).call("StartGame")).view.table.players) == 4


@pytest.mark.toolchain
async def test_a_rolling_upgrade(release, examples, redis):
    def stored(table_id):
        return {key: redis.client.dump(key) for key in redis.client.scan_iter(f"*:{table_id}")}

    game_flags, games = examples
    flags = "--redis", redis.url, *game_flags
    with serve(*flags, env=importing_from(release)) as old, serve(*flags) as new:
        async with connected(old) as old_api, connected(new) as new_api:
            for game in GAMES:
                on_old = await under_way(old_api, game)
                on_new = [person.via(new_api) for person in on_old]
                assert await known_to(on_new) == await known_to(on_old)

                # This leaves the decision open, so the old replica's cached table would accept the Act.
                await on_new[0].call("Say", text="Upgraded")
                host, actor = on_old[0], await next_to_act(on_new)
                decision, written = await actor.decision(), stored(host.table_id)
                answer = {"decision_id": decision.id, "choice_key": decision.choices[0].key}
                answers = await outcomes(
                    actor.via(old_api).call("Act", **answer),
                    host.view(),
                    host.events(),
                    host.call("Say", text="Too late"),
                    host.call("DeleteTable"),
                    old_api.spectate(host),
                )

                assert answers == ["TRY_AGAIN"] * len(answers)
                assert written and stored(host.table_id) == written
                await assert_plays_to_the_end(on_new, games)
