"""The links between the nights' pages."""

import re
import shutil

from tests.support.logs import Site, day


def links(page):
    """Each link's target, from the top folder. All must exist."""
    (nav,) = re.findall(r'<nav class="nights".*?</nav>', page.read_text(), re.DOTALL)
    targets = [(page.parent / address).resolve() for address in re.findall(r'href="(.*?)"', nav)]
    assert all(target.is_file() for target in targets)
    return [target.name if target.name == "index.html" else target.parent.name for target in targets]


def test_pages_link_to_their_neighbours_in_whatever_order_they_are_written(tmp_path):
    site = Site(tmp_path).steady(6)
    pages = {night: site.out / str(day(night)) / "report.html" for night in range(6)}
    top, index = site.out / "report.html", "index.html"
    site.run(1, formats=["html", "md"])
    assert links(pages[1]) == links(top) == [index]
    assert f"<title>Nightly report: {day(1)}</title>" in top.read_text()

    site.run(3, formats=["html"])
    assert links(pages[1]) == [index, str(day(3))]
    assert links(pages[3]) == links(top) == [str(day(1)), index]
    assert index not in pages[1].with_suffix(".md").read_text()

    site.run(2)  # it has no web page, so the links lead to its results
    assert links(pages[1]) == [index, str(day(2))]
    assert links(pages[3]) == links(top) == [str(day(2)), index]

    shutil.rmtree(pages[2].parent)
    edited = pages[3].read_text() + "My own note."
    pages[3].write_text(edited)
    site.run(4)
    assert links(pages[1]) == [index, str(day(3))]
    assert pages[3].read_text() == edited
