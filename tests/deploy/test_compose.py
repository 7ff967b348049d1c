"""The compose file's four services as local processes, with its commands, variables and nginx.conf."""

import json
from contextlib import ExitStack, aclosing
from types import SimpleNamespace

import pytest

from facedown.v1.table_service_pb2 import ListGamesRequest, SayRequest, WatchTableRequest
from facedown_service.base.config import Config
from tests.deploy.support import DEPLOY, NEW_TABLE, facedown, listens, redis, running
from tests.support.ports import reserved_ports
from tests.support.servers import clean_environment
from tests.support.tools import FACEDOWN, need, run
from tests.support.transports import TRANSPORTS, Refused, http_client

pytestmark = pytest.mark.toolchain

WAYS_THROUGH_NGINX = "rest", "socket", "grpc"


def config(**variables):
    command = need("docker-compose"), "--file", DEPLOY / "compose.yaml", "config", "--format", "json"
    return json.loads(run(*command, env=clean_environment(**variables)))


@pytest.fixture
def services(request):
    return config(**getattr(request, "param", {}))["services"]


@pytest.fixture
def proxy(services, tmp_path):
    conf = (DEPLOY / "nginx.conf").read_text().replace("/tmp/", f"{tmp_path}/")
    with ExitStack() as stack:
        store = stack.enter_context(redis(*services["redis"]["command"], folder=tmp_path))
        replicas = []
        for name in services["proxy"]["depends_on"]:
            env = {
                k: v.replace("redis:6379", f"127.0.0.1:{store}")
                for k, v in services[name]["environment"].items()
                if v is not None
            }
            (presets,) = (v for v in services[name]["volumes"] if v["target"] == env["FACEDOWN_PRESETS"])
            env["FACEDOWN_PRESETS"] = presets["source"]
            replica = stack.enter_context(facedown(FACEDOWN, "serve", env=env))
            address = replica.http.removeprefix("http://")
            *check, script = services[name]["healthcheck"]["test"][1:]
            run(need(check[0]), *check[1:], script.replace("127.0.0.1:8080", address), env={})
            conf = conf.replace(f"{name}:8080", address).replace(f"{name}:50051", replica.grpc)
            replicas.append(replica)
        http, grpc = reserved_ports(2)
        for published, port in zip(services["proxy"]["ports"], (http, grpc), strict=True):
            conf = conf.replace(f"listen {published['target']}", f"listen 127.0.0.1:{port}")
        (tmp_path / "nginx.conf").write_text(conf)
        as_this_user = f"daemon off; user {tmp_path.owner()} {tmp_path.group()};"
        command = need("nginx"), "-e", "stderr", "-c", tmp_path / "nginx.conf", "-g", as_this_user
        nginx = stack.enter_context(running(*command, ready=listens(http)))
        yield SimpleNamespace(
            http=f"http://127.0.0.1:{http}", grpc=f"127.0.0.1:{grpc}", replicas=replicas, log=nginx.log
        )


async def test_every_transport_calls_and_watches_through_the_proxy(proxy):
    for name, connect in TRANSPORTS.items():
        async with connect(proxy) as client:
            created = await client.call("CreateTable", NEW_TABLE)
            table_id, token = created.view.table.id, created.token
            async with aclosing(client.watch(WatchTableRequest(table_id=table_id), token=token)) as updates:
                await anext(updates)
                await client.call("Say", SayRequest(table_id=table_id, text=name), token=token)
                while not (update := await anext(updates)).events:
                    pass
                assert name in str(update.events[-1])
            with pytest.raises(Refused) as refusal:
                await client.call("Say", SayRequest(table_id=table_id, text=name))
            assert refusal.value.code == "UNAUTHENTICATED"
            assert refusal.value.reason
    for replica in proxy.replicas:
        async with http_client(replica) as direct:
            assert "facedown_call_seconds_count" in (await direct.get("/metrics")).text


async def create_from_many_addresses(proxy, transport):
    """More tables than one address may create."""
    async with TRANSPORTS[transport](proxy) as client:
        for number in range(Config().limits.creates_per_minute + 1):
            headers = {"x-forwarded-for": f"2001:db8:{number:x}::1"}
            created = await client.call("CreateTable", NEW_TABLE, headers=headers)
    return created


async def test_metrics_stay_inside_and_a_client_cannot_choose_its_address(proxy):
    async with http_client(proxy) as client:
        for path in ("/metrics", "/%6detrics"):
            assert (await client.get(path)).status_code == 404
    for name in WAYS_THROUGH_NGINX:
        with pytest.raises(Refused, match="LIMIT_REACHED"):
            await create_from_many_addresses(proxy, name)


@pytest.mark.parametrize("services", [{"FACEDOWN_TRUSTED_PROXIES": "2"}], indirect=True)
async def test_a_trusted_proxy_in_front_gives_the_clients_address(proxy):
    for name in WAYS_THROUGH_NGINX:
        assert await create_from_many_addresses(proxy, name)


def test_a_backends_variables_reach_the_replicas_only_if_set_and_webhooks_have_a_way_out():
    names = ["ADMIN_KEY", "WEBHOOK_URL", "WEBHOOK_SECRET", "KEEP_FINISHED"]
    names += ["JWT_ISSUER", "JWT_AUDIENCE", "JWT_KEYS"]
    given = {f"FACEDOWN_{name}": name for name in names}
    project = config(**given)
    replica = project["services"]["facedown-1"]
    assert given.items() <= replica["environment"].items()
    assert {config()["services"]["facedown-1"]["environment"][name] for name in given} == {None}
    assert not all(project["networks"][name].get("internal") for name in replica["networks"])
    assert all(project["networks"][name]["internal"] for name in project["services"]["redis"]["networks"])


def test_the_replicas_take_a_file_of_presets_from_anywhere(tmp_path):
    (volume,) = config(PRESETS_FILE=str(tmp_path / "mine.json"))["services"]["facedown-2"]["volumes"]
    assert (volume["source"], volume["read_only"]) == (str(tmp_path / "mine.json"), True)


async def test_calls_outlive_one_replica_and_an_event_source_both_and_no_token_is_logged(proxy):
    async with TRANSPORTS["rest"](proxy) as rest, TRANSPORTS["grpc"](proxy) as grpc:
        created = await rest.call("CreateTable", NEW_TABLE)
        proxy.replicas[0].kill()
        proxy.replicas[0].wait()
        for client in (rest, grpc) * 3:
            assert (await client.call("ListGames", ListGamesRequest())).games
    proxy.replicas[1].kill()
    proxy.replicas[1].wait()
    async with http_client(proxy) as client:
        watch = await client.get(
            f"/v1/tables/{created.view.table.id}:watch", params={"access_token": created.token}
        )
        assert (watch.status_code, watch.headers["content-type"]) == (200, "text/event-stream")
        # A worker logs a request before it takes the next, which comes on the same connection.
        await client.get("/metrics")
    assert ":watch" in proxy.log()
    assert created.token not in proxy.log()
