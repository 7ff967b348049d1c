"""What the posts hold, and what they do not."""

import copy
import json
from uuid import uuid4

import pytest

from facedown_engine.plugin.loading import catalog_with
from tests.service.api.test_twin_tables import TWINS, without_ids_and_times
from tests.support.people import kinds, rig
from tests.support.tools import ROOT
from tests.support.webhooks import posting_to


async def caught_up(receiver, person):
    """The post that tells of the table's latest version."""
    table = await person.table()
    return await receiver.until(lambda post: post.id.startswith(f"{table.id}-{table.version}-"))


@pytest.mark.parametrize("store", ["sqlite", "redis"])
async def test_a_backend_hears_a_spectators_events_then_the_result_then_the_deletion(
    receiver, shared_redis, store
):
    where = {"redis_url": shared_redis.url, "redis_prefix": f"{uuid4()}:"} if store == "redis" else {}
    async with posting_to(receiver, **where) as api:
        await api.finished()
        ada, *_ = await api.finished(webhooks={"language": "zh-TW"})
        history, table = await (await api.spectate(ada)).events(language="zh-Hant"), await ada.table()
        await ada.call("DeleteTable")
        await receiver.until(lambda post: post.type == "table.deleted")

    *changed, finished, deleted = receiver.posts
    assert receiver.events == history
    assert {post.type for post in changed} == {"table.changed"}
    assert (finished.type, finished.webhook.timestamp) == ("table.finished", history[-1].time)
    assert finished.data.record == deleted.data.record
    assert (deleted.data.record.table, list(deleted.data.events)) == (table, [])
    assert len({post.id for post in receiver.posts}) == len(receiver.posts)
    assert not any(post.data.whispers for post in receiver.posts)
    assert deleted.headers["content-type"] == "application/json"
    assert json.loads(deleted.body)["data"]["events"] == []


async def test_results_only_sends_one_post(api, receiver):
    ada, *_ = await api.finished(webhooks={"results_only": True})
    await ada.call("Say", text="Good game")
    await ada.call("DeleteTable")
    await caught_up(receiver, await api.create(webhooks={}))
    await receiver.until(lambda post: post.type == "table.finished")

    (result,) = [post for post in receiver.posts if post.data.record.table.id == ada.table_id]
    assert result.data.events[-1].game_ended.winners == result.data.record.table.winners != []


@pytest.mark.parametrize(("game", "players"), [("criminal_dance", 3), ("white_rose", 5)])
async def test_whispers_are_each_persons_own_history_decision_and_text(api, receiver, game, players):
    webhooks = {"whispers": True, "language": "en"}
    people = await api.lobby(players - 1, game=game, webhooks=webhooks, bot_delay={"seconds": 60})
    await people[0].call("AddBot")
    await people[0].call("StartGame")
    post = await caught_up(receiver, people[0])

    assert [whisper.player_id for whisper in post.data.whispers] == [person.id for person in people]
    assert [whisper.user_id for whisper in post.data.whispers[:2]] == ["ada", ""]
    for person, whisper in zip(people, post.data.whispers, strict=True):
        history, view = await person.events(language="en"), await person.view(language="en")
        private = [e for e in history if e.private_to]
        assert list(whisper.events) == private != []
        assert (whisper.decision, whisper.private_text) == (view.you.decision, view.private_text)


async def test_only_those_with_news_get_a_whisper_and_each_decision_comes_once(api, receiver):
    ada, bo, cy = await api.rigged(webhooks={"whispers": True})
    await caught_up(receiver, ada)
    await ada.call("Say", text="Your turn, Bo")
    assert not (await caught_up(receiver, ada)).data.whispers

    await bo.act("play:witness:1")
    whispers = (await caught_up(receiver, ada)).data.whispers
    news = {w.player_id: (bool(w.events), w.HasField("decision")) for w in whispers}
    assert news == {bo.id: (True, False), cy.id: (False, True)}
    assert whispers[1].decision == await cy.decision()


async def test_a_plug_ins_secrets_are_whispered_at_each_deal_though_no_event_tells_them(receiver):
    games = catalog_with([str(ROOT / "examples/games/liars_dice/liars_dice.py")])
    async with posting_to(receiver, games=games) as api:
        webhooks = {"whispers": True, "language": "en"}
        people = await api.game(3, game="plugin", game_id="liars_dice", webhooks=webhooks)
        for _ in range(2):
            post = await caught_up(receiver, people[0])
            texts = [(await person.view(language="en")).private_text for person in people]
            assert [whisper.private_text for whisper in post.data.whispers] == texts and all(texts)
            assert sum(whisper.HasField("decision") for whisper in post.data.whispers) == 1
            for choice in (0, 0, -1):  # A face, a count, and a call of the bluff.
                await caught_up(receiver, people[0])
                person = people[(await people[0].table()).waiting_on[0] - 1]
                await person.act((await person.decision()).choices[choice].key)


def comparable(post, player_id):
    """With only that player's whisper. Its id gives the version that it was sent for."""
    webhook = without_ids_and_times(copy.copy(post.webhook))
    webhook.ClearField("timestamp")
    for field in ("create_time", "waiting_since"):
        webhook.data.record.ClearField(field)
    own = [whisper for whisper in webhook.data.whispers if whisper.player_id == player_id]
    webhook.data.ClearField("whispers")
    return post.id.split("-")[1], webhook, own


async def posts_of_a_twin(api, receiver, hands):
    """Each move waits for the last one's post, so any post that a secret held back or added would show."""
    webhooks = {"whispers": True, "language": "en"}
    ada, bo, cy, di = await api.lobby(4, rig=rig(hands), webhooks=webhooks)
    await caught_up(receiver, ada)
    receiver.posts.clear()
    await ada.call("StartGame")
    for person, key in [(bo, "play:bystander"), (cy, "play:accomplice"), (di, "play:accomplice")]:
        await caught_up(receiver, ada)
        await person.act(key)
    await caught_up(receiver, ada)
    await ada.act("play:detective:3")
    await caught_up(receiver, ada)
    return list(receiver.posts)


async def test_twin_tables_differ_only_in_the_whispers_of_the_seats_that_differ(api, receiver):
    twins = [await posts_of_a_twin(api, receiver, hands) for hands in TWINS]
    for player_id, alike in [("p1", True), ("p2", True), ("p3", False), ("p4", False)]:
        first, second = [[comparable(post, player_id) for post in posts] for posts in twins]
        assert len(first) == 5
        assert (first == second) == alike, player_id


async def test_a_card_that_is_laid_face_down_does_not_show(api, receiver):
    twins = []
    for key in ("play:believer", "play:ghost"):
        ada, bo, *_ = await api.game(
            5, game="white_rose", rig={"seed": "playthrough"}, webhooks={"language": "en", "whispers": True}
        )
        await bo.act("coin:1")
        await caught_up(receiver, ada)
        await ada.act(key)
        twins.append(await caught_up(receiver, ada))
    assert kinds(twins[0].data.events) == ["decided"]
    assert comparable(twins[0], "p2") == comparable(twins[1], "p2")
    assert comparable(twins[0], "p1") != comparable(twins[1], "p1")
