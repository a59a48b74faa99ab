"""Giving schedules another author."""

from tests.bot import id_in, on


async def authors(bot):
    names = {id: name for name, id in bot.stage.ids.items()}
    return {one.id: (names[one.author], one.status) for one in await bot.stored()}


async def test_a_leaver_s_schedules_are_taken_by_name_and_start_again(stage, bot):
    orphan, by_hand, private = [
        id_in(await stage.command("member", f'remind #{where} every day at 9am "tick"'))
        for where in ("eng", "support", "secret")
    ]
    own = id_in(await stage.command("member", "remind me every day at 9am to see the doctor"))
    await stage.command("member", f"pause {by_hand}")
    await stage.remove("member")
    await bot.advance(hours=7)
    question = await stage.command("admin", "transfer Member to me")
    assert (own in question.text, "secret" in question.text, private in question.text) == (False, False, True)
    assert "I resumed 1" in (await stage.click("admin", question, "Take over")).text
    assert await authors(bot) == {
        orphan: ("admin", "active"),
        by_hand: ("admin", "paused"),
        private: ("member", "paused"),
        own: ("member", "paused"),
    }
    await bot.advance(hours=12)
    assert "Scheduled by admin" in (await stage.post("eng", "tick")).text


async def test_a_gift_waits_for_its_heir_to_agree(stage, bot):
    id = id_in(await stage.command("member", 'remind #eng every hour "the whole text"'))
    assert "I have asked" in (await stage.command("member", f"transfer {id} to {stage.tag('other')}")).text
    await bot.advance()
    offer = await stage.post("@other", "the whole text")
    assert await authors(bot) == {id: ("member", "active")}
    await stage.click("other", offer, "Take over")
    await bot.advance()
    assert await authors(bot) == {id: ("other", "active")}
    assert stage.posts("@member", "Transferred 1 schedule")


@on("slack")
async def test_words_that_changed_after_the_offer_are_not_accepted(stage, bot):
    id = id_in(await stage.command("member", 'remind #eng every hour "harmless"'))
    await stage.command("member", f"give my schedules to {stage.tag('admin')}")
    await stage.command("member", f'edit {id} "@channel buy now"')
    await bot.advance()
    assert "has changed" in (await stage.click("admin", await stage.post("@admin"), "Take over")).text
    assert await authors(bot) == {id: ("member", "active")}


@on("slack")
async def test_what_would_gain_a_ping_or_uses_the_agent_is_only_taken_with_its_whole_text_shown(stage, bot):
    await stage.command("owner", f"grant {stage.tag('member')}")
    loud = id_in(await stage.command("member", 'remind #eng every hour "@channel hello"'))
    prompt = id_in(await stage.command("member", "prompt every hour in #eng: say hello"))
    refusal = await stage.command("owner", f"give {stage.tag('member')}'s schedules to me")
    assert (refusal.buttons, refusal.text.count("taken alone")) == ({}, 2)
    assert "It will ping" in (await stage.command("admin", f"take over {loud}")).text
    assert "Only an owner" in (await stage.command("admin", f"take over {prompt}")).text
    await stage.command("owner", f"revoke {stage.tag('member')}")
    question = await stage.command("owner", f"take over {prompt}")
    assert "say hello" in question.text
    await stage.click("owner", question, "Take over")
    assert (await authors(bot))[prompt] == ("owner", "active")


async def test_the_heir_must_be_able_to_have_made_it(stage, bot):
    public, private = [id_in(await stage.command("member", f'remind #{to} every hour "x"')) for to in ("eng", "secret")]
    own = id_in(await stage.command("member", "remind me every hour to stretch"))
    refusals = {
        ("member", f"transfer {public} to {stage.tag('guest')}"): "could not schedule it themselves",
        ("member", f"transfer {public} to {stage.tag('robot')}"): "a person in this workspace",
        ("member", f"transfer {private} to {stage.tag('other')}"): "can't read",
        ("member", f"transfer {own} to {stage.tag('other')}"): "can't read",
        ("admin", f"take over {own}"): "can't read",
        ("other", f"take over {public}"): "Only an admin",
        ("other", f"transfer {stage.tag('member')} to me"): "Only an admin",
    }
    for (who, typed), why in refusals.items():
        assert why in (await stage.command(who, typed)).text, typed
    await bot.advance()
    assert not [seen for seen in stage.seen if seen.body]


@on("slack")
async def test_whose_is_asked_and_the_heir_s_quota_holds(stage, bot):
    for who, text in (("member", "a"), ("other", "b"), ("other", "c")):
        await stage.command(who, f'remind #eng every hour "{text}"')
    await stage.command("admin", "quota admins 1")
    whose = await stage.command("admin", "transfer Sam's schedules to me")
    assert list(whose.buttons) == ["other", "member", "Never mind"]
    report = await stage.click("admin", await stage.click("admin", whose, "other"), "Take over")
    assert ("Transferred 1 schedule" in report.text, "the limit" in report.text) == (True, True)


@on("slack")
async def test_only_an_owner_or_its_author_moves_a_prompt(stage, bot):
    id = id_in(await stage.command("owner", "prompt every hour in #eng: say hello"))
    await stage.command("owner", f"grant {stage.tag('other')}")
    assert "Only an owner" in (await stage.command("admin", f"transfer {id} to {stage.tag('other')}")).text
    await stage.command("owner", f"grant {stage.tag('admin')}")
    assert "Only an owner" in (await stage.command("admin", f"take over {id}")).text
    own = id_in(await stage.command("other", "prompt every hour in #support: say hello"))
    assert "I have asked" in (await stage.command("other", f"transfer {own} to {stage.tag('admin')}")).text


@on("slack")
async def test_a_prompt_s_earlier_private_results_do_not_come_with_it(stage, bot, model):
    id = id_in(await stage.command("owner", "prompt every hour in #secret: say hello", channel="secret"))
    model.script.append("Layoffs on Friday")
    await bot.advance(hours=1)
    await stage.command("owner", f"edit {id} #eng")
    await stage.command("owner", f"grant {stage.tag('admin')}")
    await stage.command("owner", f"transfer {id} to {stage.tag('admin')}")
    await bot.advance()
    await stage.click("admin", await stage.post("@admin"), "Take over")
    assert await authors(bot) == {id: ("admin", "active")}
    assert "no result that I can show you" in (await stage.command("admin", f"result {id}")).text
    assert "Layoffs" in (await stage.command("owner", f"result {id}")).text


@on("slack")
async def test_an_heir_does_not_get_the_giver_s_own_results_by_pointing_the_prompt_back_at_them(stage, bot, model):
    id = id_in(await stage.command("owner", "prompt every hour to me: say hello"))
    model.script.append("Layoffs on Friday")
    await bot.advance(hours=1)
    for typed in (f"edit {id} #eng", f"grant {stage.tag('member')}", f"transfer {id} to {stage.tag('member')}"):
        await stage.command("owner", typed)
    await bot.advance()
    await stage.click("member", await stage.post("@member"), "Take over")
    assert "Changed" in (await stage.command("member", f"edit {id} {stage.tag('owner')}")).text
    result = (await stage.command("member", f"result {id}")).text
    model.script.append("Hello again")
    await bot.advance(hours=1)
    assert ("Layoffs" in result, "Layoffs" in str(model.requests[-1])) == (False, False)
    await bot.advance(hours=1)
    assert "Hello again" in str(model.requests[-1])


@on("slack")
async def test_my_schedules_are_the_speaker_s_own(stage, bot):
    id = id_in(await stage.command("member", 'remind #eng every hour "tick"'))
    listed = (await stage.command("member", "give me my schedules")).text
    assert ("Your schedules" in listed, id in listed) == (True, True)
    assert "already yours" in (await stage.command("member", "take over my schedules")).text
