"""Who is calling and from where, over every protocol of the HTTP port."""

import pytest

from tests.service.transports.http.scripted import Scripted

TYPES = ["application/json", "application/proto", "application/grpc-web"]


async def credentials_seen(scripted, headers):
    """Over REST, Connect and gRPC-Web, which must agree."""
    await scripted.client.get("/v1/games", headers=headers)
    for content_type in TYPES:
        body = bytes(5) if "grpc" in content_type else b""
        url = "/facedown.v1.TableService/ListGames"
        await scripted.client.post(url, content=body, headers=[*headers, ("content-type", content_type)])
    assert scripted.callers == scripted.callers[:1] * 4
    return scripted.callers[0]


@pytest.mark.parametrize(
    ("lines", "seen"),
    [([], None), (["user:7"], "user:7"), ([""], ""), (["user:7", "admin"], ""), (["user:7", ""], "")],
)
async def test_an_empty_or_repeated_facedown_as_names_nobody(scripted, lines, seen):
    assert (await credentials_seen(scripted, [("Facedown-As", line) for line in lines])).acting_as == seen


@pytest.mark.parametrize(
    ("proxies", "lines", "seen"),
    [
        (1, ["forged, client"], "client"),
        (1, ["forged", "client"], "client"),
        (2, ["forged, client,balancer"], "client"),
        (2, ["forged, client", "balancer"], "client"),
        (3, ["client, balancer"], "client"),
        (2, [], "127.0.0.1"),
    ],
)
async def test_the_client_is_the_first_address_that_our_proxies_gave(proxies, lines, seen):
    async with Scripted(client_address_header="x-forwarded-for", trusted_proxies=proxies) as scripted:
        assert (
            await credentials_seen(scripted, [("x-forwarded-for", line) for line in lines])
        ).address == seen
