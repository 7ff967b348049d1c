"""Getting the issuer's keys, at the start and as they change."""

import asyncio
import json
import ssl
from dataclasses import replace

import pytest

from facedown.v1.table_service_pb2 import WatchTableRequest
from facedown_service.api.auth import Credentials
from facedown_service.api.methods import METHODS
from facedown_service.base import limits
from facedown_service.base.config import SignIn
from facedown_service.server import CannotStart
from tests.support.in_process import Recorder, in_process, without_transport
from tests.support.issuer import AUDIENCE, Key, issuing
from tests.support.people import outcomes, refused
from tests.support.ports import reserved_ports
from tests.support.tls import Certificate
from tests.support.waiting import eventually

WATCH = next(method for method in METHODS if method.streams)


async def is_taken(api, token):
    (outcome,) = await outcomes(api.call("ListTables", token))
    return not isinstance(outcome, str)


def made_up(issuer, count):
    return [issuer.token("ada", key=Key(f"made-up-{n}")) for n in range(count)]


async def test_a_new_key_works_at_once_and_a_withdrawn_one_stops(api, issuer, clock):
    old = issuer.token("ada")
    clock.jump(limits.KEY_FETCH_PAUSE_SECONDS)
    issuer.publish(issuer.key, Key("second"))
    new = issuer.token("ada")
    assert [await is_taken(api, token) for token in (old, new, old)] == [True] * 3

    issuer.publish(issuer.key)
    assert await is_taken(api, old) and issuer.fetches == 2
    clock.jump(limits.KEYS_FRESH_SECONDS)

    async def is_refused():
        return await outcomes(api.call("ListTables", old)) == ["BAD_TOKEN"]

    await eventually(is_refused)
    assert await is_taken(api, new) and issuer.fetches == 3


async def test_a_flood_of_unknown_ids_causes_one_fetch_in_each_pause(api, issuer, clock):
    for fetches in (1, 2, 3):
        for _ in range(2):
            calls = (api.call("ListGames", token) for token in made_up(issuer, limits.CALLS_AWAITING_KEYS))
            assert set(await outcomes(*calls)) == {"BAD_TOKEN"}
        assert issuer.fetches == fetches
        clock.jump(limits.KEY_FETCH_PAUSE_SECONDS)


async def test_an_issuer_that_hangs_holds_up_only_a_few_calls_with_unknown_keys(api, issuer, clock):
    ada = await api.signed_in(issuer.token("ada")).create()
    issuer.answering.clear()
    clock.jump(limits.KEY_FETCH_PAUSE_SECONDS)
    flood = made_up(issuer, limits.CALLS_AWAITING_KEYS + 10)
    calls = [asyncio.ensure_future(outcomes(api.call("ListGames", token))) for token in flood]
    await eventually(lambda: sum(call.done() for call in calls) == 10)

    assert await ada.view() and await api.signed_in(issuer.token("bo")).join(ada, "Bo")
    assert [call.result() for call in calls if call.done()] == [["TRY_AGAIN"]] * 10
    issuer.answering.set()
    assert (await asyncio.gather(*calls)).count(["BAD_TOKEN"]) == limits.CALLS_AWAITING_KEYS


async def test_a_watch_that_is_closed_while_it_waits_for_a_key_never_opens(issuer, clock, tmp_path):
    async with without_transport(tmp_path / "tables.db", clock=clock, sign_in=issuer.config) as api:
        ada, dispatcher = await api.signed_in(issuer.token("ada")).create(), api.client.dispatcher
        issuer.publish(Key("second"))
        clock.jump(limits.KEY_FETCH_PAUSE_SECONDS)
        token, sink = issuer.token("ada"), Recorder()
        request = WatchTableRequest(table_id=ada.table_id)
        dispatcher.open_stream(WATCH, request, Credentials(token, ""), sink).close()
        assert (await api.client.record(replace(ada, token=token))).messages
        assert not sink.heard.is_set()


@pytest.mark.parametrize("broken", [503, b"<html>", {"keys": []}], ids=str)
async def test_an_issuer_that_is_down_costs_its_users_nothing(api, issuer, clock, caplog, broken):
    ada = await api.signed_in(issuer.token("ada")).create()
    issuer.pages[issuer.keys_path], second = broken, Key("second")
    clock.jump(limits.KEYS_FRESH_SECONDS)
    await eventually(lambda: "keys stay as they were" in caplog.text)

    assert await ada.view() and await is_taken(api, issuer.token("bo"))
    for _ in range(2):
        with refused("TRY_AGAIN"):
            await api.call("ListGames", issuer.token("ada", key=second))
        clock.jump(limits.KEY_FETCH_PAUSE_SECONDS)
    issuer.publish(second)
    assert await is_taken(api, issuer.token("ada"))


async def test_a_key_set_may_be_named_as_an_address_or_as_a_file_that_changes(issuer, clock, tmp_path):
    del issuer.pages[issuer.discovery_path]
    async with in_process(sign_in=replace(issuer.config, keys=issuer.keys_url)) as api:
        assert await is_taken(api, issuer.token("ada"))

    (file := tmp_path / "keys.json").write_text(json.dumps(issuer.pages[issuer.keys_path]))
    async with in_process(clock=clock, sign_in=SignIn("any name", AUDIENCE, file)) as api:
        assert await is_taken(api, issuer.token("ada", iss="any name"))
        file.write_text(json.dumps({"keys": [(second := Key("second")).jwk()]}))
        clock.jump(limits.KEY_FETCH_PAUSE_SECONDS)
        assert await is_taken(api, issuer.token("ada", iss="any name", key=second))


async def why_it_stops(config):
    with pytest.raises(CannotStart) as stopped:
        async with in_process(sign_in=config):
            pass
    (line,) = str(stopped.value).splitlines()
    return line


async def test_an_issuers_certificate_is_checked(tmp_path, monkeypatch):
    certificate, tls = Certificate(tmp_path), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate.chain, certificate.key)
    with issuing(tls=tls) as issuer:
        assert "CERTIFICATE_VERIFY_FAILED" in await why_it_stops(issuer.config)
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate.authority))
        async with in_process(sign_in=issuer.config) as api:
            assert await is_taken(api, issuer.token("ada"))


async def test_a_bad_key_set_stops_the_start(issuer):
    for page, naming in [
        (404, "status 404"),
        (302, "status 302"),
        (b"\xff", "no JSON Web Key Set"),
        (b'{"other":' + b"[" * 100_000, "no JSON Web Key Set"),
        (issuer.key.jwk(), "`keys`"),
        (b" " * limits.KEY_SET_BYTES + b"{}", "larger than"),
        ({"keys": [issuer.key.jwk(private=True)]}, "private key"),
        ({"keys": [Key("short", "RS256", bits=1024).jwk()]}, "2,048 bits"),
        ({"keys": [{"kty": "oct", "k": "c2VjcmV0"}]}, "no public signing key"),
        *(
            ({"keys": [issuer.key.jwk() | {field: wrong}]}, "no public signing key")
            for field in ("kty", "kid", "alg", "crv", "x", "use")
            for wrong in (["a list"], 7)
        ),
    ]:
        issuer.pages[issuer.keys_path] = page
        line = await why_it_stops(replace(issuer.config, keys=issuer.keys_url))
        assert line.startswith(f"--jwt-keys: {issuer.keys_url} ") and naming in line, page


async def test_a_bad_issuer_stops_the_start(issuer, monkeypatch):
    async def why(url):
        line = await why_it_stops(SignIn(url, AUDIENCE))
        assert line.startswith("--jwt-issuer: ")
        return line

    assert f"which is '{issuer.url}'" in await why(issuer.url + "/")
    assert "status 404" in await why(issuer.url + "/elsewhere")
    assert "refused" in await why(f"http://127.0.0.1:{reserved_ports(1)[0]}")
    for unsafe in ("http://issuer.invalid", "issuer.invalid", "https://", "https://[", "file:///keys"):
        assert "must be an https://" in await why(unsafe)
    issuer.pages[issuer.discovery_path]["jwks_uri"] = "http://issuer.invalid/keys"
    assert "must be an https://" in await why(issuer.url)
    issuer.answering.clear()
    monkeypatch.setattr(limits, "KEY_FETCH_SECONDS", 0.05)
    assert issuer.url in await why(issuer.url)
