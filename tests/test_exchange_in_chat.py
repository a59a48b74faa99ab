"""Import and export as files in chat."""

from pathlib import Path

from tests.bot import on
from tests.exchange import import_into
from whenbot.store import entries, people, workspaces


def csv(*rows, header="name,when,to,text"):
    return {"rows.csv": "\n".join([header, *rows]).encode()}


async def imported(stage, person, files):
    return await stage.click(person, await stage.mention(person, "import", files=files), "Import")


async def test_an_import_asks_first_and_privately(stage, bot):
    files = csv("a,every hour,#eng,hello", "b,in 1 hour,me,psst")
    dry = await stage.mention("member", "import dry run", files=files)
    asked = await stage.mention("member", "import", files=files)
    assert (dry.private, asked.private, dry.buttons, await bot.stored()) == (True, True, {}, [])
    assert "2 added, 0 changed, 0 unchanged" in dry.text
    assert (await stage.click("member", asked, "Import")).private
    await bot.advance(hours=1)
    assert ([post.body for post in stage.posts("eng")], len(stage.posts("@member", "psst"))) == (["hello"], 1)
    assert "2 unchanged" in (await stage.mention("member", "import", files=files)).text


async def test_an_export_comes_by_dm_with_only_what_the_person_may_read(stage, bot):
    await stage.command("member", 'remind #eng every hour "in the open"')
    await stage.command("member", 'remind #secret every hour "hush"', channel="secret")
    for person in ("member", "admin"):
        assert (await stage.mention(person, "export")).private
    assert "no schedules" in (await stage.command("other", "export csv")).text
    await bot.advance()
    sent = {seen.where: seen.files for seen in stage.seen if seen.files}
    own, admins = sent.pop("@member"), sent.pop("@admin")
    assert sent == {}
    assert [(b"open" in one["schedules.yaml"], b"hush" in one["schedules.yaml"]) for one in (own, admins)] == [
        (True, True),
        (True, False),
    ]
    assert "0 added, 0 changed, 1 unchanged" in (await stage.mention("admin", "import", files=admins)).text


async def test_a_file_s_author_is_never_believed(stage, bot):
    owner, header = f"{stage.platform}:{stage.ids['owner']}", "when,to,text,author,kind"
    refused = await stage.mention("member", "import", files=csv(f"daily,#eng,hi,{owner},prompt", header=header))
    assert "Row 2: Only an owner" in refused.text
    await imported(stage, "member", csv(f"daily,#eng,hi,{owner},", header=header))
    assert (await bot.only()).author == stage.ids["member"]


async def test_each_row_goes_through_the_person_s_own_rights(stage, bot):
    abroad = "discord:1" if stage.platform == "slack" else "slack:C1"
    rows = ("a,daily,me,fine", "b,daily,#eng,no", "c,daily,#secret,no", f"d,daily,{abroad},no")
    refused = await stage.mention("guest", "import", files=csv(*rows))
    assert [f"Row {number}:" in refused.text for number in range(2, 6)] == [False, True, True, True]
    assert (refused.private, await bot.stored()) == (True, [])


async def test_the_quota_holds_for_a_file(stage, bot):
    assert "limit is 200" in (await stage.mention("guest", "import", files=csv(*[",daily,me,hi"] * 201))).text


async def test_a_row_updates_only_what_the_person_may_edit(stage, bot):
    await imported(stage, "member", csv("open,daily,#eng,one", "hidden,daily,#secret,two"))
    assert "Only the author" in (await stage.mention("other", "import", files=csv("open,daily,#eng,mine"))).text
    assert "can't read" in (await stage.mention("admin", "import", files=csv("hidden,daily,#secret,two"))).text
    await imported(stage, "admin", csv("open,daily,#eng,mine"))
    assert {one.text: one.author for one in await bot.stored()} == {
        "mine": stage.ids["admin"],
        "two": stage.ids["member"],
    }


async def test_a_private_source_is_shown_before_it_is_agreed_to(stage, bot):
    files = csv(f"hourly,#eng,summarise #secret,prompt,{stage.ids['secret']}", header="when,to,text,kind,confirmed")
    asked = await stage.mention("owner", "import", files=files)
    assert "Row 2: This reads #secret, which is private" in asked.text
    await stage.click("owner", asked, "Import")
    await bot.advance(hours=1)
    assert len(stage.posts("eng")) == 1


@on("slack")
async def test_only_an_owner_brings_in_a_flow_of_their_own(stage, bot):
    await bot.database.write(people.set_profile, "slack", stage.ids["member"], granted=True)
    flow = (Path(__file__).parents[1] / "examples/flows/rain.yaml").read_text("utf-8").replace("\n", "\n    ")
    text = f"- kind: flow\n  when: daily\n  to: me\n  text: rain city=Oslo\n  flow: |\n    {flow}"
    assert "Only an owner" in (await stage.mention("member", "import", files={"a.yaml": text.encode()})).text
    assert "1 added" in (await stage.mention("owner", "import", files={"a.yaml": text.encode()})).text


@on("slack")
async def test_an_export_holds_a_flow_s_definition_only_for_those_who_may_see_flows(stage, bot):
    flow = (Path(__file__).parents[1] / "examples/flows/rain.yaml").read_text("utf-8").replace("\n", "\n    ")
    text = f"- kind: flow\n  name: r\n  when: daily\n  to: '#eng'\n  text: rain city=Oslo\n  flow: |\n    {flow}"
    await imported(stage, "owner", {"a.yaml": text.encode()})
    for person in ("owner", "admin"):
        await stage.command(person, "export")
    await bot.advance()
    sent = {seen.where: seen.files for seen in stage.seen if seen.files}
    assert [b"steps" in sent[where]["schedules.yaml"] for where in ("@owner", "@admin")] == [True, False]
    assert [len(stage.posts(where, "left out")) for where in ("@owner", "@admin")] == [0, 1]
    assert "1 unchanged" in (await stage.mention("admin", "import", files=sent["@admin"])).text


@on("slack")
async def test_each_imported_schedule_is_in_the_trail_and_the_log_channel_hears_of_them(stage, bot):
    await stage.command("admin", "log #support")
    for place, news in (("#eng", "120 new schedules"), ("#support", "120 moves")):
        await imported(stage, "member", csv(*(f"n{n},2099-01-01 09:00,{place},hi" for n in range(120))))
        await bot.advance(seconds=30)
        await bot.advance(seconds=30)
        assert len(stage.posts("support", news)) == 1
    found = await bot.database.read(entries.listed, {"schedule_id": (await bot.stored())[7].id}, "", 0, None)
    assert [(one.deed, one.detail, one.person) for one in found] == [
        ("moved", "places", stage.ids["member"]),
        ("created", "", stage.ids["member"]),
    ]


@on("slack")
async def test_it_asks_again_if_the_import_would_now_do_something_else(stage, bot):
    asked = await stage.mention("admin", "import", files=csv("it,daily,#eng,mine"))
    await import_into(bot, "name,when,to,text\nit,daily,slack:#eng,theirs")
    await bot.advance()
    again = await stage.click("admin", asked, "Import")
    assert ("1 changed" in again.text, (await bot.only()).text) == (True, "theirs")


@on("slack")
async def test_rights_are_checked_again_at_the_click(stage, bot):
    asked = await stage.mention("member", "import", files=csv("it,daily,#eng,hi"))
    await bot.database.write(workspaces.set_policy, "slack", stage.workspace, protected=(stage.ids["eng"],))
    assert ("Only an admin" in (await stage.click("member", asked, "Import")).text, await bot.stored()) == (True, [])


@on("slack")
async def test_a_place_is_looked_up_once_however_many_rows_name_it(stage, bot):
    async def calls(rows):
        stage.server.calls.clear()
        files = csv(*(f",daily,#secret,{stage.tag('owner')} {n}" for n in range(rows)))
        assert f"{rows} added" in (await stage.mention("member", "import dry run", files=files)).text
        return len(stage.server.calls)

    assert await calls(1) >= await calls(200)


@on("slack")
async def test_dates_are_read_in_the_person_s_own_order(stage, bot):
    files = csv(",3/4/2099 9:00,me,hi")
    assert "import dmy" in (await stage.dm("member", "import", files=files)).text
    assert "4 Mar 2099" in (await stage.dm("member", "import mdy", files=files)).text
    await bot.database.write(people.set_profile, "slack", stage.ids["member"], date_order="dmy")
    assert "3 Apr 2099" in (await stage.dm("member", "import", files=files)).text


@on("slack")
async def test_import_without_a_file_says_how_to_attach_one(stage, bot):
    assert "Attach one" in (await stage.command("member", "import")).text
