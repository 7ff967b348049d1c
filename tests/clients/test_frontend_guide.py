"""docs/frontend.md: its commands in a shell, and its snippets in a browser."""

import socket
import threading
from contextlib import suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer

import httpx
import pytest
from playwright.sync_api import sync_playwright

from tests.clients.guides import blocks, follow
from tests.support.servers import serve
from tests.support.tools import need

pytestmark = pytest.mark.toolchain

GUIDE = "docs/frontend.md"


def test_the_guide_does_what_it_says():
    with serve("--sandbox") as server:
        printed = follow(GUIDE, {"http://127.0.0.1:8080": server.http})
    assert "You were dealt" in printed
    assert "The game is over" in printed


class Gateway(BaseRequestHandler):
    """Passes bytes on, or answers 502 as a proxy does while its server is down."""

    def handle(self):
        try:
            upstream = socket.create_connection(self.server.upstream)
        except ConnectionRefusedError:
            self.request.recv(65536)
            self.request.sendall(
                b"HTTP/1.1 502 Bad Gateway\r\ncontent-length: 0\r\nconnection: close\r\n\r\n"
            )
            return
        with upstream:
            threading.Thread(target=pump, args=(self.request, upstream), daemon=True).start()
            pump(upstream, self.request)


def pump(source, sink):
    with suppress(OSError):
        while data := source.recv(65536):
            sink.sendall(data)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_RDWR)


@pytest.fixture
def page_and_server():
    with (
        serve() as server,
        ThreadingTCPServer(("127.0.0.1", 0), Gateway) as gateway,
        sync_playwright() as tool,
    ):
        gateway.upstream, gateway.daemon_threads = ("127.0.0.1", httpx.URL(server.http).port), True
        threading.Thread(target=gateway.serve_forever, daemon=True).start()
        browser = tool.chromium.launch(executable_path=need("chromium"), args=["--no-proxy-server"])
        page = browser.new_page(bypass_csp=True)
        page.goto(f"http://127.0.0.1:{gateway.server_address[1]}/healthz")
        yield page, server
        browser.close()
        gateway.shutdown()


def test_the_snippets_watch_a_table_and_outlive_a_bad_gateway(page_and_server):
    page, server = page_and_server
    event_source, web_socket = blocks(GUIDE, "js")
    created = httpx.post(
        f"{server.http}/v1/tables", json={"playerName": "Ann", "settings": {"whiteRose": {}}}
    )
    token, table_id = created.json()["token"], created.json()["view"]["table"]["id"]
    table, headers = f"{server.http}/v1/tables/{table_id}", {"authorization": f"Bearer {token}"}

    page.evaluate(f"""() => {{
        const [token, tableId, show] = ["{token}", "{table_id}", (message) => (window.shown = message)];
        {web_socket.replace("127.0.0.1:8080", server.http.removeprefix("http://"))}
        {event_source}
        window.heard = [];
        const hear = ({{ events }}) => heard.push(...events.map((event) => event.text));
        watch(`/v1/tables/${{tableId}}`, token, hear, (reply) => (window.refusal = reply.status));
    }}""")
    page.wait_for_function(f"heard.length && window.shown?.reply.view.table.id === '{table_id}'")
    with page.expect_response(lambda reply: reply.status == 502 and ":watch" in reply.url):
        server.kill()
    server.restart()
    httpx.post(f"{table}:say", json={"text": "Back."}, headers=headers)
    page.wait_for_function("heard.length > 1")
    assert page.evaluate("heard") == ["Ann sits down.", "Ann says: Back."]

    httpx.delete(table, headers=headers)
    page.wait_for_function("window.refusal === 404")
