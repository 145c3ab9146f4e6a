"""axe-core looks at every page. `TOGAKI_TEST_AXE` names its `axe.min.js`, which is not part of this project."""

import os
from pathlib import Path

import pytest

from rewriter.engine import english
from tests.security.site import address, furnish, routes

AXE = os.environ.get("TOGAKI_TEST_AXE")
SERIOUS = """async () => (await axe.run({resultTypes: ["violations"]})).violations
    .filter((one) => ["serious", "critical"].includes(one.impact))
    .map((one) => `${one.id}: ${one.nodes[0].html.slice(0, 120)}`)"""


@pytest.mark.skipif(not AXE or not english.is_available(), reason="needs TOGAKI_TEST_AXE and the English pipeline")
def test_no_page_has_a_serious_finding_or_runs_its_users_markup(
    cast, segments, descriptions, api, pages, run_jobs, visit
):
    furnished = [furnish(project, cast, api, run_jobs) for project in (segments, descriptions)]
    client, findings, seen = pages(cast.manager), [], set()
    page = visit(cast.manager, "/")
    page.context.add_init_script(Path(AXE).read_text())
    for ids in furnished:
        for route, _ in routes():
            path = address(route, ids)
            if route.startswith("/api/") or path in seen:
                continue
            seen.add(path)
            answer = client.get(path)
            if answer.status_code == 200 and not answer.streaming and b"<main" in answer.content:
                visit(cast.manager, path)
                assert page.locator("img[src=x]").count() == 0, path
                findings += [f"{path} {finding}" for finding in page.evaluate(SERIOUS)]
    assert len(seen) > 100
    assert findings == []
