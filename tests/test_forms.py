"""The schedule form, through each platform's own adapter."""

from datetime import timedelta

from tests.bot import id_in, on
from tests.forms import fill, reopened, save
from whenbot.schedules import limits
from whenbot.schedules.actors import OPERATOR
from whenbot.store import people
from whenbot.store.states import Kind

everywhere = on("slack", "discord", "terminal")
STANDUP = {"Text": "Standup in 5", "When": "every weekday at 9:25am"}


async def standup(stage):
    return await stage.command("member", f'remind {stage.tag("eng")} every weekday at 9:25am "Standup in 5"')


@everywhere
async def test_the_command_alone_opens_a_form_that_makes_a_schedule(stage, bot):
    form = await stage.command("member", "")
    more = {"Name": "standup", "End": "1 March", "Heads-up": "5 minutes", "Send late": "never"}
    card = await save(stage, "member", form, {"Text": "Standup in 5\nBring notes", "When": "25 9 * * 1-5"} | more)
    saved = await bot.only()
    assert card.private and "Scheduled" in card.text
    assert (saved.name, saved.heads_up, saved.late_limit) == ("standup", 300, 0)
    assert saved.rule.describe() == "cron 25 9 * * 1-5, until Sun 1 Mar 2026"
    await bot.advance(hours=19, minutes=5)
    assert await stage.post("@member" if stage.platform == "terminal" else "eng", "Standup in 5\nBring notes")


@everywhere
async def test_all_errors_show_at_their_fields_and_what_was_typed_is_kept(stage, bot):
    typed = {"Text": "Water the plants", "When": "every blursday", "Time zone": "Atlantis"}
    form = await reopened(stage, "member", await fill(stage, "member", await stage.command("member", ""), typed))
    assert "blursday" in form.notes["When"] and "Atlantis" in form.notes["Time zone"]
    assert typed.items() <= form.values.items() and not await bot.stored()
    await save(stage, "member", form, {"When": "tomorrow at 8am", "Time zone": "Berlin"})
    assert ((await bot.only()).text, (await bot.only()).rule.zone_name) == ("Water the plants", "Europe/Berlin")


@everywhere
async def test_an_owner_can_set_every_capability_and_finds_each_again(stage, bot):
    await bot.configure('[agents.analyst]\ninstructions = "Be brief."')
    shown = {
        "Text": "Sum it up",
        "When": "every day at 9am",
        "Status": "Paused",
        "Description": "For the leads",
        "Send late": "within 2 hours",
        "Line above the result": "News",
        "Replace the previous post": "Yes",
        "Gate": "when https://example.com changes",
        "Other settings": "timeout 10 minutes",
        "Agent": "analyst",
        "Monthly budget": "$5",
        "Context": "memory open bugs\nmemory plans",
        "Routes": "memory",
        "Hold for approval": "Yes",
    }
    card = await save(stage, "owner", await stage.command("owner", ""), {"Kind": "Prompt"} | shown)
    saved = await bot.only()
    options = saved.options
    assert (saved.kind, saved.status, saved.late_limit, saved.extras.above) == (Kind.PROMPT, "paused", 7200, "News")
    assert (options.agent, options.budget, options.timeout, options.hold) == ("analyst", 5, 600, True)
    assert (len(options.context), len(options.routes), options.gate.subjects) == (2, 1, ("https://example.com",))
    card = await save(stage, "owner", await stage.click("owner", card, "Edit"), shown)
    assert "Nothing was changed" in card.text and await bot.only() == saved


async def test_a_member_is_offered_nothing_of_agents_and_a_guest_starts_with_themselves(stage, bot):
    form = await stage.command("guest", "")
    assert (form.values["Channels"], form.values["People"]) == ("", stage.tag("guest"))
    if stage.platform == "discord":
        card = await stage.submit("guest", form, STANDUP)
        assert "Agent" not in card.buttons
        form = await stage.click("guest", card, "More")
    else:
        form = await stage.submit("guest", form, button="More")
    assert "Heads-up" in form.values and not {"Kind", "Gate", "Agent", "Line above the result"} & form.values.keys()


async def test_a_place_that_is_not_allowed_is_an_error_at_its_picker(stage, bot):
    answer = await fill(stage, "guest", await stage.command("guest", ""), STANDUP | {"People": stage.tag("member")})
    assert "to other people" in (await reopened(stage, "guest", answer)).notes["People"]


async def test_edit_on_a_public_card_leaves_that_card_alone_and_is_refused_to_others(stage, bot):
    card = await stage.mention("member", 'remind here every day at 9am "Standup"')
    refusal = await stage.click("other", card, "Edit")
    assert refusal.private and "Only the author" in refusal.text
    answer = await save(stage, "member", await stage.click("member", card, "Edit"), {"Text": "Private thoughts"})
    assert answer.private and (card.updates, (await bot.only()).text) == (0, "Private thoughts")


async def test_two_people_editing_at_once_do_not_overwrite_each_other(stage, bot):
    id = id_in(await standup(stage))
    form = await stage.click("admin", await stage.command("admin", f"show {id}"), "Edit")
    await stage.command("member", f'edit {id} every day at 8am "Theirs"')
    form = await reopened(stage, "admin", await save(stage, "admin", form, {"Text": "Mine"}))
    assert (await bot.only()).text == "Theirs" and "Theirs" in form.notes["Text"]
    assert (form.values["Text"], form.values["When"]) == ("Mine", "every day at 8am")
    await save(stage, "admin", form, {})
    assert ((await bot.only()).text, (await bot.only()).rule.describe()) == ("Mine", "every day at 8am")


@everywhere
async def test_a_duplicate_is_asked_about_first(stage, bot):
    await save(stage, "member", await stage.command("member", ""), STANDUP)
    asked = await save(stage, "member", await stage.command("member", ""), STANDUP)
    assert "already sends" in asked.text and len(await bot.stored()) == 1
    assert "Scheduled" in (await stage.click("member", asked, "Yes, save it")).text and len(await bot.stored()) == 2


async def test_a_private_source_is_confirmed_first(stage, bot):
    values = {"Kind": "Prompt", "Text": "summarise #secret", "When": "every day at 3pm"}
    asked = await save(stage, "owner", await stage.command("owner", ""), values)
    assert asked.private and "is private" in asked.text and not await bot.stored()
    await stage.click("owner", asked, "Yes, save it")
    assert (await bot.only()).confirmed == (stage.ids["secret"],)


@everywhere
async def test_an_expired_form_hands_the_text_back(stage, bot):
    form = await stage.command("member", "")
    bot.now += timedelta(days=1)
    refusal = await stage.submit("member", form, STANDUP)
    assert "expired" in refusal.text and not await bot.stored()
    assert stage.platform == "terminal" or "Standup in 5" in refusal.text


async def test_a_form_outlives_a_restart(stage, bot):
    form = await stage.command("member", "")
    await bot.restart(minutes=5)
    assert "Scheduled" in (await save(stage, "member", form, STANDUP)).text


async def test_a_mention_gets_a_private_button_that_opens_the_form(stage, bot):
    card = await stage.mention("member", f"edit {id_in(await standup(stage))}")
    assert card.private and (await stage.click("member", card, "Open the form")).values["Text"] == "Standup in 5"


async def test_a_text_too_long_for_a_field_is_kept_and_the_longest_of_everything_fits(stage, bot):
    text, name = "&" * limits.TEXT[Kind.PROMPT], "<" * limits.NAME
    id = id_in(await stage.command("owner", "prompt every day at 9am: Sum it up"))
    await bot.operations.retext(OPERATOR, {id: text}, bot.now)
    form = await stage.click("owner", await stage.command("owner", f"show {id}"), "Edit")
    assert form.values["Text"] == "" and "empty to keep it" in form.notes["Text"]
    longest = {"Name": name, "Description": ">" * limits.DESCRIPTION, "Line above the result": "*" * 200}
    wrong = dict.fromkeys(("Start", "End", "Send late", "Heads-up", "Gate", "Routes", "Other settings"), "<&" * 1_400)
    answer = await fill(stage, "owner", form, longest | wrong)
    await save(stage, "owner", await reopened(stage, "owner", answer), dict.fromkeys(wrong, ""))
    assert ((await bot.only()).name, (await bot.only()).text) == (name, text)


@on("discord")
async def test_each_page_shows_what_would_be_saved_and_a_first_zone_is_remembered(stage, bot):
    await bot.database.write(people.set_profile, "discord", stage.ids["member"], zone="")
    card = await stage.submit("member", await stage.command("member", ""), STANDUP)
    form = await stage.click("member", card, "What, when, where")
    assert "needs a zone" in form.notes["Time zone"]
    card = await stage.submit("member", form, {"Time zone": "Berlin"})
    assert card.private and "every weekday at 9:25am (Europe/Berlin)" in card.text and "Next" in card.text
    assert not await bot.stored()
    await stage.click("member", card, "Save")
    assert (await bot.database.read(people.profile, "discord", stage.ids["member"])).zone == "Europe/Berlin"


@on("slack")
async def test_a_form_from_the_home_is_for_the_person_themselves(stage, bot):
    form = await stage.click("member", await stage.home("member"), "New schedule")
    await save(stage, "member", form, STANDUP)
    assert [to.id for to in (await bot.only()).targets] == [stage.ids["member"]]
