from uuid import uuid1, uuid4

from facedown.v1 import table_pb2
from facedown_engine import GAMES
from tests.support.people import HANDS, NAMES, kinds, refused, rig

STANDARD = {"criminal_dance": {}}


def full_width(text):
    return "".join(chr(ord(letter) + 0xFEE0) for letter in text)


async def test_games_are_listed_with_text_only_on_request(api):
    plain = (await api.call("ListGames")).games
    worded = (await api.call("ListGames", language="zh-TW")).games
    assert [game.id for game in plain] == list(GAMES)
    assert (plain[0].min_players, plain[0].max_players, plain[0].name) == (3, 8, "")
    assert worded[0].name == "犯人在跳舞"


async def test_the_creator_is_the_host_in_seat_one(api):
    view = await (await api.create(hints=True)).view()
    assert (view.table.version, view.table.status) == (1, table_pb2.TABLE_STATUS_LOBBY)
    assert view.table.settings == table_pb2.Settings(hints=True, **STANDARD)
    assert list(view.table.players) == [
        table_pb2.Player(id=view.you.player_id, seat=1, name="Ada", host=True)
    ]
    assert view.you.host and view.WhichOneof("game") is None


async def test_a_host_without_a_seat_sees_what_a_spectator_does(api):
    host = await api.create(name="")
    for name in NAMES[:3]:
        await api.join(host, name)
    await host.call("StartGame")
    spectator = await api.spectate(host)
    hosts, spectators = await host.view(), await spectator.view()
    assert hosts.you == table_pb2.Viewer(host=True, join_code=host.join_code)
    assert spectators.you == table_pb2.Viewer()
    assert hosts.criminal_dance == spectators.criminal_dance
    assert not hosts.criminal_dance.HasField("secrets")
    assert await host.events() == await spectator.events()


async def test_bad_settings_are_refused_by_name(api):
    two_culprits = [HANDS[0], HANDS[2], HANDS[2]]
    for settings, field in [
        ({}, "settings"),
        (STANDARD | {"decision_timeout": {}}, "settings.decision_timeout"),
        (STANDARD | {"decision_timeout": {"seconds": 7 * 86400, "nanos": 1000}}, "settings.decision_timeout"),
        (STANDARD | {"bot_delay": {"seconds": -1}}, "settings.bot_delay"),
        (STANDARD | {"round_pause": {"seconds": 61}}, "settings.round_pause"),
        ({"criminal_dance": {"target_score": 51}}, "settings.criminal_dance.target_score"),
        ({"criminal_dance": {"specials": 9}}, "specials"),
        (STANDARD | {"rig": rig(two_culprits)}, "settings.rig.criminal_dance.rounds[0]"),
        (STANDARD | {"rig": {"white_rose": {}}}, "settings.rig.white_rose"),
        (STANDARD | {"rig": {"seed": "x" * 257}}, "settings.rig.seed"),
    ]:
        with refused("INVALID_FIELD", field):
            await api.call("CreateTable", settings=settings)


async def test_a_join_code_works_as_people_type_it(api):
    host = await api.create()
    code = host.join_code
    spellings = [
        code.lower(),
        f" {code[:3]}-{code[3:6]} {code[6:]}\n",
        full_width(code),
        f"{code[:4]}–{code[4:]}",
    ]
    for name, typed in zip(NAMES[1:], spellings, strict=False):
        joined = await api.call("JoinTable", join_code=typed, player_name=name)
        assert joined.view.table.id == host.table_id
    for wrong in (code[:-1], code[::-1] + "2", "☃"):
        with refused("TABLE_NOT_FOUND", "join_code"):
            await api.call("JoinTable", join_code=wrong, player_name="Jo")
    with refused("INVALID_FIELD", "join_code"):
        await api.call("JoinTable", player_name="Jo")


async def test_names_are_trimmed_normalised_and_unique(api):
    host = await api.create()
    for name in (
        "",
        "  ",
        "\u200b",
        "\u034f",
        "x" * 33,
        "a" + "\u0301\u0316" * 4000,
        "a\nb",
        "a\x1b[2J",
        "a\u202eb",
    ):
        with refused("INVALID_FIELD", "player_name"):
            await api.join(host, name)
    for name in ("ADA", full_width("Ada"), "A\u200bda", "Ada\ufe0f"):
        with refused("NAME_TAKEN"):
            await api.join(host, name)
    await api.join(host, " " + "e\u0301" * 32 + "\n")
    assert [player.name for player in (await host.table()).players] == ["Ada", "é" * 32]


async def test_no_seat_is_given_at_a_full_or_started_table(api):
    host, *_ = await api.lobby(8)
    with refused("TABLE_FULL"):
        await api.join(host, "Late")
    with refused("TABLE_FULL"):
        await host.call("AddBot")
    await host.call("StartGame")
    with refused("WRONG_STATUS"):
        await api.join(host, "Late")


async def test_a_spectator_changes_no_version_and_can_only_watch(api):
    host = await api.create()
    spectator = await api.spectate(host)
    assert (await spectator.table()).version == 1
    for rpc, fields in [
        ("Act", {"decision_id": "1", "choice_key": "x"}),
        ("Say", {"text": "hello"}),
        ("LeaveTable", {}),
        ("SetAutopilot", {"enabled": True}),
        ("GetHint", {}),
        ("Rematch", {}),
    ]:
        with refused("PLAYERS_ONLY"):
            await spectator.call(rpc, **fields)
    with refused("NO_SPECTATORS"):
        await api.spectate(await api.create(no_spectators=True))


async def test_some_calls_are_the_hosts_alone(api):
    host, guest, _ = await api.lobby()
    for rpc in ("AddBot", "StartGame", "DeleteTable", "ExpireDeadline"):
        with refused("HOST_ONLY"):
            await guest.call(rpc)
    with refused("HOST_ONLY"):
        await guest.call("LeaveTable", player_id=host.id)
    assert (await host.table()).version == 3


async def test_a_token_works_only_at_its_table(api):
    ada, other = await api.create(), await api.create()
    for token in ("", "nonsense", other.token):
        with refused("BAD_TOKEN"):
            await api.call("GetView", token, table_id=ada.table_id)
    for table_id in ("2" * 14, "{x}*", "x" * 1000):
        with refused("TABLE_NOT_FOUND"):
            await ada.at(table_id).view()


async def test_bots_get_a_level_and_a_free_name(api):
    host = await api.create(name="bot 1")
    await host.call("AddBot")
    table = (await host.call("AddBot", level="BOT_LEVEL_RANDOM", name="Dice")).view.table
    assert not table.players[0].HasField("bot")
    assert [(player.name, player.bot) for player in table.players[1:]] == [
        ("Bot 2", table_pb2.BOT_LEVEL_DEDUCTIVE),
        ("Dice", table_pb2.BOT_LEVEL_RANDOM),
    ]
    with refused("INVALID_FIELD", "level"):
        await host.call("AddBot", level=7)


async def test_starting_needs_the_right_number_of_players(api):
    for people in (await api.lobby(2), await api.lobby(4, rig=rig(HANDS[:3]))):
        with refused("WRONG_PLAYER_COUNT"):
            await people[0].call("StartGame")


async def test_starting_seats_people_as_asked_and_only_once(api):
    ada, bo, cy = await api.lobby()
    for order in ([ada.id, bo.id], [ada.id, bo.id, bo.id], [ada.id, bo.id, "nobody"]):
        with refused("INVALID_FIELD", "seat_order"):
            await ada.call("StartGame", seat_order=order)
    started = (await ada.call("StartGame", seat_order=[cy.id, ada.id, bo.id])).view
    assert [player.name for player in started.table.players] == ["Cy", "Ada", "Bo"]
    assert (started.you.seat, len(started.table.seed_hash), started.table.rigged) == (2, 64, False)
    assert (await ada.call("StartGame")).view == started


async def test_a_rig_is_admitted_but_not_shown(api):
    table = await (await api.rigged())[1].table()
    assert table.rigged and not table.settings.HasField("rig")


async def test_a_repeat_changes_nothing_and_gets_the_same_token(api):
    create = {"settings": STANDARD, "player_name": "Ada", "request_id": str(uuid4())}
    created = await api.call("CreateTable", **create)
    assert await api.call("CreateTable", **create) == created
    host = api.person(created)

    join = {"join_code": host.join_code, "player_name": "Bo", "request_id": str(uuid4())}
    joined = await api.call("JoinTable", **join)
    retyped = {
        "join_code": host.join_code.lower(),
        "request_id": join["request_id"].upper(),
        "language": "en",
    }
    assert (await api.call("JoinTable", **join | retyped)).token == joined.token

    shared_id = str(uuid4())
    for _ in range(2):
        await host.call("AddBot", request_id=shared_id)
        await host.call("Say", text="hello", request_id=shared_id)
        await api.person(joined).call("Say", text="hello", request_id=shared_id)
    assert kinds(await host.events()) == ["player_joined"] * 3 + ["said"] * 2


async def test_a_repeated_join_succeeds_after_the_code_changed_and_the_game_began(api):
    host, bo, *_ = await api.lobby()
    join = {"join_code": host.join_code, "player_name": "Di", "request_id": str(uuid4())}
    token = (await api.call("JoinTable", **join)).token
    await host.call("LeaveTable", player_id=bo.id)
    await host.call("StartGame")
    assert (await api.call("JoinTable", **join)).token == token


async def test_a_request_id_must_be_random_and_used_for_one_request(api):
    request_id = str(uuid4())
    await api.call("CreateTable", settings=STANDARD, player_name="Ada", request_id=request_id)
    with refused("REQUEST_ID_REUSED"):
        await api.call("CreateTable", settings=STANDARD, player_name="Bo", request_id=request_id)
    for guessable in ("1", str(uuid1(node=1)), "0" * 32):
        with refused("INVALID_FIELD", "request_id"):
            await api.call("CreateTable", settings=STANDARD, request_id=guessable)
