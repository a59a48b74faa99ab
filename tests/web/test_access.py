"""A person sees and does on the pages what they could in chat, and a stranger nothing."""

import json
import re

from fastapi.routing import iter_route_contexts

from tests.bot import START, id_in, on
from tests.site import csrf_in
from tests.web.markup import Page
from whenbot.config.settings import Settings
from whenbot.store import people, tasks
from whenbot.store.records import Task

slack = on("slack")
HOSTILE = '"><img src=x onerror=alert(1)></textarea><script>{{7*7}}</script>'


def routes(web):
    """Every one that is for a browser, with something in place of each of its parameters."""
    found = [
        (method, re.sub(r"{\w+}", "b2c3d4", route.path))
        for route in iter_route_contexts(web.app._app.routes)
        for method in route.methods or ()
        if not route.path.startswith(("/signin/", "/api/", "/metrics", "/healthz"))
    ]
    assert {("GET", "/"), ("GET", "/report"), ("POST", "/scheduler/b2c3d4/act")} <= set(found)
    return found


@slack
async def test_every_page_refuses_a_stranger_and_says_how_to_sign_in(stage, web):
    for method, path in routes(web):
        answer = await web.stranger().request(method, path)
        assert (answer.status_code, "/schedule dashboard" in answer.text) == (401, True), path


@slack
async def test_every_post_needs_the_token_of_its_own_session(stage, web):
    browser, other = await web.browser("operator"), await web.browser("operator")
    theirs = csrf_in(await other.get("/scheduler"))
    for path in (path for method, path in routes(web) if method != "GET"):
        for form in ({}, {"csrf": theirs}):
            answer = await browser.post(path, data=form)
            assert (answer.status_code, "earlier sign-in" in answer.text) == (403, True), path


@slack
async def test_only_an_owner_has_the_heartbeat_and_the_tasks(stage, visit):
    assert (await visit("owner")).texts(".tabs a") == ["Schedules", "Heartbeat", "Tasks", "Report", "Tokens"]
    page = await visit("admin")
    assert page.texts(".tabs a") == ["Schedules", "Report", "Tokens"]
    assert [(await page.browser.get(path)).status_code for path in ("/heartbeat", "/tasks")] == [403, 403]
    assert (
        await page.browser.post("/heartbeat", data={"csrf": csrf_in(await page.browser.get("/tokens")), "on": "0"})
    ).status_code == 403


async def test_the_buttons_are_those_of_the_card_that_the_person_may_press(stage, visit):
    card = await stage.command("owner", "prompt every day at 3pm in #eng: summarise #support")
    address = f"/scheduler/{id_in(card)}"
    own, admins, members = [await visit(name, address) for name in ("owner", "admin", "member")]
    assert own.acts == [label.replace("Cancel", "Cancel schedule") for label in card.buttons if label != "Edit"]
    assert (admins.acts, members.acts) == (["Pause", "Skip next", "Cancel schedule"], [])
    assert [bool(page.all("textarea")) for page in (own, admins, members)] == [True, False, False]
    assert "summarise #support" in members.text
    token = csrf_in(await admins.browser.get(address))
    for path in (address, f"{address}/act"):
        assert (await admins.browser.post(path, data={"csrf": token, "act": "run"})).status_code == 403


async def test_an_unreadable_schedule_shows_only_that_it_exists_and_whose_it_is(stage, bot, visit):
    id = id_in(await stage.command("member", f'remind {stage.tag("secret")} every day at 3pm "layoffs"'))
    await bot.advance(minutes=40)
    (past,) = await bot.runs()
    for address in ("/scheduler", f"/scheduler/{id}"):
        page = await visit("admin", address)
        assert "A private message" in page.text
        assert "by member" in page.text
        assert not re.search("layoffs|secret|3pm|Succeeded", page.source)
    assert "No schedule matches" in (await visit("admin", "/scheduler?search=layoffs")).text
    assert (await visit("admin", f"/runs/{past.run.id}")).status == 404
    cancelled = await page.press("Cancel")
    assert ("layoffs" in cancelled.source, cancelled.acts, (await bot.only()).status) == (False, [], "cancelled")
    assert (await visit("other", f"/scheduler/{id}")).status == 403
    assert "Nothing is scheduled" in (await visit("other")).text


@slack
async def test_a_right_that_is_taken_away_ends_on_a_page_that_is_already_open(stage, bot, visit):
    await bot.database.write(people.set_profile, "slack", stage.ids["member"], granted=True)
    form = await visit("member", "/scheduler/new")
    await bot.database.write(people.set_profile, "slack", stage.ids["member"], granted=False)
    refused = await form.press("Schedule it", kind="prompt", text="think", when="every day at 9am")
    assert (refused.status, await bot.stored()) == (403, [])
    await stage.remove("member")
    assert (await Page.at(form.browser, "/scheduler")).status == 403


@slack
async def test_what_people_pages_and_models_wrote_stays_text(stage, bot, rows, visit):
    routine = await rows.schedule("routine", text=HOSTILE, author_name=HOSTILE, agent=HOSTILE)
    trace = json.dumps([{"tool": HOSTILE, "arguments": {HOSTILE: HOSTILE}, "state": "done", "result": HOSTILE}])
    run = await rows.run(
        routine, "failed", reason=HOSTILE, result=HOSTILE, findings=HOSTILE, gate="wake", trace_json=trace
    )
    where = dict.fromkeys(("agent", "platform", "workspace", "circle", "schedule_id", "author"), "")
    task = Task(**where, id="t", title=HOSTILE, priority="high", link="javascript:alert(1)", created_at=START)
    await bot.database.write(tasks.add, task)
    addresses = ("/scheduler", f"/scheduler/{routine.id}", f"/runs/{run}", "/heartbeat", "/tasks")
    pages = [await visit("operator", address) for address in (*addresses, f"/scheduler/{HOSTILE[:30]}")]
    pages.append(
        await (await visit("operator", "/scheduler/new")).press("Schedule it", when=HOSTILE, to=HOSTILE, text=HOSTILE)
    )
    for page in pages:
        assert "<img src=x" in page.text, page.address
        assert not page.all("[onerror], body script, [href^=javascript], [style]"), page.address
    assert pages[-1].values["text"] == HOSTILE


@slack
async def test_a_confirmation_cannot_be_dictated_and_a_button_leads_only_to_our_own_pages(stage, rows, visit):
    schedule, page = await rows.schedule("message"), await visit("owner")
    form = {"csrf": csrf_in(await page.browser.get("/scheduler")), "act": "pause"}
    for referer in ("https://example.com//example.org/", "http://["):
        answer = await page.browser.post(f"/scheduler/{schedule.id}/act", data=form, headers={"Referer": referer})
        assert answer.headers["location"] == "/scheduler"
    for planted in ("Call-us", "pause:Call-us", "token:Call-us"):
        page.browser.cookies.delete("whenbot_news")
        page.browser.cookies.set("whenbot_news", planted)
        assert "Call-us" not in (await page.browser.get("/tokens")).text


def test_the_sites_address_drops_a_default_port_as_a_browser_does(monkeypatch):
    for given, port in (("https://a.test:443/", ""), ("http://a.test:80", ""), ("https://a.test:80", ":80")):
        monkeypatch.setenv("WHENBOT_WEB_URL", given)
        assert Settings().site == f"{given.partition(':')[0]}://a.test{port}"
