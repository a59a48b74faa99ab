import pytest

from tests.slack_adapter.samples import FORM, OPENER, largest_card
from whenbot.platforms.cards import Button, Card
from whenbot.platforms.events import Click, HomeOpened, Reply
from whenbot.platforms.mentions import Mention, Mentioned


@pytest.fixture
async def home(stage, bot):
    bot.home = Reply(Card("Not shown"), home=(OPENER, Card("Second", buttons=(Button("Pause", "pause:b2"),))))
    return await stage.home("member")


async def test_only_the_home_tab_is_published_and_with_no_cards_it_shows_the_replys_own(stage, bot):
    await stage.home("other", tab="messages", answered=False)
    assert (await stage.home("member")).text == "Home"
    assert [(type(one), one.person, one.channel) for one in bot.events] == [(HomeOpened, stage.ids["member"], "")]


async def test_a_click_is_answered_on_top_of_a_fresh_home(stage, bot, home):
    bot.home = Reply(Card(), home=(Card("Fresh"),))
    assert await stage.click("member", home, "Pause 2") is home
    _, click, _ = bot.events
    assert (type(click), click.action, click.channel, click.in_public) == (Click, "pause:b2", "", False)
    assert (home.text.split(), stage.seen, len({event.id for event in bot.events})) == (["Done", "Fresh"], [], 3)


async def test_a_form_opens_over_the_home_and_is_answered_on_it(stage, bot, home):
    bot.answers(OPENER, form=FORM)
    form = await stage.click("member", home, "Edit")
    bot.answers(Card("Saved"))
    assert await stage.submit("member", form) is home
    assert (home.text.split()[0], bot.events[2].channel, form.native.is_open) == ("Saved", "", False)


async def test_an_answer_that_the_home_cannot_show_goes_by_dm(stage, home):
    stage.server.spoil("views.publish", "not_enabled")
    seen = await stage.click("member", home, "Pause")
    assert (seen.where, seen.text) == ("@member", "Done")


async def test_a_home_whose_rich_text_is_refused_shows_without_it_and_the_log_says_why(stage, bot, caplog):
    bot.home = Reply(Card("First", buttons=(Button("Pause", "pause:a1"),)))
    stage.server.spoil("views.publish", "invalid_arguments")
    home = await stage.home("member")
    assert (home.text, list(home.buttons)) == ("First", ["Pause"])
    assert [block["type"] for block in stage.views.homes[stage.ids["member"]]["blocks"]] == ["section", "actions"]
    assert "json-pointer:/blocks/0" in caplog.text


async def test_nothing_on_the_home_pings_and_a_name_is_asked_for_once(stage, bot):
    loud = f"@here <!channel> {stage.tag('other')} {stage.tag('team')}"
    card = Card(loud, loud, ((loud, Mention(Mentioned.PERSON, stage.ids["other"])),))
    bot.home = Reply(card, home=(card,) * 20)
    home = await stage.home("member")
    assert (home.pinged, home.text.count("@other"), len(stage.server.called("users.info"))) == (set(), 40, 1)


@pytest.mark.parametrize("letter", ["a", "&"])
async def test_twenty_of_the_largest_cards_all_show_with_their_buttons_under_an_answer(stage, bot, letter):
    bot.home = Reply(Card(), home=tuple(largest_card(number, letter) for number in range(20)))
    home = await stage.home("member")
    bot.answers(Card("Done", "quoted", (("a line",),), buttons=(Button("Undo", "undo"),)))
    await stage.click("member", home, letter * 75)
    assert (home.text.count("Card "), len(home.buttons), home.text.split()[0]) == (20, 201, "Done")


async def test_a_home_that_cannot_fit_keeps_its_first_cards(stage, bot):
    bot.home = Reply(Card(), home=tuple(largest_card(number, "🎉") for number in range(20)))
    home = await stage.home("member")
    assert ("Card 9." in home.text, "Card 19." in home.text) == (True, False)
