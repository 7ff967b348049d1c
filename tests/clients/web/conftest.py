import json

import pytest
from playwright.sync_api import sync_playwright

from tests.clients.web.visitors import DESKTOP, Visitor
from tests.support.tools import need

# To the browser this is a plain-http site, as the server is on a home network.
NETWORK_NAME = "table.test"

SAME_GAMES = {"seed": "web"}

# The page offers no rig, so this adds one on the way out.
ADD_A_RIG = """{
  const realFetch = fetch;
  window.fetch = (url, init) => {
    if (!url.endsWith("/CreateTable")) return realFetch(url, init);
    const request = JSON.parse(new TextDecoder().decode(init.body));
    request.settings.rig = %s;
    return realFetch(url, { ...init, body: JSON.stringify(request) });
  };
}"""


# Not for the whole session: Playwright holds the thread's event loop, which async tests need.
@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        flags = [f"--host-resolver-rules=MAP {NETWORK_NAME} 127.0.0.1", "--no-proxy-server"]
        yield playwright.chromium.launch(executable_path=need("chromium"), args=flags)


@pytest.fixture
def visit(browser, server):
    """Opens the page in a browser profile of its own, or in another tab `beside` a visitor."""
    visitors = []

    def visit(
        address=server.http, *, beside=None, over_network=False, script=None, rig=SAME_GAMES, **profile
    ):
        profile = {"viewport": DESKTOP, "locale": "en-US", "reduced_motion": "reduce"} | profile
        context = beside.page.context if beside else browser.new_context(**profile)
        if rig and not beside:
            context.add_init_script(ADD_A_RIG % json.dumps(rig))
        if script:
            context.add_init_script(script)
        visitors.append(
            Visitor(context, address.replace("127.0.0.1", NETWORK_NAME) if over_network else address)
        )
        return visitors[-1]

    yield visit
    for context in browser.contexts:
        context.close()
    assert [fault for visitor in visitors for fault in visitor.faults] == []
