"""What only a real browser can show: its CORS rules, its `EventSource`, and the page at /docs."""

import re

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.servers import serve
from tests.support.tools import need

pytestmark = pytest.mark.toolchain

WATCH = """url => {
  window.seen = [];
  window.source = new EventSource(url);
  source.onmessage = ({ data }) => seen.push(...JSON.parse(data).events.map(e => e.said?.text ?? "joined"));
  source.addEventListener("failure", ({ data }) => seen.push(JSON.parse(data).error.details[0].reason));
}"""
SOCKET = """url => new Promise(resolve => {
  const socket = new WebSocket(url), send = call => socket.send(JSON.stringify(call));
  const request = { settings: { whiteRose: {} }, playerName: "Ann" };
  socket.onopen = () => send({ id: 1, method: "CreateTable", request });
  socket.onmessage = ({ data }) => {
    const { id, reply: { token, view } } = JSON.parse(data);
    if (id === 1) send({ id: 2, method: "WatchTable", token, request: { tableId: view.table.id } });
    else resolve(view.table.players[0].name);
  };
  socket.onclose = ({ code }) => resolve(`closed with ${code}`);
})"""
FETCH = """async ([url, token, method]) =>
  (await fetch(url, { method, headers: { authorization: `Bearer ${token}` } })).status"""


@pytest.fixture
def page():
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=need("chromium")).new_page()
        page.set_default_timeout(60_000)
        expect.set_options(timeout=60_000)
        yield page


def test_another_sites_event_source_outlives_a_restart(server, page):
    with serve() as other:
        request = {"settings": {"whiteRose": {}}, "playerName": "Ann"}
        created = httpx.post(f"{other.http}/v1/tables", json=request).json()
        url, token = f"{other.http}/v1/tables/{created['view']['table']['id']}", created["token"]
        page.goto(f"{server.http}/healthz")
        page.evaluate(WATCH, f"{url}:watch?fromStart=true&access_token={token}")
        page.wait_for_function("seen.length > 0")
        other.restart()
        httpx.post(f"{url}:say", json={"text": "Back"}, headers={"authorization": f"Bearer {token}"})
        page.wait_for_function("seen.includes('Back')")
        assert page.evaluate(FETCH, [url, "wrong", "DELETE"]) == 401
        assert page.evaluate(FETCH, [url, token, "DELETE"]) == 200
        page.wait_for_function("source.readyState === EventSource.CLOSED")
        assert page.evaluate("seen") == ["joined", "Back", "TABLE_NOT_FOUND"]


def test_a_page_calls_and_watches_over_the_socket_if_its_origin_is_allowed(server, page):
    with serve("--cors-origin", "https://ours.example") as other:
        url = other.http.replace("http", "ws") + "/v1/socket"
        page.goto(f"{server.http}/healthz")
        assert page.evaluate(SOCKET, url) == "closed with 1006"
        page.goto(f"{other.http}/healthz")
        assert page.evaluate(SOCKET, url) == "Ann"


def test_a_move_can_be_made_from_the_api_page(server, page):
    complaints, addresses = [], []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(error.message))
    page.on("request", lambda request: addresses.append(request.url))
    page.goto(f"{server.http}/docs")

    def send(call, button_after="Send"):
        page.click(f"#{call} button")
        expect(page.locator(f"#{call} output")).to_have_text("200 OK")
        expect(page.locator(f"#{call} button")).to_have_text(button_after)

    for call in ("CreateTable", "AddBot", "AddBot", "StartGame"):
        send(call)
    send("WatchTable", button_after="Stop")
    expect(page.locator("#Act textarea")).to_have_value(re.compile("choiceKey"))
    send("Act")
    page.fill("#Say textarea", '{"text": "<b>bold</b>"}')
    send("Say")
    expect(page.locator("#WatchTable")).to_contain_text("<b>bold</b>")
    page.click("#GetView summary")
    expect(page.locator("#GetView")).to_contain_text("One viewer's picture of a table.")
    page.fill("#ListTables input[name=facedown-as]", "admin")
    assert complaints == []
    page.click("#ListTables button")
    expect(page.locator("#ListTables")).to_contain_text("-H 'facedown-as: admin'")
    expect(page.locator("#ListTables output")).to_have_text("403 PERMISSION_DENIED")
    expect(page.locator("#Socket pre")).to_contain_text('{"id": 1, "method": "Act"')
    expect(page.locator("#Webhook")).to_contain_text("Standard Webhooks")
    assert all(address.startswith(server.http) for address in addresses)
