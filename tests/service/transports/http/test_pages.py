import re

import pytest


@pytest.mark.parametrize("page", ["/", "/docs", "/docs/"])
async def test_a_page_and_its_files_are_served_under_a_strict_policy(http, page):
    html = await http.get(page)
    assert html.headers["content-type"] == "text/html; charset=utf-8"
    files = re.findall(r'<(?:script|link|img)\b[^>]*\b(?:src|href)="([^"]+)"', html.text)
    assert any(name.endswith(".js") for name in files)
    for reply in [html, *[await http.get(html.url.join(name)) for name in files]]:
        assert reply.status_code == 200 and reply.url.host == html.url.host
        policy = reply.headers["content-security-policy"]
        assert policy.startswith("default-src 'self';") and "unsafe" not in policy
        assert reply.headers["x-content-type-options"] == "nosniff"


async def test_a_file_is_compressed_on_request_and_sent_only_once(http):
    plain = await http.get("/openapi.json", headers={"accept-encoding": "gzip;q=0"})
    packed = await http.get("/openapi.json", headers={"accept-encoding": "br, gzip"})
    assert packed.content == plain.content
    assert packed.num_bytes_downloaded < plain.num_bytes_downloaded / 4
    known = {"if-none-match": packed.headers["etag"]}
    assert (await http.get("/openapi.json", headers=known)).status_code == 304
    assert (await http.get("/docs", headers=known)).status_code == 200
