"""`/healthz`, and the pulse that it goes by."""

import asyncio
import threading
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import timedelta

import httpx2
import pytest

from tests.bot import on
from tests.exchange import import_into
from tests.site import ORIGIN
from whenbot.engine.pulse import Pulse
from whenbot.store import pulses
from whenbot.store.pulses import Signs
from whenbot.web import health
from whenbot.web.app import create_app
from whenbot_discord import gateway
from whenbot_slack import connection

slack = on("slack")


class Monitor:
    def __init__(self, bot, site):
        self.bot, self.pulse = bot, Pulse(bot.database, bot.adapter, bot.claimer.step)
        self.client = httpx2.AsyncClient(transport=httpx2.ASGITransport(create_app(site)), base_url=ORIGIN)

    async def after(self, claiming=True, alive=True, **elapsed):
        """The checks that fail once that time has passed."""
        self.bot.now += timedelta(**elapsed)
        if alive and claiming:
            await self.pulse.claiming(self.bot.now)
        if alive:
            await self.pulse.step(self.bot.now)
        answer = await self.client.get("/healthz")
        assert answer.status_code == (503 if answer.json()["failing"] else 200)
        return answer.json()["failing"]


@pytest.fixture
async def monitor(bot, web):
    await becomes(lambda: bot.adapter.is_connected)
    return Monitor(bot, web.site)


@pytest.fixture
def apart(bot, web):
    """From a process with no token and no connection."""
    settings = web.site.settings.model_copy(update={"slack_bot_token": None})
    return Monitor(bot, replace(web.site, settings=settings, adapters={}))


async def becomes(condition):
    """An adapter gives no signal that it has gained or lost its connection."""
    while not condition():
        await asyncio.sleep(0)


@asynccontextmanager
async def outage(stage):
    if stage.platform == "slack":
        token, stage.server.tokens["app"] = stage.server.tokens["app"], "another"
        stage.server.drop_sockets()
        yield
        stage.server.tokens["app"] = token
    else:
        stage.gateway.down = True
        await stage.gateway.hang_up()
        yield
        stage.gateway.down = False


@slack
async def test_a_start_is_given_a_few_seconds_and_no_more(stage, bot, monitor):
    answer = await monitor.client.get("/healthz")
    assert (answer.status_code, answer.json()["status"]) == (200, "starting")
    assert await monitor.after(seconds=15, alive=False) == ["clock", "platforms"]


@slack
async def test_a_stalled_clock_is_red_until_it_goes_again(stage, bot, monitor):
    assert await monitor.after(seconds=1) == []
    assert await monitor.after(seconds=30, claiming=False) == []
    assert await monitor.after(seconds=30, claiming=False) == ["clock"]
    assert await monitor.after(seconds=10) == []


@pytest.mark.thorough
async def test_an_outage_is_red_and_a_reconnection_is_not(stage, bot, monitor, monkeypatch):
    monkeypatch.setattr(connection, "FIRST_WAIT", 0.01)
    monkeypatch.setattr(gateway, "FIRST_PAUSE", 0.01)
    assert await monitor.after(seconds=1) == []
    async with outage(stage):
        await becomes(lambda: not bot.adapter.is_connected)
        assert await monitor.after(seconds=20) == []
        assert await monitor.after(seconds=30) == ["platforms"]
    await becomes(lambda: bot.adapter.is_connected)
    assert await monitor.after(seconds=10) == []


@slack
async def test_a_post_that_is_overdue_is_red_until_it_is_sent(stage, bot, monitor):
    await stage.command("member", "remind me in 1 minute to stretch")
    assert await monitor.after(minutes=1) == []
    assert await monitor.after(minutes=2) == ["work"]
    await bot.deliver()
    assert await monitor.after(seconds=1) == []


@slack
async def test_closed_dms_and_an_old_terminal_schedule_are_harmless(stage, bot, monitor):
    rows = [f"in 1 minute,{place},hello" for place in ("terminal:me", f"slack:{stage.ids['closed']}")]
    await import_into(bot, "\n".join(["when,to,text", *rows]))
    await bot.database.write(pulses.record, "terminal", Signs(bot.now, bot.now))
    await monitor.after(minutes=1)
    await bot.deliver()
    assert await bot.outcomes() == ["failed"]
    assert await monitor.after(hours=1) == []


@slack
async def test_a_platform_that_was_taken_out_is_red_for_a_day_and_only_while_it_has_schedules(stage, bot, monitor):
    await bot.database.write(pulses.record, "discord", Signs(bot.now, bot.now))
    assert await monitor.after(minutes=5) == []
    await import_into(bot, "when,to,text\nevery hour,discord:4567,hello")
    assert await monitor.after(hours=2) == ["work", "platforms"]
    assert await monitor.after(days=1) == []


@slack
async def test_a_process_apart_sees_the_bot_die_and_does_not_forget_it(stage, bot, apart):
    await stage.command("member", "remind me every hour to stretch")
    assert await apart.after(seconds=1) == []
    assert await apart.after(minutes=1, alive=False) == ["clock", "platforms"]
    assert await apart.after(days=9, alive=False) == ["clock", "work", "platforms"]


@slack
async def test_one_connected_process_is_enough(stage, bot, monitor):
    assert await monitor.after(minutes=1) == []
    await bot.database.write(pulses.record, "slack", Signs(claimed_at=bot.now))
    assert await monitor.after(seconds=5, alive=False) == []


@slack
async def test_the_pulse_is_written_every_ten_seconds_and_wakes_nobody(stage, bot, monitor):
    written = set()
    for _ in range(30):
        await monitor.after(seconds=1)
        written.add((await bot.database.read(pulses.latest))["slack"])
    assert (len(written), bot.changed.is_set()) == (3, False)


@slack
async def test_a_database_that_hangs_is_red_and_is_asked_only_once(stage, bot, monitor, monkeypatch):
    looks, freed = [], threading.Event()
    monkeypatch.setattr(health, "PATIENCE", 0.05)
    monkeypatch.setattr(pulses, "latest", lambda _: looks.append(freed.wait(30)) or {})
    answers = [await monitor.after(seconds=2, alive=False) for _ in range(3)]
    freed.set()
    await becomes(lambda: looks)
    assert (answers, len(looks)) == ([["database"]] * 3, 1)


@slack
async def test_a_database_that_cannot_be_read_is_red_even_at_the_start(stage, bot, monitor):
    await bot.database.write(lambda it: it.exec_driver_sql("DROP TABLE pulse"))
    assert await monitor.after(alive=False) == ["database"]


@slack
async def test_overdue_work_is_red_on_a_platform_that_was_never_served(stage, bot, monitor):
    await import_into(bot, "when,to,text\nevery hour,discord:4567,hello")
    assert await monitor.after(minutes=5) == []
    assert await monitor.after(hours=2) == ["work"]
