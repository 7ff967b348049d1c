import subprocess
import tempfile
from pathlib import Path

import httpx
import pytest

from facedown.v1.table_service_pb2 import WatchTableResponse
from tests.support.tools import need

pytestmark = pytest.mark.toolchain

CONFIG = """
daemon off; master_process off; pid nginx.pid; events {}
http {
  access_log off;
  client_body_temp_path a; proxy_temp_path b; fastcgi_temp_path c; uwsgi_temp_path d; scgi_temp_path e;
  server { listen unix:%s; location / { proxy_pass %s; } }
}
"""


@pytest.fixture
def nginx_socket(scripted):
    with tempfile.TemporaryDirectory() as folder:
        socket, config = Path(folder, "socket"), Path(folder, "nginx.conf")
        config.write_text(CONFIG % (socket, scripted.http))
        with subprocess.Popen([need("nginx"), "-p", folder, "-c", config, "-e", "stderr"]) as nginx:
            yield str(socket)
            nginx.terminate()


@pytest.fixture
async def proxied(nginx_socket):
    transport = httpx.AsyncHTTPTransport(uds=nginx_socket, retries=8)
    async with httpx.AsyncClient(transport=transport, base_url="http://localhost", timeout=30) as client:
        yield client


@pytest.mark.parametrize(
    ("verb", "url", "body"),
    [("GET", "/v1/tables/t:watch", b""), ("POST", "/facedown.v1.TableService/WatchTable", bytes(5))],
)
async def test_a_default_nginx_passes_each_message_on_at_once(scripted, proxied, verb, url, body):
    scripted.script.put_nowait(WatchTableResponse(cursor="update-0"))
    headers = {"content-type": "application/connect+proto"}
    async with proxied.stream(verb, url, content=body, headers=headers) as reply:
        chunks, received = reply.aiter_bytes(), b""
        for number in range(3):
            while b"update-%d" % number not in received:
                received += await anext(chunks)
            scripted.script.put_nowait(WatchTableResponse(cursor=f"update-{number + 1}"))
    await scripted.stream_closed.wait()
