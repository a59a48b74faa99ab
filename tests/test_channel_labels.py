"""Slack names a channel beside its id in a slash command, and not in a mention. The name is never saved."""

from tests.bot import id_in, on
from whenbot.platforms.mentions import without_channel_labels

on_slack = on("slack")


@on_slack
async def test_a_command_and_a_mention_that_say_the_same_are_twins(stage, bot):
    request = f'remind #eng every hour "see {stage.tag("support")} now"'
    await stage.command("member", request)
    assert "already sends the same thing" in (await stage.mention("member", request)).text
    assert (await bot.only()).text == f"see <#{stage.ids['support']}> now"


@on_slack
async def test_an_edit_saves_no_channels_name(stage, bot):
    id = id_in(await stage.command("member", 'remind #eng every hour "tick"'))
    await stage.command("member", f'edit {id} "see {stage.tag("support")}"')
    assert (await bot.only()).text == f"see <#{stage.ids['support']}>"


@on_slack
async def test_a_form_sent_as_it_opened_changes_nothing(stage, bot):
    card = await stage.command("member", f'remind #eng every hour "see {stage.tag("support")} now"')
    before = await bot.only()
    await stage.submit("member", await stage.click("member", card, "Edit"))
    assert await bot.only() == before


@on_slack
async def test_a_saved_prompt_brings_no_channels_name_into_a_schedule(stage, bot):
    await stage.command("owner", f"prompts save digest: summarise {stage.tag('support')}")
    await stage.command("owner", "prompt every day at 9am in #eng: use digest")
    assert (await bot.only()).text == f"summarise <#{stage.ids['support']}>"


@on_slack
async def test_settings_are_saved_without_a_channels_name(stage, bot):
    id = id_in(await stage.command("owner", "prompt every day at 9am in #eng: write a digest"))
    support, bare = stage.tag("support"), f"<#{stage.ids['support']}>"
    await stage.command("owner", f'edit {id} above "From {support}"')
    await stage.command("owner", f"edit {id} only if {support} has new messages")
    saved = await bot.only()
    assert (saved.extras.above, saved.options.gate.subjects) == (f"From {bare}", (bare,))


def test_code_links_and_other_mentions_keep_their_labels():
    kept = "`<#C1|a>` <@&S1|team> <https://example.com|a>"
    assert without_channel_labels(f"<#C1|a> <#C2|> {kept}") == f"<#C1> <#C2> {kept}"
