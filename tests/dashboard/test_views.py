import re

import pytest
from playwright.sync_api import expect

from support import browser
from support.needs import need
from support.samples import MARKUP, MARKUP_BRANCH, MARKUP_PATH

expect.set_options(timeout=20_000)

#: Each view, with text that it shows once it has loaded.
VIEWS = {
    "overview": "about code that has changed",
    "memory": MARKUP,
    "review": "What changed",
    "docs": "half-even",
    "knowledge": "Choose one to see its memories",
    "code": "<b>reports/",
    "branches": MARKUP_BRANCH,
    "agents": "The ledger is frozen.",
}


def main(page):
    return page.locator("main")


def click(page, name, role="link"):
    main(page).get_by_role(role, name=name).first.click()


def remembered(page, shop, text, **details):
    """Store a memory, and open it."""
    memory = shop.project.remember(text, **details)
    page.visit(f"memory?id={memory.id}")
    expect(page.locator(".statement")).to_have_text(text)
    return memory


def done(page, words):
    expect(page.get_by_role("status")).to_contain_text(words)


@pytest.mark.parametrize(("theme", "width"), [("light", 1280), ("dark", 700)])
def test_every_view_loads_fits_and_is_accessible(page, shop, theme, width):
    axe = need(browser.AXE.exists() and browser.AXE.read_text(), "axe-core")
    page.emulate_media(color_scheme=theme)
    page.set_viewport_size({"width": width, "height": 800})
    [stale] = shop.project.recall("invoice totals keep two decimals", limit=1, fast=True)
    for view, text in (VIEWS | {f"memory?id={stale.id}": "Anchored code"}).items():
        page.visit(view)
        expect(main(page)).to_contain_text(text)
        page.evaluate(f"window.axe || (() => {{{axe}\n}})()")
        violations = page.evaluate("axe.run()")["violations"]
        serious = [v for v in violations if v["impact"] in ("serious", "critical")]
        assert [(view, v["id"], v["nodes"][0]["html"]) for v in serious] == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width, view


def test_search_follows_typing_and_filters(page):
    page.visit("memory")
    results = page.get_by_role("region", name="Results")
    expect(results).to_contain_text("banners")
    page.keyboard.press("/")
    page.keyboard.type("decim")
    expect(results).not_to_contain_text("banners")
    expect(results).to_contain_text("two decimals")
    page.keyboard.press("Enter")
    page.keyboard.press("j")
    expect(page.get_by_role("region", name="Chosen memory")).to_contain_text("def total")
    page.get_by_label("kind").select_option("reminder")
    expect(results).to_contain_text("Nothing fits")


def test_a_new_memory_shows_without_a_restart(page, shop):
    page.visit("memory")
    expect(main(page)).to_contain_text("banners")
    shop.run("remember", "Credit notes are numbered apart.")
    expect(main(page)).to_contain_text("Credit notes are numbered apart.")


def test_edit_lock_forget_restore_and_undo(page, shop):
    memory = remembered(page, shop, "Exports run at night.")

    def now():
        return shop.project.show(memory.id)

    click(page, "Edit", "button")
    page.get_by_label("Text of the memory").fill("Exports run at dawn.")
    click(page, "Save", "button")
    expect(main(page)).to_contain_text("Earlier wording")
    assert now().text == "Exports run at dawn."
    click(page, "Undo", "button")
    expect(page.locator(".statement")).to_have_text("Exports run at night.")

    for label, field, value in [
        ("Lock", "locked", True),
        ("Unlock", "locked", False),
        ("Forget", "status", "forgotten"),
        ("Restore", "status", "active"),
    ]:
        click(page, re.compile(f"^{label}"), "button")
        done(page, {"Forget": "Forgotten"}.get(label, label))
        assert getattr(now(), field) == value
    page.keyboard.press("u")
    done(page, "Undone")
    assert now().status == "forgotten"


def test_a_stale_memory_is_confirmed_by_keyboard_beside_its_diff(page, shop):
    page.visit("review")
    click(page, "two decimals")
    expect(page.locator("pre .added")).to_contain_text(", 3)")
    page.keyboard.press("c")
    expect(main(page)).not_to_contain_text("two decimals")
    page.keyboard.press("u")
    expect(main(page)).to_contain_text("two decimals")


def test_a_conflict_is_settled_either_way(page, shop):
    old = shop.project.remember("Upload limit is 20 MB.")
    new = shop.project.remember("Upload limit is 200 MB.")
    page.visit("review?queue=conflicts")
    expect(page.locator(".rival .statement")).to_have_text([new.text, old.text])
    page.keyboard.press("1")
    expect(main(page)).to_contain_text("No memory contradicts another")
    assert shop.project.show(old.id).superseded_by == new.id
    page.keyboard.press("u")
    click(page, "Both are true", "button")
    expect(main(page)).to_contain_text("No memory contradicts another")
    assert {shop.project.show(m.id).status for m in (old, new)} == {"active"}


def test_lineage_leads_to_what_was_replaced(page, shop):
    old = shop.project.remember("Invoices go out by post.")
    remembered(page, shop, "Invoices go out by mail.", replaces=old.id)
    main(page).get_by_role("link", name=old.text).last.click()
    expect(page.locator(".statement")).to_have_text(old.text)


def test_what_was_rejected_can_be_stored(page, shop):
    page.visit("review?queue=quarantined")
    expect(main(page)).to_contain_text("Nothing is in quarantine")
    click(page, "Rejected")
    click(page, "faster some day")
    click(page, "Store it after all", "button")
    done(page, "Stored")
    [stored] = shop.project.list(limit=1)
    assert "faster some day" in stored.text and stored.sources[0]["ref"] == MARKUP_PATH
    assert [anchor["path"] for anchor in stored.anchors] == [MARKUP_PATH]
    expect(main(page)).not_to_contain_text("faster some day")
    page.keyboard.press("u")
    expect(main(page)).to_contain_text("faster some day")


def test_a_key_acts_once_and_on_the_memory_that_was_being_read(page, shop):
    shop.project.remember("The report cache holds 10 rows.")
    read = shop.project.remember("The report cache holds 50 rows.")
    page.visit("review?queue=conflicts")
    expect(page.locator(".rival").first).to_contain_text(read.text)
    shop.project.remember("Refunds take 3 days.")
    unread = shop.project.remember("Refunds take 5 days.")
    expect(page.get_by_role("region", name="Queue")).to_contain_text(unread.text)
    page.keyboard.down("1")
    expect(page.locator(".rival").first).to_contain_text("Refunds")
    page.keyboard.down("1")  # still held
    page.keyboard.press("b")
    done(page, "Kept both")
    assert shop.project.show(read.id).supersedes and not shop.project.show(unread.id).supersedes


def test_a_narrow_window_brings_the_chosen_memory_into_view(page):
    page.set_viewport_size({"width": 700, "height": 400})
    page.visit("memory?offset=4000")  # past the end, as a queue that was worked off is
    main(page).locator(".item").last.click()
    expect(page.locator(".statement")).to_be_in_viewport()


def test_the_wheel_scrolls_past_a_graph(page):
    page.set_viewport_size({"width": 700, "height": 400})
    page.visit("code")
    page.locator(".canvas canvas").first.wait_for()
    page.mouse.move(350, 350)
    page.mouse.wheel(0, 200)
    page.wait_for_function("() => scrollY > 0")


def test_the_code_graph_opens_from_folders_down_to_calls(page):
    page.visit("code")
    for name in ("billing/", "tax.py", "Invoice.total", "to_cents"):
        main(page).locator(".entry", has_text=name).click()
        expect(page.locator(".crumbs")).to_contain_text(name.rstrip("/"))
    expect(main(page)).to_contain_text("Called by")
    expect(page.locator(".canvas canvas").first).to_be_visible()
    page.visit(f"code?path={MARKUP_PATH}")
    expect(main(page)).to_contain_text(MARKUP)


def test_a_topic_opens_into_its_memories(page):
    page.visit("knowledge")
    main(page).locator(".entry").first.click()
    expect(page.locator(".crumbs")).to_contain_text("All topics /")
    main(page).locator(".item").first.click()
    expect(main(page)).to_contain_text("Evidence")


def test_documents_have_their_diagram_and_branches_their_memories(page):
    page.visit("docs")
    click(page, "linkup.md")
    expect(page.locator(".canvas canvas").first).to_be_visible()
    page.visit("branches")
    page.locator("tr", has_text=MARKUP_BRANCH).get_by_role("link").click()
    expect(main(page)).to_contain_text("Billing speaks gRPC.")


def test_the_theme_is_kept(page):
    page.visit("overview")
    page.get_by_role("button", name="Dark theme").click()
    page.reload()
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")


def test_an_unknown_memory_is_named(page):
    page.visit("memory?id=nonesuch")
    expect(page.get_by_role("alert")).to_contain_text("has the id 'nonesuch'")
    assert all("404" in fault for fault in page.faults)
    page.faults.clear()
