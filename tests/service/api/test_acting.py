import pytest

from facedown.criminaldance.v1 import criminal_dance_pb2 as dance
from facedown_engine import GAMES
from tests.support.people import kinds, play_out, refused


def play(card, target=0):
    return {"criminal_dance": {"play": {"card": card, "target": target}}}


@pytest.mark.parametrize("game", GAMES)
async def test_a_game_is_played_from_the_choices_alone(api, game):
    people = await api.game(GAMES[game].player_counts[0], game=game, rig={"seed": "short"})
    table = await play_out(people)
    last = (await people[0].events())[-1]
    assert table.winners and last.game_ended.winners == table.winners
    assert not table.waiting_on


async def test_only_the_seat_waited_on_has_a_decision(api):
    ada, bo, _ = await api.rigged()
    view = await bo.view()
    assert list(view.table.waiting_on) == [2]
    assert [choice.key for choice in view.you.decision.choices][:2] == ["play:alibi", "play:witness:1"]
    assert not (await ada.view()).you.HasField("decision")


async def test_an_action_is_one_version_and_its_secrets_reach_one_seat(api):
    ada, bo, _ = await api.rigged()
    reply = await bo.call("Act", decision_id=(await bo.decision()).id, action=play("CARD_WITNESS", 3))
    assert [(event.version, event.index, event.private_to) for event in reply.events] == [
        (5, 0, []),
        (5, 1, [2]),
    ]
    assert dance.CARD_CULPRIT in reply.events[1].criminal_dance.hand_seen.cards
    assert reply.view.you.learned[-1] == reply.events[1]
    assert kinds(reply.view.you.learned) == ["dealt", "hand_seen"]
    assert "hand_seen" not in kinds(await ada.events())


async def test_indexes_count_only_what_the_viewer_sees(api):
    for person in await api.rigged():
        deal = [event for event in await person.events() if event.version == 4]
        assert kinds(deal) == ["game_started", "round_started", "dealt", "played"]
        assert [event.index for event in deal] == [0, 1, 2, 3]
        assert list((await person.view()).you.learned) == [deal[2]]


async def test_what_was_learned_is_forgotten_with_the_round(api):
    ada, *_ = await api.game(rig={"seed": "short"})
    while (view := await ada.view()).criminal_dance.board.round == 1:
        await ada.call("ExpireDeadline")
    assert [(event.version, *kinds([event])) for event in view.you.learned] == [(view.table.version, "dealt")]


async def test_a_language_fills_the_text(api):
    _, bo, _ = await api.rigged()
    plain, worded = await bo.view(), await bo.view(language="en-GB")
    assert not (
        plain.public_text or plain.private_text or plain.you.decision.prompt or plain.you.learned[0].text
    )
    assert worded.public_text and worded.private_text and worded.you.decision.prompt
    assert worded.you.learned[0].text and all(choice.label for choice in worded.you.decision.choices)
    assert all(event.text for event in (await bo.act("play:witness:3", language="en")).events)
    assert not any(event.text for event in await bo.events())


async def test_a_repeat_is_a_duplicate_whatever_has_happened_since(api):
    people = await api.rigged(criminal_dance={"target_score": 1})
    ada, bo, _ = people
    decision_id = (await bo.decision()).id
    await ada.call("Say", text="Go on")
    first = await bo.call("Act", decision_id=decision_id, choice_key="play:witness:3")
    table = await play_out(people)
    again = await bo.call("Act", decision_id=decision_id, action=play("CARD_WITNESS", 3), expected_version=1)
    assert (first.duplicate, again.duplicate) == (False, True)
    assert again.events == first.events
    assert again.view.table == table


async def test_refusals_come_in_the_order_of_the_contract(api):
    people = await api.rigged(criminal_dance={"target_score": 1})
    ada, bo, _ = people
    asked = {"decision_id": (await bo.decision()).id, "choice_key": "play:culprit"}
    with refused("VERSION_CONFLICT"):
        await bo.call("Act", **asked, expected_version=0)
    with refused("NOT_YOUR_TURN"):
        await ada.call("Act", **asked)
    with refused("ILLEGAL_ACTION", "Culprit"):
        await bo.call("Act", **asked, expected_version=4)
    await bo.act("play:alibi")
    with refused("DECISION_CLOSED"):
        await bo.call("Act", **asked)
    await play_out(people)
    with refused("VERSION_CONFLICT"):
        await bo.call("Act", **asked, expected_version=4)
    with refused("WRONG_STATUS"):
        await bo.call("Act", **asked)


async def test_a_bad_answer_says_why_and_changes_nothing(api):
    _, bo, _ = await api.rigged()
    before = await bo.view()
    decision_id = before.you.decision.id
    for fields, reason, naming in [
        ({}, "INVALID_FIELD", "choice_key"),
        ({"action": {}}, "INVALID_FIELD", "action"),
        ({"action": {"criminal_dance": {}}}, "INVALID_FIELD", "action.criminal_dance"),
        ({"action": play(99)}, "INVALID_FIELD", "card"),
        ({"action": play("CARD_WITNESS", 9)}, "ILLEGAL_ACTION", ""),
        ({"action": play("CARD_WITNESS", -1)}, "ILLEGAL_ACTION", ""),
        ({"action": {"white_rose": {"pass_coin": 1}}}, "ILLEGAL_ACTION", "another game"),
        ({"choice_key": "dance"}, "ILLEGAL_ACTION", "play:alibi"),
        ({"choice_key": "play:alibi", "decision_id": ""}, "INVALID_FIELD", "decision_id"),
        ({"choice_key": "play:alibi", "decision_id": "soon"}, "NOT_YOUR_TURN", ""),
        ({"choice_key": "play:alibi", "decision_id": "4-00000000-2"}, "NOT_YOUR_TURN", ""),
        ({"choice_key": "play:alibi", "decision_id": "999999999-0-2"}, "NOT_YOUR_TURN", ""),
    ]:
        with refused(reason, naming):
            await bo.call("Act", **{"decision_id": decision_id} | fields)
    assert await bo.view() == before


async def test_others_picks_leave_a_decision_and_its_deadline_alone(api):
    ada, bo, cy = await api.rigged(decision_timeout={"seconds": 600})
    opened = (await bo.act("play:exchange")).view
    await ada.act()
    await cy.call("Say", text="Hm")
    later = await bo.view()
    assert list(later.table.waiting_on) == [2, 3]
    assert (later.you.decision, later.table.deadline) == (opened.you.decision, opened.table.deadline)


async def test_events_are_paged_by_whole_versions(api):
    ada, bo, _ = await api.rigged()
    await bo.act("play:alibi")
    page = await ada.call("ListEvents", after_version=2, page_size=2)
    assert [event.version for event in page.events] == [3, 4, 4, 4, 4]
    last = await ada.call("ListEvents", after_version=page.next_after_version, page_size=1)
    assert (kinds(last.events), last.next_after_version) == (["played"], 0)
    assert not (await ada.call("ListEvents", after_version=2**31 - 1)).events
    for field in ("after_version", "page_size"):
        with refused("INVALID_FIELD", field):
            await ada.call("ListEvents", **{field: -1})


async def test_a_hint_is_a_choice_and_beliefs_and_changes_nothing(api):
    ada, bo, cy = await api.rigged(hints=True)
    view = await bo.view(language="en")
    hint = (await bo.call("GetHint", language="en")).hint
    assert hint.suggestion in view.you.decision.choices
    assert hint.criminal_dance.culprit[1] == 0
    assert not (await ada.call("GetHint")).hint.HasField("suggestion")
    assert list((await cy.call("GetHint")).hint.criminal_dance.culprit) == [0, 0, 1]
    assert await bo.view(language="en") == view
    with refused("HINTS_OFF"):
        await (await api.game())[0].call("GetHint")
    with refused("WRONG_STATUS"):
        await (await api.create(hints=True)).call("GetHint")


async def test_chat_is_plain_text_for_the_whole_table(api):
    ada, bo = await api.lobby(2)
    text = "<b>{player}</b>\n\ndata: 🙂"
    await bo.call("Say", text=text)
    event = (await ada.events(language="en"))[-1]
    assert (event.said.player_id, event.said.name, event.said.text) == (bo.id, "Bo", text)
    assert "<b>{player}</b>" in event.text
    await bo.call("Say", text="🙂" * 500)
    for bad in ("", " \n", "x" * 501, "\x1b[2J"):
        with refused("INVALID_FIELD", "text"):
            await bo.call("Say", text=bad)
