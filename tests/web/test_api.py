"""Schedules, runs and tasks through the JSON API."""

import asyncio
import json

import pytest

from tests.bot import id_in, on
from tests.cli import whenbot
from tests.site import Web
from tests.stages.model import Call
from whenbot.platforms.posts import Fault, PlatformError

slack = on("slack")
STANDUP = {"text": "Standup in 5", "when": "every weekday at 3pm", "to": "#eng", "name": "standup"}


def refusal(answer):
    return answer.status_code, answer.json()["code"], set(answer.json()["fields"])


async def test_a_schedule_is_added_sent_changed_paused_resumed_and_removed(stage, bot, web):
    api, eng = await web.program("member"), f"{stage.platform}:{stage.ids['eng']}"
    added = await api.post("/api/schedules", json=STANDUP)
    assert (added.status_code, added.json()["next"], added.json()["to"]) == (201, "2026-02-11T20:00:00Z", eng)
    assert (await api.get(added.headers["Location"])).json() == added.json()
    await bot.advance(minutes=40)
    assert "Scheduled by member" in (await stage.post("eng", "Standup in 5")).text

    status = (await api.get("/api/schedules/standup/status")).json()
    assert (status["last_run"]["outcome"], len(status["upcoming"])) == ("succeeded", 5)
    (delivery,) = (await api.get(f"/api/runs/{status['last_run']['id']}")).json()["deliveries"]
    assert (delivery["to"], delivery["status"], delivery["link"].startswith("http")) == (eng, "sent", True)

    changed = (await api.patch("/api/schedules/standup", json={"text": "Now", "to": "me", "version": 1})).json()
    assert (changed["text"], changed["when"], changed["version"]) == ("Now", added.json()["when"], 2)
    assert stage.ids["member"] in changed["to"]
    paused = (await api.post("/api/schedules/standup/pause", json={"until": "1 March"})).json()
    assert (paused["status"], paused["resumes"]) == ("paused", "2026-03-01T05:00:00Z")
    assert (await api.post("/api/schedules/standup/resume")).json()["status"] == "active"
    assert (await api.delete("/api/schedules/standup")).json()["status"] == "cancelled"
    assert (await api.get("/api/schedules")).json()["schedules"] == []


@slack
async def test_no_route_answers_without_a_token_and_a_cookie_will_not_do(stage, bot, web):
    paths = (await (await web.program("member")).get("/api/openapi.json")).json()["paths"]
    routes = [(method, path.replace("{id}", "x")) for path in paths for method in paths[path]]
    for client in (web.stranger(), web.stranger(Authorization="Bearer wb_wrong"), await web.browser("owner")):
        answers = [await client.request(*route) for route in [*routes, ("get", "/api/openapi.json")]]
        assert {refusal(answer)[:2] for answer in answers} == {(401, "not_signed_in")}
    assert len(routes) == 16


async def test_a_token_can_do_only_what_its_holder_could_in_chat(stage, bot, web):
    guest, member, other, admin = [await web.program(name) for name in ("guest", "member", "other", "admin")]
    assert refusal(await guest.post("/api/schedules", json=STANDUP)) == (403, "not_allowed", {"to"})
    assert (await member.post("/api/schedules", json=STANDUP | {"kind": "prompt"})).status_code == 403
    mine = (await member.post("/api/schedules", json=STANDUP | {"to": "me"})).json()
    path = f"/api/schedules/{mine['id']}"
    tries = [other.delete(path), other.patch(path, json={"text": "x"}), other.post(f"{path}/run")]
    tries += [admin.patch(path, json={"text": "x"}), admin.get("/api/tasks"), admin.post("/api/wake")]
    assert [(await one).status_code for one in tries] == [403] * 6
    await stage.remove("member")
    assert (await member.get("/api/schedules")).status_code == 403


@slack
async def test_an_admin_learns_only_that_a_private_schedule_exists_and_can_pause_it(stage, bot, web):
    id = id_in(await stage.command("member", 'remind #secret every hour "the merger"', channel="secret"))
    await bot.advance(hours=1)
    admin, (past,) = await web.program("admin"), await bot.runs()
    paths = ("schedules", f"schedules/{id}", f"schedules/{id}/status", f"schedules/{id}/runs", "runs")
    answers = [*[await admin.get(f"/api/{path}") for path in paths], await admin.post(f"/api/schedules/{id}/pause")]
    assert {answer.status_code for answer in answers} == {200}
    assert not [one for one in answers for word in ("merger", stage.ids["secret"], past.run.id) if word in one.text]
    known = {name for name, value in answers[-1].json().items() if value is not None}
    assert (known, answers[-1].json()["status"]) == ({"id", "kind", "status", "author", "readable"}, "paused")
    assert (await admin.get("/api/schedules?q=merger")).json()["total"] == 0
    assert (await admin.get(f"/api/runs/{past.run.id}")).status_code == 404


@slack
async def test_each_fault_is_told_at_its_field(stage, bot, web):
    api = await web.program("member")
    wrong = {"text": "x" * 4_001, "when": "whenever", "to": "@nobody", "late": "a bit"}
    assert refusal(await api.post("/api/schedules", json=wrong)) == (422, "invalid", set(wrong))
    assert refusal(await api.post("/api/schedules", json={"txet": "x"})) == (422, "invalid", {"txet", "when"})
    for place in ("#nowhere", "here", ""):
        assert refusal(await api.post("/api/schedules", json=STANDUP | {"to": place}))[::2] == (422, {"to"})
    assert await bot.stored() == []


@slack
async def test_a_platform_that_does_not_answer_is_no_fault_of_the_request(stage, bot, web, monkeypatch):
    async def silence(*_):
        raise PlatformError(Fault.RETRY, "Slack didn't answer in time.")

    api = await web.program("member")
    monkeypatch.setattr(bot.adapter, "channel", silence)
    assert refusal(await api.post("/api/schedules", json=STANDUP)) == (503, "unavailable", set())


@slack
async def test_a_twin_is_saved_only_once_its_own_question_is_confirmed(stage, bot, web):
    api, twin = await web.program("member"), STANDUP | {"name": ""}
    await api.post("/api/schedules", json=twin)
    asked = await api.post("/api/schedules", json=twin)
    assert (refusal(asked)[:2], "already sends" in asked.json()["error"]) == ((409, "needs_confirmation"), True)
    assert (await api.post("/api/schedules", json=twin | {"confirm": "yes"})).status_code == 409
    assert (await api.post("/api/schedules", json=twin | {"confirm": asked.json()["confirm"]})).status_code == 201
    assert len(await bot.stored()) == 2


@slack
async def test_of_two_updates_to_one_version_only_one_is_saved(stage, bot, web):
    api = await web.program("member")
    await api.post("/api/schedules", json=STANDUP)
    changes = [{"text": text, "version": 1} for text in ("one", "two")]
    answers = await asyncio.gather(*(api.patch("/api/schedules/standup", json=change) for change in changes))
    saved, refused = sorted(answers, key=lambda answer: answer.status_code)
    assert (refusal(refused)[:2], (await bot.only()).text) == ((409, "changed"), saved.json()["text"])
    assert (await api.patch("/api/schedules/standup", json=changes[0])).status_code == 409


@slack
async def test_a_list_is_filtered_searched_and_paged_to_an_end(stage, bot, web):
    api = await web.program("operator")
    eng, support = (f"slack:{stage.ids[name]}" for name in ("eng", "support"))
    for n, more in enumerate([{}, {"status": "paused"}, {"to": support}, {"kind": "prompt"}], 1):
        await api.post("/api/schedules", json={"text": f"number{n}", "when": f"in {n} hours", "to": eng} | more)
    await stage.command("member", "remind me in 9 hours to number5")

    async def numbers(**query):
        found = (await api.get("/api/schedules", params=query)).json()
        return [int(one["text"][-1]) for one in found["schedules"]], found["next_page"]

    assert [await numbers(limit=3, page=page) for page in (1, 2, 3)] == [([1, 3, 4], 2), ([5, 2], None), ([], None)]
    queries = {"status": "paused"}, {"to": support}, {"kind": "prompt"}, {"q": "NUMBER1"}
    assert [(await numbers(**query))[0] for query in queries] == [[2], [3], [4], [1]]
    assert (await numbers(author=f"slack:{stage.ids['member']}"))[0] == [5]


@slack
async def test_runs_are_paged_and_the_command_line_gives_the_same_json(stage, bot, web, model):
    api = await web.program("owner")
    model.script += [Call("save_to_memory", {"text": "It rains."}), "Wet."]
    await api.post("/api/schedules", json={"kind": "prompt", "text": "look out", "when": "every hour", "name": "sky"})
    for _ in range(3):
        await bot.advance(hours=1)
    first = (await api.get("/api/schedules/sky/runs?limit=2")).json()
    rest = (await api.get("/api/schedules/sky/runs", params={"cursor": first["next_cursor"]})).json()
    in_full = [(await api.get(f"/api/runs/{run['id']}")).json() for run in first["runs"] + rest["runs"]]
    assert (in_full[2]["result"], in_full[2]["steps"][0]["tool"]) == ("Wet.", "save_to_memory")
    assert rest["next_cursor"] is None
    printed = [json.loads((await asyncio.to_thread(whenbot, name, "--json")).out) for name in ("history", "list")]
    assert printed == [in_full, (await api.get("/api/schedules")).json()["schedules"]]


@slack
async def test_an_owner_wakes_a_routine(stage, bot, web):
    api = await web.program("owner")
    assert "no routine" in (await api.post("/api/wake")).json()["error"]
    id = id_in(await stage.command("owner", "routine every hour: watch #support"))
    woken = await api.post("/api/wake")
    assert (woken.status_code, woken.json()["schedule"]) == (202, id)
    assert (await api.get(woken.headers["Location"])).json()["trigger"] == "run_now"
    assert (await api.get(f"/api/schedules/{id}/status")).json()["running"]


@slack
async def test_an_owner_lists_completes_and_dismisses_tasks(stage, bot, model):
    await bot.configure("[agents.default]\ntasks = true")
    wanted = {"Call the bank": "low", "Renew the lease": "high"}
    model.script.append([Call("note_task", {"title": title, "priority": one}) for title, one in wanted.items()])
    await bot.hear(stage.dm("owner", "what a lot I have promised", answered=False))
    api = await Web(bot).program("owner")
    high, low = (await api.get("/api/tasks")).json()["tasks"]
    assert (high["title"], low["title"]) == ("Renew the lease", "Call the bank")
    assert (await api.post(f"/api/tasks/{high['id']}/complete")).json()["status"] == "completed"
    assert (await api.post(f"/api/tasks/{low['id']}/dismiss")).json()["status"] == "dismissed"
    assert (await api.get("/api/tasks")).json()["tasks"] == []
    assert (await api.post("/api/tasks/none/dismiss")).status_code == 404


@slack
@pytest.mark.parametrize("holder", ["operator", "owner"])
async def test_what_no_database_can_hold_is_refused(stage, bot, web, holder):
    api, sound = await web.program(holder), STANDUP | {"to": f"slack:{stage.ids['eng']}"}
    await api.post("/api/schedules", json=sound)
    huge = "9" * 30
    bodies = [json.dumps({name: odd}) for name in ("text", "name", "to", "confirm") for odd in ("a\0", "\ud800")]
    bodies += [json.dumps({name: f"{huge} {unit}"}) for name, unit in [("late", "days"), ("heads_up", "hours")]]
    bodies += [json.dumps({"when": f"in {huge} days"}), json.dumps({"\ud800": 1}), f'{{"version": {huge}}}']
    bodies += ['{"version": 1e999}', '{"version": NaN}', f'{{"version": {"9" * 5000}}}', "[" * 100_000, b"\xff", "{"]
    headers = {"Content-Type": "application/json"}
    answers = [await api.patch("/api/schedules/standup", content=body, headers=headers) for body in bodies]
    paths = ["schedules/%00", "schedules/%ED%A0%80", "runs/%00", "runs?cursor=%00", f"runs?cursor={huge}-{'a' * 21}"]
    paths += [f"schedules?{name}={odd}" for name, odd in [("q", "%00"), ("to", "%00"), ("page", huge), ("limit", 0)]]
    answers += [await api.get(f"/api/{path}") for path in paths]
    answers.append(await api.post("/api/schedules/standup/pause", json={"until": f"{huge} days from now"}))
    assert {answer.status_code for answer in answers} == {400, 404, 409, 422}
    assert (await bot.only()).version == 1


@slack
async def test_a_wrong_method_is_told_all_the_right_ones(stage, bot, web):
    answer = await web.stranger().put("/api/schedules/standup")
    assert (answer.status_code, answer.headers["Allow"]) == (405, "GET, HEAD, PATCH, DELETE")
    assert (await web.stranger().head("/api/schedules/standup")).status_code == 401


@slack
async def test_a_place_that_only_chat_or_the_terminal_could_find_is_refused(stage, bot, web):
    operator, member = await web.program("operator"), await web.program("member")
    for to in ("#eng", "me", "slack:#eng,me"):
        answer = await operator.post("/api/schedules", json=STANDUP | {"to": to})
        assert (refusal(answer), "which platform" in answer.text) == ((422, "invalid", {"to"}), True)
    answer = await member.post("/api/schedules", json=STANDUP | {"to": "#eng,@other"})
    assert answer.json()["error"] == "I can't look up @other by name. Give their user ID, like `slack:U0123`."
    assert await bot.stored() == []


@slack
async def test_a_phrases_own_start_or_end_replaces_one_that_was_not_sent(stage, web):
    api, address = await web.program("member"), "/api/schedules/standup"
    added = (await api.post("/api/schedules", json=STANDUP | {"start": "1 March", "end": "1 April"})).json()
    same = (await api.patch(address, json={key: added[key] for key in ("text", "when", "to", "zone")})).json()
    assert (same["when"], same["next"]) == (added["when"], added["next"])
    later = (await api.patch(address, json={"when": added["when"].replace("3pm", "4pm")})).json()
    assert later["next"] == "2026-03-02T21:00:00Z"
    longer = (await api.patch(address, json={"when": "every day at 10am, until 1 June"})).json()
    assert (longer["next"], "1 Jun" in longer["when"]) == ("2026-03-01T15:00:00Z", True)
    both = await api.patch(address, json={"when": "every day at 9am, until 1 May", "end": "1 July"})
    assert refusal(both) == (422, "invalid", {"end"})


@slack
@pytest.mark.parametrize("until", ["for 2 days", "until Friday at 2:20pm", "Friday at 2:20pm"])
async def test_a_pause_ends_as_it_would_in_chat(stage, web, until):
    api = await web.program("member")
    await api.post("/api/schedules", json=STANDUP)
    paused = await api.post("/api/schedules/standup/pause", json={"until": until})
    assert paused.json().get("resumes") == "2026-02-13T19:20:00Z"
