import re
from urllib.parse import unquote, urldefrag, urljoin

from lxml import html

from tests.catalogue import japanese
from tests.servers import ROOT


def test_every_page_is_reached_from_the_index_and_every_link_leads_somewhere(client, db):
    pages, links = {}, {"/manual/README.md"}
    while waiting := {urldefrag(link).url for link in links} - pages.keys():
        for address in waiting:
            answer = client.get(address)
            assert answer.status_code == 200, address
            page = pages[address] = html.fromstring(answer.text if address.endswith(".md") else "<p></p>")
            links |= {urljoin(address, unquote(link)) for link in page.xpath("//article//@href | //article//@src")}
    assert [
        link
        for link in links
        if "#" in link and urldefrag(link).fragment not in pages[urldefrag(link).url].xpath("//@id")
    ] == []
    assert {f"/manual/{path.relative_to(ROOT / 'docs')}" for path in ROOT.glob("docs/**/*.md")} <= pages.keys()
    assert client.get("/manual/../README.md").status_code == 404


def test_the_japanese_guides_name_labels_that_the_pages_have():
    labels = {label for path in ROOT.glob("docs/ja/*.md") for label in re.findall(r"\*\*(.+?)\*\*", path.read_text())}
    assert labels - {message.string for message in japanese()} == set()


def test_a_page_links_to_its_guide_in_the_readers_language(pages, cast, segments):
    for language, guide in (("ja", "ja/reviewing.md"), ("en", "reviewing.md")):
        page = pages(cast.editor).get(f"/projects/{segments.pk}/review/", headers={"Accept-Language": language})
        assert f'href="/manual/{guide}"' in page.text
