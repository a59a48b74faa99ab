"""Links, sessions and tokens, and what is refused before any route."""

import hashlib
import re
from datetime import timedelta

import pytest
from sqlalchemy import select

from tests.bot import Bot, on
from tests.site import Web
from whenbot.store.tables import pass_
from whenbot.web.site import COOKIE

slack = on("slack")


async def test_a_link_comes_privately_outlasts_a_preview_and_works_once(stage, model, monkeypatch):
    monkeypatch.setenv("WHENBOT_WEB", "127.0.0.1:8340")
    async with Bot(stage) as bot:
        answer = await stage.mention("member", "dashboard")
        link, browser = re.search(r"http://[\w.:/-]+", answer.text)[0], Web(bot).stranger()
        assert answer.private
        assert [(await browser.get(link)).status_code for _ in range(2)] == [200, 200]
        signed = await browser.post(link)
        assert (signed.status_code, "HttpOnly" in signed.headers["set-cookie"]) == (303, True)
        assert (await browser.post(link)).status_code == 401


@slack
async def test_a_link_lasts_ten_minutes_and_an_outsider_gets_none(stage, bot, web):
    link = await web.site.passes.link(await web.actor("member"), bot.now)
    bot.now += timedelta(minutes=10)
    assert (await web.stranger().post(link)).status_code == 401
    assert "belong to this workspace" in (await stage.mention("outsider", "dashboard")).text


@slack
async def test_no_secret_is_stored(stage, bot, web):
    secrets = (await web.browser("member")).cookies[COOKIE], (await web.program("member")).headers["Authorization"][7:]
    rows = await bot.database.read(lambda connection: connection.execute(select(pass_)).all())
    assert (len(rows), [secret in str(rows) for secret in secrets]) == (2, [False, False])


@slack
async def test_a_form_needs_its_token_and_our_own_origin(stage, bot, web):
    browser = await web.browser("member")
    cookie = browser.cookies[COOKIE]
    form = {"csrf": hashlib.sha256(f"csrf:{cookie}".encode()).hexdigest()}
    assert (await browser.post("/signout", data={"csrf": "é"})).status_code == 403
    assert (await browser.post("/signout", data=form, headers={"Origin": "http://127.0.0.1:9"})).status_code == 403
    assert (await browser.post("/signout", data=form)).status_code == 303
    assert (await web.stranger(Cookie=f"{COOKIE}={cookie}").post("/signout", data=form)).status_code == 401


@slack
@pytest.mark.parametrize(("host", "status"), [("example.com:8340", 421), ("localhost:8340", 200), ("[::1]:8340", 200)])
async def test_only_our_own_names_are_answered_and_always_under_the_policy(stage, bot, web, host, status):
    answer = await web.stranger(Host=host).get("/static/site.css")
    assert (answer.status_code, "default-src 'none'" in answer.headers["content-security-policy"]) == (status, True)


@slack
async def test_a_body_past_the_limit_is_refused_unread(stage, bot, web):
    assert (await web.stranger().post("/signin/x", content=b"x" * 256_001)).status_code == 413


@slack
async def test_a_busy_program_leaves_chat_its_look_ups_and_still_soon_loses_a_right(stage, bot, web):
    for channel in ("eng", "support"):
        await stage.command("member", f'remind #{channel} every hour "tick"')
    program, before = await web.program("admin"), len(stage.server.calls)
    for _ in range(30):
        assert (await program.get("/api/schedules")).text.count("tick") == 2
    assert len(stage.server.calls) - before == 12
    await stage.remove("admin")
    bot.now += timedelta(seconds=5)
    assert (await program.get("/api/schedules")).status_code == 403
