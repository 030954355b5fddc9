"""The manual's links lead somewhere."""
import re

import pytest

from support.tools import SOURCE

PAGES = sorted([SOURCE / "README.md", *SOURCE.glob("docs/*.md"), *SOURCE.glob("examples/*/*.md")])


def prose_of(page):
    """Without fenced code, in which `#` starts no heading and `[i](x)` is no link."""
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def anchors_in(page):
    """As GitHub makes them of headings: in lower case, unpunctuated, with hyphens for spaces."""
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)", prose_of(page), re.M)}


def relative_links_in(page):
    return [link for link in re.findall(r"\]\(([^)]+)\)", prose_of(page)) if "://" not in link]


def resolves(link, page):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors_in(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(SOURCE)))
def test_every_link_and_anchor_resolves(page):
    assert [link for link in relative_links_in(page) if not resolves(link, page)] == []


def test_the_readme_leads_to_every_page():
    linked = {SOURCE / link for link in relative_links_in(SOURCE / "README.md")}
    assert set(PAGES) - linked == {SOURCE / "README.md"}
