"""What a person whom an owner lets use agents may read and spend."""

import pytest

from tests.bot import id_in, on
from tests.forms import fill
from tests.rows import Rows
from tests.stages.model import Call
from whenbot.schedules import privacy
from whenbot.store import runs

pytestmark = on("slack")


@pytest.fixture(autouse=True)
async def _granted(stage, bot):
    await stage.command("owner", f"grant {stage.tag('member')}")


async def test_they_read_what_their_own_prompt_wrote_to_other_people(stage, bot):
    id = id_in(await stage.command("member", f"prompt every hour in {stage.tag('other')}: cheer them up"))
    await bot.settle(hours=1)
    await stage.command("member", f"pause {id}")
    member = await Rows(bot).actor("member")
    read = [(await bot.operations.views.past_run(member, past.run.id))[1] for past in await bot.runs()]
    assert [bool(run.result and run.circle) for run in read] == [True]


async def test_only_an_owner_sets_a_budget_above_the_default(stage, bot):
    id = id_in(await stage.command("member", "prompt every hour in #eng, budget $20: say hello"))
    file = b"- {kind: prompt, when: every hour, to: '#eng', text: hi, settings: budget $21}"
    refusals = [
        (await stage.command("member", f"edit {id} budget $100000")).text,
        (await stage.command("member", "prompt every day at 9am in #eng, budget $21: say hello")).text,
        (await stage.mention("member", "import", files={"some.yaml": file})).text,
    ]
    form = await fill(stage, "member", await stage.command("member", f"edit {id}"), {"Monthly budget": "$21"})
    for refusal in (*refusals, form.notes["Monthly budget"]):
        assert "Only an owner of this bot can set a budget above $20 a month" in refusal
    assert (await bot.only()).options.budget == 20


async def test_a_higher_budget_from_an_owner_is_kept_but_neither_raised_nor_copied(stage, bot):
    id = (await Rows(bot).schedule("prompt", "member", budget=50)).id
    await stage.command("member", f'edit {id} "say goodbye"')
    for typed in (f"edit {id} budget $51", f"duplicate {id}"):
        assert "Only an owner" in (await stage.command("member", typed)).text
    assert ((await bot.only()).text, (await bot.only()).options.budget) == ("say goodbye", 50)
    await stage.command("owner", f"edit {id} budget $500")
    assert (await bot.only()).options.budget == 500


async def test_a_block_says_that_a_grant_still_stands(stage):
    answers = [(await stage.command("admin", f"block {stage.tag(whom)}")).text for whom in ("member", "other")]
    assert ["stands elsewhere" in text and "revoke" in text for text in answers] == [True, False]


async def test_writing_to_someone_does_not_open_the_notes_of_their_dm(stage, bot, model):
    await stage.command("owner", "prompt in 1 hour to me: remember")
    model.script.append(Call("save_to_memory", {"text": "the personal plan"}))
    await bot.advance(hours=1)
    await stage.command("member", f"prompt in 1 hour to {stage.tag('owner')}: recall")
    model.script.append(Call("search_memory", {"query": "plan"}))
    await bot.advance(hours=1)
    found = model.told("tool")
    assert (bool(found), "personal" in found) == (True, False)


async def test_only_an_owner_forgets_a_flow(stage):
    await stage.command("owner", "flows save {name: note, steps: [{id: a, tool: search_memory, with: {query: x}}]}")
    assert "Only an owner" in (await stage.command("member", "flows forget note")).text
    assert "Forgot note" in (await stage.command("owner", "flows forget note")).text


async def test_a_recipient_has_the_history_and_result_of_what_was_sent_to_them(stage, bot, model):
    id = id_in(await stage.command("member", f"prompt every hour to {stage.tag('other')}: cheer them up"))
    model.script.append("Well done")
    await bot.settle(hours=1)
    assert "Well done" in (await stage.command("other", f"result {id}")).text
    assert "no runs" not in (await stage.command("other", f"history {id}")).text


async def test_a_new_recipient_does_not_get_what_the_author_had_sent_to_themselves(stage, bot, model):
    id = id_in(await stage.command("member", "prompt every hour to me: think aloud"))
    model.script.append("I may resign")
    await bot.settle(hours=1)
    assert "Changed" in (await stage.command("member", f"edit {id} {stage.tag('other')}")).text
    assert "no result" in (await stage.command("other", f"result {id}")).text
    assert "no runs" in (await stage.command("other", f"history {id}")).text


async def test_a_run_that_read_the_author_s_dm_stays_theirs_once_that_source_is_gone(stage, bot):
    id = id_in(await stage.command("member", f"prompt every hour to {stage.tag('other')}: cheer them up"))
    member, other = stage.ids["member"], stage.ids["other"]
    await Rows(bot).run(await bot.only(), circle=f"{member} {other}", sources_read=f" {member} ", result="Hello")
    assert "no result" in (await stage.command("other", f"result {id}")).text
    assert "no runs" in (await stage.command("other", f"history {id}")).text


@pytest.mark.parametrize("outcome", ["succeeded", "failed"])
async def test_an_owner_who_receives_it_reads_only_what_was_posted(stage, bot, outcome):
    await stage.command("member", f"prompt every hour to {stage.tag('owner')}: cheer them up")
    rows, schedule = Rows(bot), await bot.only()
    id = await rows.run(schedule, outcome, circle=f"{stage.ids['member']} {stage.ids['owner']}", result="Hello")
    asked = await rows.actor("owner"), schedule, await bot.database.read(runs.get, id), ()
    assert (privacy.can_read_result(*asked), privacy.can_read_workings(*asked)) == (outcome == "succeeded", False)
