"""The real `whenbot serve`, in real Chromium."""

import os
import re
import shutil

import pytest
from playwright.async_api import async_playwright, expect

from tests.bot import id_in, on
from tests.processes import free_address, printed_until, running

pytestmark = [pytest.mark.browser, pytest.mark.thorough, pytest.mark.timeout(180), on("slack")]
expect.set_options(timeout=20_000)
CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


@pytest.fixture
async def chromium():
    if CHROMIUM is None:
        (pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip)("there is no chromium on PATH")
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-quic", "--disable-gpu"])
        yield browser
        await browser.close()


@pytest.fixture
async def signed_in(chromium, stage, model):
    """Opens a window as the owner. The test fails if the browser complains of anything, as of the content policy."""
    address = free_address()
    complaints = []

    async def open_window(**options):
        page = await chromium.new_page(base_url=f"http://{address}", **options)
        page.on("console", lambda said: complaints.append(said.text))
        page.on("pageerror", complaints.append)
        await page.goto(re.search(r"http://[\w.:/-]+", (await stage.command("owner", "dashboard")).text)[0])
        await page.get_by_role("button", name="Sign in as owner").press("Enter")
        await page.wait_for_url("/scheduler")
        return page

    async with running("serve", WHENBOT_WEB=address) as process:
        await printed_until(process, "The dashboard is at")
        await stage.connected()
        yield open_window
        assert complaints == []


async def tab_to(page, target):
    await page.wait_for_load_state()
    for _ in range(40):
        if await target.evaluate("node => node === document.activeElement"):
            assert await target.evaluate("node => getComputedStyle(node).outlineStyle") == "solid"
            return
        await page.keyboard.press("Tab")
    pytest.fail(f"Tab never reaches {target}")


async def test_by_keyboard_alone_a_schedule_is_previewed_saved_run_cancelled_and_restored(stage, signed_in):
    page = await signed_in()

    async def press(role, name):
        await tab_to(page, page.get_by_role(role, name=name).first)
        await page.keyboard.press("Enter")

    async def write(label, text):
        await tab_to(page, page.get_by_label(label, exact=True))
        await page.keyboard.type(text)

    await press("link", "New schedule")
    await page.wait_for_url("/scheduler/new")
    await write("Text", "Standup\nin 5")
    await write("When", "every weekday at 9:25am")
    await expect(page.locator(".times time")).to_have_text([re.compile("9:25am")] * 5)
    await write("Where", "#eng\n")
    await expect(page.get_by_role("status")).to_contain_text("is scheduled")
    for button, news in (("Run now", "is running"), ("Cancel", "is cancelled"), ("Undo", "is restored")):
        await press("button", button)
        await expect(page.get_by_role("status")).to_contain_text(news)
        assert (await stage.post("eng")).body == "Standup\nin 5"


async def test_on_a_phone_no_page_scrolls_sideways_and_every_field_has_a_name(stage, model, signed_in):
    page = await signed_in(viewport={"width": 375, "height": 700}, color_scheme="dark")
    model.script.append("W" * 300)
    await stage.command("owner", "routine every year on 1 March at 9am in #eng: watch " + "W" * 100)
    id = id_in(await stage.command("owner", f"prompt every day at 3am in #eng: read https://example.com/{'w' * 200}"))
    await stage.command("owner", f"run {id}")
    await stage.post("eng", "WWW")
    await page.goto(f"/scheduler/{id}")
    run = await page.locator("#history tbody a").first.get_attribute("href")
    for address in ("/", "/scheduler/new", f"/scheduler/{id}", run, "/heartbeat", "/tasks", "/report", "/tokens"):
        await page.goto(address)
        await page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
        assert await page.evaluate("document.documentElement.scrollWidth") == 375, address
        fields = page.locator("input:not([type=hidden]), select, textarea")
        assert await fields.evaluate_all("all => all.every(one => one.labels.length || one.ariaLabel)"), address


async def test_without_javascript_an_edit_changes_only_what_was_touched(stage, signed_in):
    page = await signed_in(java_script_enabled=False)
    id = id_in(await stage.command("owner", 'remind #eng every day at 3am "one\n\n  two & <three>"'))
    await page.goto(f"/scheduler/{id}")
    await page.get_by_role("button", name="Save changes").click()
    await expect(page.get_by_role("status")).to_contain_text("nothing was changed")
    await page.get_by_label("When", exact=True).fill("every day at 4am")
    await page.get_by_role("button", name="Save changes").click()
    await expect(page.locator(".times time").first).to_contain_text("4am")
    await expect(page.get_by_label("Text", exact=True)).to_have_value("one\n\n  two & <three>")


async def test_leaving_a_changed_editor_asks_first_and_saving_does_not(stage, signed_in):
    page, asked = await signed_in(), []

    async def stay(dialog):
        asked.append(dialog.type)
        await dialog.dismiss()

    page.on("dialog", stay)
    await page.goto("/scheduler/new")
    await page.get_by_label("Text", exact=True).fill("Standup")
    await page.get_by_label("When", exact=True).fill("every day at 4am")
    async with page.expect_event("dialog"):
        await page.get_by_role("link", name="Report").click(no_wait_after=True)
    await page.get_by_role("button", name="Schedule it").click()
    await expect(page.get_by_role("status")).to_contain_text("is scheduled")
    assert asked == ["beforeunload"]
