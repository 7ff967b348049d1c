"""Every relative link in the Markdown files leads to a file, and every anchor to a heading."""

import re
import subprocess
from collections import Counter
from urllib.parse import unquote, urlsplit

from tests.support.tools import ROOT


def prose(page):
    return re.sub(r"^ *```.*?^ *```", "", page.read_text("utf-8"), flags=re.DOTALL | re.MULTILINE)


def anchors(page):
    """As GitHub makes them, which numbers a heading that repeats."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    slugs = Counter(re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings)
    return {f"{slug}-{n}" if n else slug for slug, count in slugs.items() for n in range(count)}


def broken_links(page):
    text = re.sub(r"`[^`\n]*`", "", prose(page))
    for link in dict.fromkeys(re.findall(r"\]\(([^)\s]+)", text)):
        url = urlsplit(link)
        if url.scheme:
            continue
        target = page.parent / unquote(url.path) if url.path else page
        names_a_heading = url.fragment and target.suffix == ".md"
        if not target.exists() or (names_a_heading and unquote(url.fragment) not in anchors(target)):
            yield link


def test_every_link_resolves():
    names = subprocess.check_output(["git", "ls-files", "*.md"], cwd=ROOT, text=True).splitlines()

    assert "README.md" in names
    assert [f"{name}: {link}" for name in names for link in broken_links(ROOT / name)] == []


def test_a_missing_file_or_heading_is_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# A `title`\n```sh\n# comment\n```\n"
        "[a](#a-title) [b](page.md) [c](https://example.com) [d](gone.md) [e](page.md#comment)"
    )

    assert list(broken_links(page)) == ["gone.md", "page.md#comment"]
