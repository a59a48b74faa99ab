"""`Idempotency-Key`."""

import asyncio

import pytest

from tests.bot import on
from tests.site import Web
from whenbot.config.errors import StoreUnavailable
from whenbot.store import once

pytestmark = on("slack")
TEA = {"text": "Tea", "when": "every day at 4pm"}
KEY = {"Idempotency-Key": "first"}


@pytest.mark.parametrize("name", ["", "tea"])
async def test_requests_that_race_add_one_schedule_and_all_get_it(stage, bot, web, name):
    api, tea = await web.program("member"), TEA | {"name": name}
    answers = await asyncio.gather(*(api.post("/api/schedules", json=tea, headers=KEY) for _ in range(6)))
    assert {(one.status_code, one.json()["id"]) for one in answers} == {(201, (await bot.only()).id)}
    assert sum("Idempotent-Replayed" in one.headers for one in answers) == 5


async def test_a_run_is_started_once_through_a_race_and_a_restart(stage, bot, web):
    api = await web.program("member")
    path = f"/api/schedules/{(await api.post('/api/schedules', json=TEA)).json()['id']}/run"
    answers = await asyncio.gather(*(api.post(path, headers=KEY) for _ in range(4)))
    await bot.restart(minutes=1)
    answers.append(await Web(bot).stranger(**api.headers).post(path, headers=KEY))
    await bot.advance()
    (past,) = await bot.runs()
    assert {(one.status_code, one.json()["run"]) for one in answers} == {(202, past.run.id)}
    assert len(stage.posts("@member")) == 1


async def test_a_key_is_for_one_request_and_one_token(stage, bot, web):
    mine, theirs = await web.program("member"), await web.program("other")
    id = (await mine.post("/api/schedules", json=TEA, headers=KEY)).json()["id"]
    for path, body in [("/api/schedules", TEA | {"text": "Coffee"}), (f"/api/schedules/{id}/run", None)]:
        answer = await mine.post(path, json=body, headers=KEY)
        assert (answer.status_code, answer.json()["code"]) == (422, "key_reused")
    assert (await theirs.post("/api/schedules", json=TEA, headers=KEY)).json()["id"] != id
    assert (len(await bot.stored()), await bot.runs()) == (2, [])


async def test_work_whose_key_cannot_be_stored_is_undone_and_leaves_the_key_free(stage, bot, web, monkeypatch):
    def full(*_):
        raise StoreUnavailable("The disk is full.")

    api = await web.program("member")
    with monkeypatch.context() as patch:
        patch.setattr(once, "add", full)
        assert (await api.post("/api/schedules", json=TEA, headers=KEY)).status_code == 503
    assert await bot.stored() == []
    assert (await api.post("/api/schedules", json=TEA, headers=KEY)).status_code == 201
