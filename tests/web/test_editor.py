"""The editor, as a browser with no JavaScript uses it, and its live preview."""

import asyncio

from tests.bot import id_in, on
from tests.web.markup import Page
from whenbot.config.errors import StoreUnavailable
from whenbot.schedules.passes import Passes
from whenbot.store import people

slack = on("slack")
STANDUP = {"text": "Standup in 5", "when": "every weekday at 9:25am", "to": "#eng"}


async def test_a_new_schedule_is_saved_shown_and_sent(stage, bot, visit):
    form = await visit("member", "/scheduler/new")
    assert (form.values["to"], form.values["zone"]) == ("me", "America/New_York")
    assert not form.values.keys() & {"kind", "gate", "agent"}
    page = await form.press("Schedule it", **STANDUP)
    assert page.texts("[role=status]") == ["Standup in 5 is scheduled."]
    assert page.texts(".times time")[::4] == ["Thu 12 Feb, 9:25am", "Wed 18 Feb, 9:25am"]
    assert not (await Page.at(page.browser, page.address)).all("[role=status]")
    await bot.advance(hours=19, minutes=5)
    assert [post.body for post in stage.posts("eng")] == ["Standup in 5"]


@slack
async def test_errors_show_at_their_fields_and_what_was_typed_is_kept(stage, bot, visit):
    typed = {"text": "one\n  two", "when": "whenever", "to": "#eng, @Somebody", "heads_up": "soonish"}
    page = await (await visit("member", "/scheduler/new")).press("Schedule it", **typed)
    assert (page.status, page.errors.keys(), await bot.stored()) == (422, {"when", "to", "heads_up"}, [])
    assert "slack:U0123" in page.errors["to"]
    assert typed.items() <= page.values.items()
    assert page.texts("details[open] summary") == ["Posting"]
    await page.press("Schedule it", when="tomorrow at 9am", to=f"me slack:{stage.ids['other']}", heads_up="")
    assert ((saved := await bot.only()).text, [to.name for to in saved.targets]) == ("one\n  two", ["member", "other"])


@slack
async def test_a_form_that_is_sent_twice_makes_one_schedule(stage, bot, visit):
    for name, to in (("operator", "slack:#eng"), ("member", "#support")):
        form, typed = await visit(name, "/scheduler/new"), STANDUP | {"to": to}
        pages = await asyncio.gather(*(form.press("Schedule it", **typed) for _ in range(2)))
        pages.append(await form.press("Schedule it", **typed))
        assert len({(page.status, page.address) for page in pages}) == 1
    assert len(await bot.stored()) == 2
    await form.press("Schedule it", **typed | {"text": "after going back"})
    assert len(await bot.stored()) == 3


@slack
async def test_what_was_not_touched_is_saved_exactly_as_it_was(stage, bot, rows, visit):
    before = await rows.schedule(
        "message", text="\nfirst\r\n\nsecond\rthird \n", when="every 3 days", next_slot=bot.now
    )
    page = await (await visit("owner", f"/scheduler/{before.id}")).press("Save changes")
    assert ("nothing was changed" in page.text, await bot.only()) == (True, before)
    await page.press("Save changes", name="renamed")
    after = await bot.only()
    assert (after.name, after.text, after.rule_json) == ("renamed", before.text, before.rule_json)


async def test_places_show_by_name_and_stay_the_same_places(stage, bot, visit):
    request = (
        f"prompt every day at 3pm in {stage.tag('eng')} and {stage.tag('other')}: summarise {stage.tag('support')}"
    )
    page = await visit("owner", f"/scheduler/{id_in(await stage.command('owner', request))}")
    assert (page.values["to"], page.values["text"]) == ("#eng, @other", "summarise #support")
    page = await page.press("Save changes", to="@other, me, #support", text="shorten #support, not `#support`")
    saved = await bot.only()
    assert {to.id for to in saved.targets} == {stage.ids[name] for name in ("other", "owner", "support")}
    assert saved.text.startswith(f"shorten <#{stage.ids['support']}")
    assert saved.text.endswith(", not `#support`")


@slack
async def test_the_operator_names_a_channel_with_its_platform(stage, bot, visit):
    page = await (await visit("operator", "/scheduler/new")).press("Schedule it", **STANDUP)
    assert "slack:#eng" in page.errors["to"]
    page = await page.press("Schedule it", to="slack:#eng")
    await bot.advance()
    assert (await bot.only()).targets[0].id == stage.ids["eng"]
    assert (await Page.at(page.browser, page.address)).values["to"] == "slack:#eng"


@slack
async def test_of_two_editors_the_second_is_shown_the_firsts_change_and_loses_nothing(stage, bot, visit):
    address = f"/scheduler/{id_in(await stage.command('member', 'remind #eng every day at 3pm to stretch'))}"
    first, second = await visit("member", address), await visit("member", address)
    await first.press("Save changes", to="#support", text="walk")
    page = await second.press("Save changes", to="me, #secret", when="every day at 4pm")
    assert (page.errors.keys(), page.values["text"]) == ({"text", "to"}, "walk")
    assert "“#support”" in page.errors["to"]
    assert (await bot.only()).version == 2
    await page.press("Save changes")
    saved = await bot.only()
    assert (saved.text, saved.rule.describe(), len(saved.targets)) == ("walk", "every day at 4pm", 2)


@slack
async def test_a_question_is_agreed_to_only_for_the_values_that_it_was_asked_about(stage, bot, visit):
    typed = STANDUP | {"kind": "prompt", "text": "summarise #secret"}
    asked = await (await visit("owner", "/scheduler/new")).press("Schedule it", **typed)
    assert "reads #secret, which is private" in asked.text
    again = await asked.press("Yes, save it", to="#support")
    assert await bot.stored() == []
    await again.press("Yes, save it")
    assert (await bot.only()).confirmed == (stage.ids["secret"],)


@slack
async def test_a_form_that_has_been_damaged_saves_nothing(stage, bot, visit):
    page = await (await visit("member", "/scheduler/new")).press("Schedule it", **STANDUP, opening="{}")
    assert (page.status, "out of date" in page.text, await bot.stored()) == (422, True, [])


@slack
async def test_the_preview_is_in_the_readers_zone_and_clock_and_does_not_ask_who_they_are(stage, bot, visit):
    await bot.database.write(people.set_profile, "slack", stage.ids["member"], zone="Europe/Berlin", clock24=True)
    form = await visit("member", "/scheduler/new")
    bot.adapters.clear()

    async def preview(when):
        return Page(None, await form.browser.post("/scheduler/preview", data=form.values | {"when": when}))

    times = (await preview("every day at 9am New York time")).texts("time")
    assert times == [f"{day} Feb, 15:00" for day in ("Thu 12", "Fri 13", "Sat 14", "Sun 15", "Mon 16")]
    assert "whenever" in (await preview("whenever")).text
    assert (await preview("")).text == ""


@slack
async def test_a_form_outlasts_a_passing_fault(stage, bot, visit, monkeypatch):
    async def fail(*_):
        raise StoreUnavailable("It is locked.")

    form, text = await visit("member", "/scheduler/new"), 'one "<b>"\n  two'
    with monkeypatch.context() as patch:
        patch.setattr(Passes, "find", fail)
        page = await form.press("Schedule it", **STANDUP | {"text": text})
    assert (page.status, "Nothing was saved" in page.text, await bot.stored()) == (503, True, [])
    await page.press("Try again")
    assert (await bot.only()).text == text


@slack
async def test_someone_who_was_signed_out_gets_their_words_back_as_text(stage, bot, visit):
    form = await visit("member", "/scheduler/new")
    form.browser.cookies.clear()
    page = await form.press("Schedule it", **STANDUP | {"text": "</pre><b>Hello</b>"})
    assert (page.status, "Nothing was saved" in page.text, await bot.stored()) == (401, True, [])
    assert {"</pre><b>Hello</b>", STANDUP["when"], "#eng"} <= set(page.texts("pre"))
