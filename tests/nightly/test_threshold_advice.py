"""A night without flags calls for another threshold only if the ranking has held up."""

import pytest

from reportgen.render.nightly_pages import summary
from tests.support.logs import Site, rows


@pytest.mark.parametrize(("counts", "has_held"), [({}, True), ({"tp": 25, "fn": 25, "fp": 50}, False)])
def test_another_threshold_is_advised_only_if_the_ranking_has_held(tmp_path, counts, has_held):
    site = Site(tmp_path, threshold=0.5).steady(5)
    site.write("low", rows(5, **counts).replace(",0.", ",0.0"))
    text = summary(site.run(5))
    assert "flags no cases" in text
    assert ("try a threshold" in text) == has_held
