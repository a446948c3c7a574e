"""One repository with something for every view, its dashboard, and a page that is watched."""

import pytest

from support import browser
from support.needs import need
from support.repo import Repo
from support.samples import MARKUP, MARKUP_BRANCH, MARKUP_PATH, TAX, billing


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    repo = billing(Repo.create(tmp_path_factory.mktemp("shop") / "shop"))
    notes = "# TODO: maybe we should make this faster some day, because it is slow.\n"
    repo.commit("Add a report", {MARKUP_PATH: notes + "def report():\n    return 1\n"})
    repo.project.remember(MARKUP, files=[MARKUP_PATH], tags=[MARKUP])
    repo.project.remember("Invoice totals keep two decimals.", symbols=["Invoice.total"])
    repo.commit("Keep three decimals", {"billing/tax.py": TAX.replace(", 2)", ", 3)")})
    repo.git("switch", "-qc", MARKUP_BRANCH)
    repo.commit("Try something")
    repo.project.remember("Billing speaks gRPC.")
    repo.git("switch", "-q", "main")
    repo.project.build()
    repo.project.claim("billing/tax.py", agent="reviewer", reason=MARKUP)
    repo.project.task_add("Rotate the keys")
    repo.project.message_send("reviewer", "The ledger is frozen.", agent="writer")
    return repo


@pytest.fixture(scope="module")
def address(shop):
    with browser.dashboard(shop.path) as served:
        yield served


@pytest.fixture(scope="module")
def chromium():
    need(browser.chromium(), "Chromium")
    with browser.launched() as launched:
        yield launched


@pytest.fixture
def page(chromium, address):
    """A page that must log no error, ask nothing of another origin, and run none of our markup."""
    page, faults = chromium.new_page(viewport={"width": 1280, "height": 800}), []
    origin = address.partition("?")[0]
    page.on("console", lambda note: note.type == "error" and faults.append(note.text))
    page.on("pageerror", faults.append)
    page.on("request", lambda asked: asked.url.startswith(origin) or faults.append(asked.url))
    page.visit = lambda view: page.goto(f"{address}#/{view}")
    page.faults = faults
    yield page
    assert page.locator("main img, main b, main script").count() == 0
    page.close()
    assert faults == []
