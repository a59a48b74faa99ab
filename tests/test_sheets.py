"""A schedule into a form's values and back, and the steps that no client lets a test take twice."""

import asyncio
from dataclasses import replace
from datetime import timedelta
from zoneinfo import ZoneInfo

import pytest

from tests.bot import START, id_in, on
from whenbot.chat.desk import Desk
from whenbot.platforms.events import Click, Submit
from whenbot.schedules.actors import OPERATOR, identify
from whenbot.schedules.sheets import Editor, Faulty, Key, read_rule
from whenbot.store import people
from whenbot.store.columns import new_id
from whenbot.timing import Viewpoint

slack, terminal = on("slack"), on("terminal")
NEW_YORK = Viewpoint(START, ZoneInfo("America/New_York"))
DAILY = {"text": "Sum it up", "when": "every day at 9am"}


@pytest.mark.parametrize(
    ("values", "rule"),
    [
        ({"when": "Friday 9am", "preset": "once"}, "on Fri 13 Feb 2026 at 9am"),
        ({"when": "3:10pm", "preset": "hourly"}, "every hour at :10"),
        ({"when": "5:10pm", "preset": "hourly"}, "every hour at :10, starting Wed 11 Feb 2026 at 5:10pm"),
        ({"when": "Friday 9am", "preset": "daily"}, "every day at 9am, starting Fri 13 Feb 2026"),
        ({"when": "9am", "preset": "weekdays", "start": "March 2"}, "every weekday at 9am, starting Mon 2 Mar 2026"),
        (
            {"when": "Friday 9am", "preset": "weekly", "end": "after 2 times"},
            "every Friday at 9am, until Fri 20 Feb 2026",
        ),
        (
            {"when": "9am", "preset": "monthly", "start": "1 March"},
            "every month on the 1st at 9am, starting Sun 1 Mar 2026",
        ),
        ({"when": "9am", "preset": "weekly", "start": "2 March"}, "every Monday at 9am, starting Mon 2 Mar 2026"),
        (
            {"when": "daily at 3pm", "start": "1 March", "end": "10 times"},
            "every day at 3pm, starting Sun 1 Mar 2026, until Tue 10 Mar 2026",
        ),
        ({"when": "1 March at noon", "preset": "monthly"}, "every month on the 1st at 12pm"),
        ({"when": "4 July 8am", "preset": "yearly", "end": "never"}, "every year on 4 July at 8am"),
        ({"when": "0 9 * * 1", "end": "until 1 May"}, "cron 0 9 * * 1, until Fri 1 May 2026"),
    ],
)
def test_the_time_fields_make_one_rule(values, rule):
    assert read_rule(values, NEW_YORK).describe() == rule


@pytest.mark.parametrize(
    ("values", "errors"),
    [
        ({"when": "next Friday at 9am"}, {"when": "“Fri 13 Feb” or “Fri 20 Feb”"}),
        ({"when": "blah", "start": "soonish", "end": "3/4"}, {"when": "blah", "start": "soonish", "end": "3 April"}),
        ({"when": "tomorrow 9am", "end": "1 May"}, {"end": "repeats"}),
        ({"when": "daily at 9am", "start": "1 May 2026", "end": "1 April 2026"}, {"end": "ends before"}),
        ({"when": "daily at 9am", "preset": "weekly"}, {"when": "just the first time"}),
        ({"when": "", "preset": "often"}, {"when": "Say when", "preset": "Choose"}),
    ],
)
def test_each_fault_in_a_time_is_at_its_own_field(values, errors):
    found = read_rule(values, NEW_YORK)
    assert found.keys() == errors.keys() and all(errors[key] in found[key] for key in errors)


@pytest.fixture
def apply(stage, bot):
    """Opens a sheet, changes these fields and saves it. Gives the schedule, or the errors."""

    async def apply(id="", actor=None, **typed):
        editor = Editor(bot.database, bot.settings, bot.adapters, bot.operations)
        actor = actor or await identify(bot.adapter, bot.database, bot.settings, stage.workspace, stage.ids["owner"])
        sheet = await editor.open(actor, id, bot.now)
        outcome = await editor.check(actor, sheet.filled(typed), bot.now, bot.now)
        outcome = outcome if isinstance(outcome, Faulty) else await editor.save(outcome, bot.now)
        return outcome.errors if isinstance(outcome, Faulty) else outcome

    return apply


@terminal
async def test_an_interval_keeps_its_anchor_through_a_new_name_and_a_new_end(stage, bot, apply):
    before = await apply(text="tick", when="every 90 minutes")
    await bot.advance(minutes=100)
    assert (await apply(before.id, name="tick")).rule == before.rule
    ending = await apply(before.id, end="2 times")
    assert ending.rule == replace(before.rule, end=START + timedelta(minutes=270))


@terminal
async def test_a_paused_one_off_in_the_past_can_be_renamed_and_resumes_only_with_a_new_time(stage, bot, apply):
    id = (await apply(text="tick", when="in 5 minutes", status="paused")).id
    await bot.advance(days=1)
    assert (await apply(id, name="old")).status == "paused"
    assert "passed" in (await apply(id, status="active", text="tock"))[Key.WHEN]
    resumed = await apply(id, status="active", when="in 1 hour")
    assert (resumed.status, resumed.text, resumed.next_slot) == ("active", "tick", bot.now + timedelta(hours=1))
    assert (await apply(id, status="paused")).version == resumed.version


@slack
async def test_files_and_a_thread_outlast_a_new_channel(stage, bot, apply):
    thread = stage.say("other", "eng", "Any news?")
    await stage.mention("owner", 'remind here tomorrow at 9am "See this"', thread=thread, files={"a.txt": b"a"})
    before = await bot.only()
    after = await apply(before.id, to=stage.tag("support"))
    assert {(to.name, to.thread) for to in after.targets} == {("support", ""), ("eng", thread)}
    assert after.extras.files == before.extras.files != ()


@terminal
async def test_a_saved_prompt_stays_linked_until_the_text_or_the_choice_is_changed(stage, bot, apply):
    await stage.command("owner", "prompts save digest: Sum up the week")
    assert Key.SAVED in await apply(when="daily at 9am", saved="digest")
    id = (await apply(kind="prompt", when="daily at 9am", saved="digest")).id
    steps = [{"budget": "2"}, {"saved": ""}, {"saved": "digest"}, {"text": "Mine"}]
    results = [await apply(id, **step) for step in steps]
    assert [one.options.saved for one in results] == ["digest", "", "digest", ""]
    assert [one.text for one in results] == ["Sum up the week"] * 3 + ["Mine"]


@slack
async def test_a_flow_keeps_its_version_through_an_edit(stage, bot, apply):
    source = "name: notes\nsteps:\n  - id: found\n    tool: search_memory\n    with: {query: %s}\n"
    await stage.dm("owner", f"flows save ```{source % 'one'}```")
    before = await apply(kind="flow", text="notes@1", when="daily at 9am")
    await stage.dm("owner", f"flows save ```{source % 'two'}```")
    assert (await apply(before.id, when="daily at 8am", settings="timeout 5 minutes")).options.flow.version == 1


@terminal
async def test_a_setting_that_is_taken_out_goes_back_to_its_default(stage, bot, apply):
    given = {"budget": "$3", "context": "memory plans", "settings": "timeout 5 minutes; wait 2 hours; may message me"}
    id = (await apply(kind="prompt", **DAILY, **given)).id
    after = await apply(id, budget="", context="", settings="wait 2 hours")
    assert (after.options_json, after.recipients) == ('{"wait":7200}', ())


@terminal
async def test_an_error_of_the_whole_schedule_is_put_at_the_field_behind_it(stage, bot, apply):
    await apply(**DAILY, name="taken")
    prompt = {"kind": "prompt", "budget": "$1", "context": "memory plans"}
    cases = [
        (prompt | {"routes": "no_such_tool"}, Key.ROUTES),
        (prompt | {"settings": "tools no_such_tool"}, Key.SETTINGS),
        (prompt | {"settings": "actions 3"}, Key.SETTINGS),
        (prompt | {"settings": "budget $2"}, Key.SETTINGS),
        (prompt | {"name": "taken"}, Key.NAME),
        ({"to": "#eng", "places": "discord:4567"}, Key.PLACES),
        ({"hold": "yes"}, Key.HOLD),
        ({"kind": "flow"}, Key.TEXT),
        ({"kind": "routine", "when": "every minute"}, Key.WHEN),
        ({"heads_up": "2 days"}, Key.HEADS_UP),
        ({"people": ""}, Key.TO),
    ]
    assert [list(await apply(**DAILY | typed)) for typed, _ in cases] == [[key] for _, key in cases]


@terminal
async def test_the_operator_names_places_in_words(stage, bot, apply):
    id = (await apply(actor=OPERATOR, **DAILY, places="slack:C0123")).id
    edited = await apply(id, actor=OPERATOR, text="Again")
    assert (edited.targets[0].id, edited.text, edited.rule.zone_name) == ("C0123", "Again", "America/New_York")


@pytest.fixture
def send(stage, bot):
    desk = Desk(bot.database, bot.settings, bot.adapters, bot.operations, lambda: bot.now)

    async def send(person, what, **typed):
        who = {"platform": stage.platform, "workspace": stage.workspace, "person": stage.ids[person]}
        where = {"id": new_id(), "channel": stage.ids["eng"], **who}
        if isinstance(what, str):
            return await desk.handle(Click(**where, action=what, in_public=False))
        values = {field.key: field.value for field in what.fields} | typed
        return await desk.handle(Submit(**where, form=what.id, values=values))

    return send


@slack
async def test_a_form_that_is_sent_twice_makes_one_schedule(stage, bot, send):
    form = (await send("member", "form:new")).form
    replies = await asyncio.gather(*(send("member", form, **DAILY) for _ in range(3)))
    assert sorted(reply.card.title for reply in replies) == ["Already saved", "Already saved", "Scheduled"]
    assert len(await bot.stored()) == 1


@slack
async def test_sending_a_stale_form_twice_does_not_undo_the_other_person_s_change(stage, bot, send):
    id = id_in(await stage.command("member", 'remind #eng every day at 9am "Standup"'))
    form = (await send("admin", f"form:edit:{id}")).form
    await stage.command("member", f"edit {id} 8am")
    assert [bool((await send("admin", form, text="Mine")).form) for _ in range(2)] == [True, True]
    assert (await bot.only()).rule.describe() == "every day at 8am"


@slack
async def test_a_form_is_one_person_s_and_a_right_that_is_lost_meanwhile_counts(stage, bot, send):
    await bot.database.write(people.set_profile, "slack", stage.ids["member"], granted=True)
    form = (await send("member", "form:new")).form
    assert "someone else" in str((await send("other", form, **DAILY)).card)
    await bot.database.write(people.set_profile, "slack", stage.ids["member"], granted=False)
    refusal = (await send("member", form, kind="prompt", **DAILY)).card
    assert "Only an owner" in str(refusal) and refusal.typed == "Sum it up" and not await bot.stored()


@slack
async def test_a_yes_holds_only_for_the_values_that_it_was_asked_about(stage, bot, send):
    form = (await send("owner", "form:new")).form
    typed = {"kind": "prompt", "text": "summarise #secret", "when": "daily at 9am"}
    first_yes = (await send("owner", form, **typed)).card.buttons[0]
    await send("owner", form, **typed, to=stage.tag("support"))
    asked_again = (await send("owner", first_yes.action)).card
    assert "is private" in str(asked_again) and not await bot.stored()
    await send("owner", asked_again.buttons[0].action)
    assert (await bot.only()).targets[0].name == "support"
