"""Requests as people really send them, over both ways of sending JSON."""

import gzip
import json
import re

import pytest

from facedown.v1.table_service_pb2 import ActRequest, CreateTableRequest, ListEventsRequest, WatchTableRequest
from facedown_service.base import limits
from facedown_service.base.errors import ApiError, Reason
from facedown_service.base.metrics import REGISTRY
from tests.support.transports import sse_events

JSON = {"content-type": "application/json"}
CREATE = ["/v1/tables", "/facedown.v1.TableService/CreateTable"]
PLAIN = '{"playerName": "小明", "settings": {"criminalDance": {"targetScore": 3}}}'
MEANT = CreateTableRequest(player_name="小明", settings={"criminal_dance": {"target_score": 3}})

SPELLINGS = {
    "snake case": '{"player_name": "小明", "settings": {"criminal_dance": {"target_score": 3}}}'.encode(),
    "escapes": json.dumps(json.loads(PLAIN)).encode(),
    "byte-order mark": PLAIN.encode("utf-8-sig"),
    "UTF-16": PLAIN.encode("utf-16"),
    "CRLF": (PLAIN.replace(" ", "\r\n") + "\r\n").encode(),
    "number as string": PLAIN.replace("3", '"3"').encode(),
    "number as float": PLAIN.replace("3", "3.0").encode(),
    "nulls": PLAIN.replace("}}}", '}, "whiteRose": null, "botDelay": null}, "language": null}').encode(),
    "zeros": PLAIN.replace(
        "3}", '3, "filler": "FILLER_UNSPECIFIED", "specials": 0}, "hints": false'
    ).encode(),
}


def options(text):
    return b'{"settings": {"criminalDance": {%s}}}' % text


MISTAKES = [
    (
        b'{"playerNmae": "Ann"}',
        '"playerNmae" is not a field of CreateTableRequest; the nearest is playerName',
    ),
    (options(b'"goal": null'), '"goal" is not a field of settings.criminalDance; its fields are targetScore'),
    (b'{"\\ud800\\u001b": 1}', r'"\ud800\x1b" is not a field'),
    (
        options(b'"filler": "LOTS"'),
        "settings.criminalDance.filler must be one of FILLER_UNSPECIFIED, FILLER_",
    ),
    (options(b'"filler": "LOTS"'), 'not "LOTS"'),
    (options(b'"filler": true'), "filler must be one of"),
    (options(b'"filler": 4294967296'), "filler must be one of"),
    *(
        (options(b'"targetScore": ' + value), "settings.criminalDance.targetScore must be a whole number")
        for value in (
            b"NaN",
            b"Infinity",
            b"1e999",
            b"1.5",
            b"true",
            b"2147483648",
            b'"three"',
            b'""',
            b"[3]",
        )
    ),
    (options(b'"targetScore": ' + b"9" * 5000), "too many digits"),
    (b'{"playerName": "\\ud83d"}', "playerName holds half a character"),
    (b'{"playerName": "\xed\xa0\xbd"}', "playerName holds half a character"),
    (b'{"playerName": "Zo\xeb"}', "is not UTF-8, from byte 18"),
    (b'{"playerName": 7}', "playerName must be a string"),
    (b'{"playerName": "a", "player_name": "b"}', "player_name is given twice"),
    (b'{"playerName": "a", "playerName": "b"}', "playerName is given twice"),
    (b'{"settings": {"hints": "yes"}}', "settings.hints must be true or false"),
    (b'{"settings": {"botDelay": 30}}', 'settings.botDelay must be seconds followed by "s"'),
    (b'{"settings": {"botDelay": "5m"}}', 'settings.botDelay must be seconds followed by "s"'),
    (b'{"settings": {"whiteRose": {}, "criminalDance": {}}}', "together with settings.whiteRose"),
    (b'{"settings": "criminal_dance"}', "settings must be an object"),
    (b'{"settings": {"rig": {"whiteRose": {"roles": "CARD_ROSE"}}}}', "roles must be a list"),
    (
        b'{"settings": {"rig": {"whiteRose": {"roles": [1, null]}}}}',
        "settings.rig.whiteRose.roles[1] must be",
    ),
    (b'{\n"playerName": "Ann"\n]', "at line 3, column 1"),
    (b"playerName=Ann", "is not JSON"),
    (b"{} {}", "is not JSON"),
    (b"[]", "must be a JSON object"),
    (b'{"settings": %s}' % (b"[" * limits.JSON_DEPTH + b"]" * limits.JSON_DEPTH), "nested more than 16 deep"),
    (b"[" * 60_000, "nested more than 16 deep"),
]


@pytest.mark.parametrize("url", CREATE)
async def test_every_spelling_means_the_same(scripted, url):
    for name, body in SPELLINGS.items():
        reply = await scripted.client.post(url, content=body, headers=JSON)
        assert (reply.status_code, scripted.requests[-1:]) == (200, [MEANT]), name


@pytest.mark.parametrize("url", CREATE)
async def test_a_mistake_is_named_and_counted(scripted, url):
    def counted():
        labels = {"method": "CreateTable", "code": "INVALID_ARGUMENT"}
        return REGISTRY.get_sample_value("facedown_calls_total", labels) or 0

    before = counted()
    for body, complaint in MISTAKES:
        reply = await scripted.client.post(url, content=body, headers=JSON)
        assert reply.status_code == 400, complaint
        assert complaint in reply.json().get("error", reply.json())["message"]
    assert scripted.requests == []
    assert counted() - before == len(MISTAKES)


@pytest.mark.parametrize("url", CREATE)
@pytest.mark.parametrize("body", [b"", b" \n", b"null", b"\xef\xbb\xbf"])
async def test_an_empty_body_is_an_empty_request(scripted, url, body):
    await scripted.client.post(url, content=body, headers=JSON)
    assert scripted.requests == [CreateTableRequest()]


@pytest.mark.parametrize(
    "content_type", ["application/x-www-form-urlencoded", "text/plain;charset=UTF-8", ""]
)
async def test_rest_takes_any_content_type(scripted, content_type):
    await scripted.client.post("/v1/tables", content=PLAIN, headers={"content-type": content_type})
    assert scripted.requests == [MEANT]


async def test_zeros_beside_the_chosen_member_of_a_oneof_are_ignored(scripted):
    action = {"criminalDance": {"give": "CARD_UNSPECIFIED", "play": {"card": "CARD_DOG"}, "discard": 0}}
    await scripted.client.post("/v1/tables/t:act", json={"tableId": "", "action": action, "choiceKey": ""})
    assert scripted.requests == [
        ActRequest(table_id="t", action={"criminal_dance": {"play": {"card": "CARD_DOG"}}})
    ]


@pytest.mark.parametrize(
    ("verb", "url", "meant"),
    [
        ("GET", "t/events?pageSize=5&after_version=2", ListEventsRequest(page_size=5, after_version=2)),
        ("GET", "t/events/?pageSize=&language=zh%2DHant", ListEventsRequest(language="zh-Hant")),
        ("GET", "t:watch?fromStart=True", WatchTableRequest(from_start=True)),
        ("GET", "t:watch?from_start=0&cursor=", WatchTableRequest()),
        ("POST", "t%3Aact?language=en&expectedVersion=0", ActRequest(language="en", expected_version=0)),
    ],
)
async def test_the_address_fills_fields(scripted, verb, url, meant):
    scripted.script.put_nowait(ApiError(Reason.BAD_TOKEN, ""))
    await scripted.client.request(verb, f"/v1/tables/{url}")
    meant.table_id = "t"
    assert scripted.requests == [meant]


@pytest.mark.parametrize(
    ("url", "complaint"),
    [
        ("t/events?pagesize=5", '"pagesize" is not a field.*the nearest is page'),
        ("t/events?pageSize=many", "pageSize must be a whole number"),
        ("t/events?pageSize=1&page_size=2", "page_size is given twice"),
        ("t/events?tableId=other", "table_id differs"),
        ("t:watch?fromStart=yes", "fromStart must be true or false"),
        ("t/view?access_token=secret", '"access_token" is not a field'),
    ],
)
async def test_a_mistake_in_the_query_is_named(scripted, url, complaint):
    reply = await scripted.client.get(f"/v1/tables/{url}")
    assert reply.status_code == 400 and re.match(complaint, reply.json()["error"]["message"])


async def in_chunks(body):
    for start in range(0, len(body), 1000):
        yield body[start : start + 1000]


@pytest.mark.parametrize(("url", "status"), [(CREATE[0], 413), (CREATE[1], 429)])
@pytest.mark.parametrize("wrap", [bytes, in_chunks, gzip.compress])
async def test_the_size_limit_is_exact_however_the_body_comes(scripted, url, status, wrap):
    headers = JSON | ({"content-encoding": "gzip"} if wrap is gzip.compress else {})
    for size, expected in [(limits.REQUEST_BYTES, 200), (limits.REQUEST_BYTES + 1, status)]:
        reply = await scripted.client.post(url, content=wrap(PLAIN.encode().ljust(size)), headers=headers)
        assert reply.status_code == expected
    assert str(limits.REQUEST_BYTES) in reply.text
    assert scripted.requests == [MEANT]


@pytest.mark.parametrize(
    ("encoding", "body"), [("gzip", b"{}"), ("gzip", gzip.compress(b"{}", mtime=0)[:-3]), ("br", b"{}")]
)
async def test_a_body_that_cannot_be_decompressed_is_refused(scripted, encoding, body):
    reply = await scripted.client.post("/v1/tables", content=body, headers={"content-encoding": encoding})
    assert reply.status_code == 400 and "Content-Encoding" in reply.text


async def test_a_game_by_echoing_choices_back(http, table):
    wide_code = "".join(chr(ord(letter) + 0xFEE0) for letter in "-".join(table.join_code.lower()))
    assert (await http.post("/v1/tables:join", json={"join_code": wide_code, "spectate": True})).is_success
    for _ in range(2):
        await http.post(f"{table.url}:addBot", json={"level": "BOT_LEVEL_RANDOM"}, headers=table.auth)
    await http.post(f"{table.url}:start", headers=table.auth)
    async with http.stream("GET", f"{table.url}:watch", headers=table.auth) as watch:
        async for event in sse_events(watch):
            if not (view := json.loads(event["data"]).get("view")):
                continue
            if view["table"]["winners"]:
                break
            if decision := view["you"].get("decision"):
                answer = {"decisionId": decision["id"], "action": decision["choices"][0]["action"]}
                (await http.post(f"{table.url}:act", json=answer, headers=table.auth)).raise_for_status()
    assert view["table"]["status"] == "TABLE_STATUS_FINISHED"
