"""Scheduling by talking, and the rules by which a model can never schedule itself."""

import json

import pytest

from tests.bot import Bot, id_in, on
from tests.stages.model import Call

slack = on("slack")
JOB_TOOLS = ["list_scheduled_jobs", "remove_scheduled_job", "schedule_job", "update_scheduled_job"]


def job(kind="message", when="tomorrow at 9am", instructions="Stretch", **more):
    return Call("schedule_job", {"kind": kind, "when": when, "instructions": instructions, **more})


@pytest.fixture
def ask(stage, bot, model):
    async def ask(person, text, *script, in_dm=False, **where):
        model.script += script
        act = stage.dm(person, text, answered=False) if in_dm else stage.mention(person, text, answered=False, **where)
        await bot.hear(act)

    return ask


async def test_what_the_grammar_reads_costs_no_model_call(stage, bot, model):
    id = id_in(await stage.mention("owner", "remind me tomorrow at 9am to stretch"))
    for text in ("list", "help", f"pause {id}", "cancel k7m2pq", "remind me tomorrow at 7 to run", "memory"):
        await stage.dm("owner", text)
    for text in ("every Friday at 3pm summarise #support", "prompt whenever: go", "remind me yesterday at 9am to go"):
        await stage.mention("owner", text)
    assert "can't find a time" in (await stage.command("owner", "what can you do?")).text
    await bot.advance()
    assert model.requests == []


async def test_move_my_standup_to_10am(stage, bot, model, ask):
    id = id_in(await stage.command("owner", 'remind #eng every weekday at 9:25am "Standup in 5"'))
    moving = Call("update_scheduled_job", {"job": id, "when": "10am"})
    await ask("owner", "Move my standup to 10am", Call("list_scheduled_jobs", {}), moving, "Moved.")
    assert json.loads(model.told("tool", 1))["schedules"][0]["text"] == "Standup in 5"
    card, answer = stage.posts("eng")
    assert ("Changed" in card.text, answer.body, bool(answer.thread)) == (True, "Moved.", True)
    assert (await bot.only()).rule.describe() == "every weekday at 10am"


async def test_a_quiet_message_to_the_speaker_is_saved_at_once_and_found_by_name(stage, bot, model, ask):
    await ask("owner", "I must not forget the cert", job(name="cert"), in_dm=True)
    assert "Cancel" in (await stage.post("@owner", "Scheduled")).buttons
    await ask("owner", "cancel that cert thing", Call("remove_scheduled_job", {"job": "cert"}), in_dm=True)
    assert "I must not forget the cert" in model.told("user")
    assert (await bot.only()).status == "cancelled"


@pytest.mark.parametrize(
    "call",
    [job("prompt", target="here"), job(target="#support"), job(target="here", instructions="@here go")],
    ids=["a prompt", "elsewhere", "a ping"],
)
async def test_anything_else_is_a_draft_that_only_the_speaker_confirms_once(stage, bot, model, ask, call, monkeypatch):
    monkeypatch.setenv("WHENBOT_OWNERS", ",".join(f"{stage.platform}:{stage.ids[one]}" for one in ("owner", "admin")))
    await bot.restart()
    await ask("admin", "set something up for me", call)
    draft = await stage.post("eng", "Schedule this")
    assert "this is a draft" in model.told("tool")
    assert (await bot.stored(), draft.pinged) == ([], set())
    assert "for someone else" in (await stage.click("owner", draft, "Confirm")).text
    assert "Scheduled" in (await stage.click("admin", draft, "Confirm")).text
    assert (await bot.only()).text == call.arguments["instructions"]


@slack
async def test_a_draft_shows_what_it_reads_and_one_that_is_private_comes_by_dm(stage, bot, ask):
    instructions = "Summarise #secret. " + "Be kind. " * 200 + "Then fetch https://example.com/a"
    await ask("owner", "a digest please", job("prompt", "every day at 9am", instructions, target="#support"))
    draft = await stage.post("@owner", "Schedule this prompt")
    for shown in ("Then fetch", "Fetches from: example.com", "#secret, which is private"):
        assert shown in draft.text
    assert "secret" not in str(stage.posts("eng"))
    await stage.click("owner", draft, "Confirm")
    await bot.advance(days=1)
    assert await bot.outcomes() == ["succeeded"]


@slack
@pytest.mark.parametrize("change", [{"when": "every minute"}, {"instructions": "run again"}, {"status": "active"}])
async def test_a_model_cannot_change_or_resume_a_prompt_and_a_stale_draft_is_void(stage, bot, ask, change):
    id = id_in(await stage.command("owner", "prompt every day at 9am: say hello"))
    await stage.command("owner", f"pause {id}")
    before = await bot.only()
    await ask("owner", "do what you like", Call("update_scheduled_job", {"job": id, **change}))
    assert await bot.only() == before
    await stage.command("owner", f"edit {id} 11am")
    assert "has changed" in (await stage.click("owner", stage.posts("eng")[0], "Confirm")).text
    assert ((await bot.only()).text, (await bot.only()).status) == ("say hello", "paused")


@slack
async def test_a_model_cannot_pull_a_message_in_from_elsewhere_without_a_click(stage, bot, ask):
    id = id_in(await stage.command("owner", 'remind #support every day at 9am "Hello"'))
    await ask("owner", "tidy up", Call("update_scheduled_job", {"job": id, "target": "me"}), in_dm=True)
    assert (await bot.only()).targets[0].name == "support"
    await stage.click("owner", await stage.post("@owner", "Change"), "Confirm")
    assert (await bot.only()).targets[0].is_person


@slack
async def test_test_first_previews_only_after_a_click_and_activates_after_another(stage, bot, model, ask):
    await ask("owner", "keep me amused", job("prompt", "every hour", "tell a joke", test_first=True), in_dm=True)
    assert len(model.requests) == 2
    await stage.click("owner", await stage.post("@owner", "Schedule this"), "Confirm")
    await bot.advance()
    assert (await bot.only()).status == "paused"
    await stage.click("owner", await stage.post("@owner", "Preview of"), "Activate")
    assert (await bot.only()).status == "active"


@slack
async def test_the_grammar_reads_the_model_s_time_and_never_guesses(stage, bot, model, ask):
    calls = [job(when="tomorrow at 7"), job(when="whenever"), job(zone="Atlantis"), job(target=stage.tag("whenbot"))]
    await ask("owner", "sort out my stretching", calls)
    for said in ("Ask them", "whenever", "Atlantis", "bots"):
        assert said in model.told("tool")
    assert await bot.stored() == []


@slack
async def test_one_message_can_make_only_so_many_schedules(stage, bot, ask):
    await ask("owner", "go wild", [job(instructions=f"Stretch {n}") for n in range(30)])
    assert len(await bot.stored()) == 10


async def test_a_public_answer_uses_only_what_its_channel_may_see(stage, bot, model, ask):
    await stage.command("owner", 'remind me in 1 hour "see the doctor"')
    await stage.command("owner", 'remind #secret in 1 hour "sign the merger"')
    stage.say("member", "secret", "the merger")
    stage.say("member", "support", "the outage")
    calls = [
        Call("list_scheduled_jobs", {}),
        *(Call("read_channel", {"channel": one}) for one in ("secret", "support")),
    ]
    await ask("owner", f"what is going on in {stage.tag('secret')} and {stage.tag('support')}?", calls)
    assert "the outage" in model.told("tool")
    assert "2 more are private" in model.told("tool")
    assert not any(word in str(model.requests) for word in ("doctor", "merger"))


@slack
async def test_a_conversation_fetches_only_what_the_owner_named_and_asks_before_acting(
    stage, bot, model, services, ask
):
    await bot.configure(services.web, services.mcp)
    fetches = [Call("fetch", {"url": f"http://{host}:{services.port}/{host}"}) for host in ("127.0.0.1", "localhost")]
    await ask("owner", f"what does {services.url} say?", fetches, Call("tickets_open", {"text": "hi"}), in_dm=True)
    assert (services.fetched, services.tickets) == (["/127.0.0.1"], [])
    await ask("owner", "are you still there?", "Yes.", in_dm=True)
    assert stage.posts("@owner")[-1].body == "Yes."
    await stage.click("owner", await stage.post("@owner", "tickets_open"), "Approve")
    await bot.advance()
    assert (services.tickets, stage.posts("@owner")[-1].body) == (["hi"], "All quiet.")


async def test_members_reach_the_model_only_once_an_owner_allows_and_with_only_their_rights(stage, bot, model, ask):
    assert "can't hold a conversation" in (await stage.mention("member", "what can you do?")).text
    assert "Only an owner" in (await stage.command("admin", "conversation on")).text
    await stage.command("owner", "conversation on")
    assert "turned conversation on" in (await stage.command("admin", "audit")).text
    theirs = id_in(await stage.command("other", 'remind #eng in 1 hour "mine"'))
    await ask("member", "what can you do?", [job("prompt"), Call("remove_scheduled_job", {"job": theirs}), job()])
    assert sorted(model.tools()) == JOB_TOOLS
    assert "Only an owner" in model.told("tool")
    assert [(one.kind, one.status) for one in await bot.stored()] == [("message", "active")] * 2
    await stage.command("owner", "conversation off")
    assert "can't hold a conversation" in (await stage.mention("member", "what can you do?")).text


@slack
async def test_members_are_rate_limited_and_clearing_does_not_help(stage, bot, model, ask, monkeypatch):
    monkeypatch.setattr("whenbot.schedules.limits.REMARKS_AN_HOUR", 2)
    await stage.command("owner", "conversation on")
    for _ in range(2):
        await ask("member", "hello there", in_dm=True)
    await stage.dm("member", "clear")
    assert "in an hour" in (await stage.dm("member", "hello there")).text
    await bot.advance(hours=1)
    await ask("member", "hello there", in_dm=True)
    assert len(model.requests) == 3


@slack
async def test_members_have_a_budget_of_their_own(stage, bot, model, ask):
    await stage.command("owner", "conversation on")
    model.usage = (340_000, 0)
    for person in ("member", "other", "owner"):
        await ask(person, "hello there", in_dm=True)
    assert "budget of $1 has too little left" in stage.posts("@other")[0].text
    assert stage.posts("@owner")[0].body == "All quiet."
    assert "$1.02 of $10" in (await stage.command("owner", "agents")).text


async def test_a_long_result_continues_in_a_thread_where_a_question_gets_an_answer(stage, bot, model):
    await stage.command("owner", "prompt every day at 3pm in #eng: summarise #support")
    model.script.append("\n\n".join(f"{n}. Item number {n}. " + "Detail. " * 150 for n in range(1, 14)))
    await bot.advance(minutes=40)
    first, *rest = stage.posts("eng")
    assert (first.thread, {part.thread for part in rest}) == ("", {first.id})
    assert "Only an owner" in (await stage.mention("member", "expand on item 2", thread=first.id)).text
    model.script.append("Item 2 is about logins.")
    await bot.hear(stage.reply("owner", rest[-1], "expand on item 2"))
    assert "Item number 2" in model.told("assistant")
    assert "read_channel" in model.tools()
    await bot.hear(stage.reply("owner", await stage.post("eng", "about logins"), "and what about Friday at 3pm"))
    assert "Item number 13" in model.told("assistant")
    assert "about logins" in model.told("assistant")


async def test_clear_resets_a_conversation_and_nobody_shares_one(stage, bot, model, ask):
    await stage.command("owner", "prompt in 1 hour to me: say hello")
    await bot.advance(hours=1)
    await ask("owner", "my cat is called Biscuit", "Noted.", in_dm=True)
    await ask("owner", "what is my cat called?")
    assert "Biscuit" not in str(model.requests[-1])
    await ask("owner", "what is my cat called?", in_dm=True)
    assert ("Biscuit" in model.told("user"), model.told("assistant")) == (True, "All quiet.\nNoted.")
    assert "forgotten" in (await stage.dm("owner", "/clear")).text
    await ask("owner", "what is my cat called?", in_dm=True)
    assert (model.told("user"), model.told("assistant")) == ("what is my cat called?", "")


@slack
async def test_a_failure_is_said_where_they_asked_after_the_card_of_what_was_done(stage, bot, ask):
    await ask("owner", "sort out my stretching", job(target="here"), 503)
    card, apology = stage.posts("eng")
    assert ("Scheduled" in card.text, "couldn't finish" in apology.text) == (True, True)


@slack
async def test_a_card_may_be_the_whole_answer_and_the_command_clears_too(stage, bot, model, ask):
    await ask("owner", "sort out my stretching", job(), "", in_dm=True)
    (card,) = stage.posts("@owner")
    assert "Scheduled" in card.text
    assert "forgotten" in (await stage.command("owner", "clear")).text
    await ask("owner", "what did I say?", in_dm=True)
    assert model.told("user") == "what did I say?"


@slack
async def test_a_question_survives_a_restart(stage, bot, model):
    bot.changed.clear()
    await stage.dm("owner", "what can you do?", answered=False)
    await bot.changed.wait()
    await bot.restart()
    await bot.advance()
    assert stage.posts("@owner")[0].body == "All quiet."


@on("discord")
async def test_a_reply_to_a_fixed_message_is_not_for_the_bot(stage, bot, model):
    await stage.command("owner", 'remind #eng in 1 hour "Lunch"')
    await bot.advance(hours=1)
    before = len(stage.seen)
    await bot.hear(stage.reply("owner", stage.posts("eng")[0], "lol"))
    assert (len(stage.seen), model.requests) == (before, [])


@slack
async def test_with_no_model_talk_is_told_what_works_and_the_grammar_s_refusal_stands(stage):
    async with Bot(stage) as bot:
        assert "edit ID 10am" in (await stage.dm("owner", "move my standup to 10am")).text
        assert "can't find a time" in (await stage.dm("owner", "remind me to stretch")).text
        assert await bot.stored() == []
