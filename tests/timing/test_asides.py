"""Settings said in passing, and places with a platform's name. The sentences are model-written and model-labelled."""

import pytest

from tests.timing.viewpoints import VIEW
from whenbot.config.errors import BadInput
from whenbot.schedules.clauses import Clauses, read_watcher, take_clauses
from whenbot.timing import Request, read_request

HOUR, REPLACES = Clauses(heads_up=3600), Clauses(replaces=True)


def read(typed: str) -> tuple[Request, Clauses]:
    rest, clauses = take_clauses(typed)
    request = read_request(rest, VIEW)
    assert isinstance(request, Request), request
    return request, clauses


@pytest.mark.parametrize(
    ("typed", "clauses"),
    [
        ('remind #eng Fridays at 8pm with a heads-up an hour before "Doors open"', HOUR),
        ("remind #eng Fridays at 8pm, with a heads up 60 minutes ahead, that Doors open", HOUR),
        ("Fridays at 8pm with a 1 hour heads-up, tell #eng: Doors open", HOUR),
        ('post in #eng, heads-up 1h, every Friday at 8pm "Doors open"', HOUR),
        ("Fridays 8pm, tell #eng 'Doors open', with a heads-up an hour before", HOUR),
        ("Every Friday at 8pm tell #eng “Doors open” and a heads-up one hour earlier.", HOUR),
        ('post "Doors open" in #eng on Fridays at 8pm with a heads-up 1 hour in advance', HOUR),
        ('send "Doors open" with a heads-up an hour before to #eng Fridays at 8pm', HOUR),
        ('remind #eng Fridays at 8pm "Doors open" (heads-up 1 hour)', HOUR),
        ('remind #eng Fridays at 8pm: "Doors open" - with a heads-up an hour before', HOUR),
        ('"Doors open" in #eng Fridays at 8pm, with an hour heads-up', HOUR),
        ("remind #eng that Doors open on Fridays at 8pm, with a heads-up an hour beforehand!", HOUR),
        ('say "Doors open" in #eng Fridays at 8pm, replacing the previous post', REPLACES),
        ("post in #eng Fridays at 8pm replacing its last post: Doors open", REPLACES),
        ("tell #eng Fridays at 8pm that Doors open, replace previous", REPLACES),
        ("prompt Fridays at 8pm in #eng: Doors open, replacing the last one", REPLACES),
        ("prompt Fridays at 8pm in #eng, replace previous: Doors open", REPLACES),
        ('remind #eng Fridays at 8pm "Doors open" with a 2 hour late limit', Clauses(late="2 hour")),
        ("Fridays at 8pm, tell #eng that Doors open, late limit two hours", Clauses(late="two hours")),
        ('remind #eng Fridays at 8pm with a late limit of 30 minutes "Doors open"', Clauses(late="30 minutes")),
        (
            "tell #eng Fridays at 8pm that Doors open, late limit 2h and with a heads-up 10 minutes before",
            Clauses(late="2h", heads_up=600),
        ),
        (
            'remind #eng Fridays at 8pm (named doors) "Doors open", heads-up half an hour before; replace previous',
            Clauses(name="doors", heads_up=1800, replaces=True),
        ),
        (
            "prompt Fridays at 8pm in #eng: Doors open, replacing the previous post, at most $5 a month",
            Clauses({"budget": 5}, replaces=True),
        ),
        (
            "prompt Fridays at 8pm in #eng: Doors open, at most $5 a month, late limit 1 day",
            Clauses({"budget": 5}, late="1 day"),
        ),
        ("prompt Fridays at 8pm in #eng with “<@&7> it’s out” above it: Doors open", Clauses(above="<@&7> it’s out")),
        (
            'prompt Fridays at 8pm in #eng (description "Who: us (all)"; above "<@&7>"): Doors open',
            Clauses(description="Who: us (all)", above="<@&7>"),
        ),
    ],
)
def test_a_setting_said_in_passing_is_taken(typed: str, clauses: Clauses) -> None:
    request, taken = read(typed)
    found = (request.rule.describe(), request.target, request.text, taken)
    assert found == ("every Friday at 8pm", "#eng", "Doors open", clauses)


@pytest.mark.parametrize(
    "typed",
    [
        "remind me at 5pm to give Sam a heads-up an hour before",
        "remind me at 5pm to call Sam with a heads-up an hour before",
        "remind me at 5pm to replace the previous post",
        "remind me at 5pm replace the last post that Sam wrote",
        "tell #eng at 5pm: heads up 10 minutes before the doors close",
        "post in #eng at 5pm heads up 10 minutes to go",
        'remind me at 5pm "Leave, with a heads-up an hour before"',
        "remind me at 5pm 'Book it, late limit two hours'",
        'remind me at 5pm "Dune" is on, so give Jo a heads-up an hour before',
        'remind me at 5pm to tell Sam "go" with a heads-up an hour before',
        "tell #eng at 5pm that the deploy went out, no heads-up",
        "tell #eng at 5pm that we may restart, with a heads-up",
        "tell #eng at 5pm that we restart, with a heads-up 5 minutes before each wave starts",
        "remind me at 5pm to run `x, late limit 2 hours`",
        "remind me at 5pm (replace batteries) to check the alarm",
    ],
)
def test_the_same_words_in_a_text_stay_there(typed: str) -> None:
    assert take_clauses(typed) == (typed, Clauses())


@pytest.mark.parametrize(
    ("typed", "reason"),
    [
        ("remind me at 5pm to update the notice, replacing the old post", "in quotes"),
        ("remind #eng Fridays at 8pm with a heads-up an hour before doors open", "in quotes"),
        ("tell #eng at 5pm heads up 10 minutes: doors close", "in quotes"),
        ('remind #eng at 8pm "Doors", with a heads-up', "how long"),
        ('remind #eng at 8pm "Doors", with a heads-up the night before', "This works"),
        ('remind #eng at 8pm "Doors", with a heads-up an hour after', "This works"),
        ('remind #eng at 8pm with a heads-up an hour after "Doors"', "in quotes"),
        ('remind #eng at 8pm "Doors" with a heads-up 1 day and 1 hour before', "one heads-up"),
        ('remind #eng at 8pm "Doors" with a heads-up a day before and an hour before', "This works"),
        ('remind #eng at 8pm "Doors" with a heads-up 1 day before, 1 hour before', "This works"),
        ('remind #eng Friday "Doors" with a heads-up the day before at 5pm', "This works"),
        ('remind #eng at 8pm "Doors" with a quick heads-up', "This works"),
        ('remind #eng at 8pm "Doors", give a heads-up an hour before', "This works"),
        ('remind #eng at 8pm "Doors", heads-up the night before', "This works"),
        ('tell #eng at 5pm that "v2" replace the old one', "in quotes"),
        ('remind #eng at 8pm "Doors" with a heads-up 6 weeks before', "30 days"),
        ('remind #eng at 8pm (heads-up 5m) "Doors", with a heads-up an hour before', "keep only one"),
        ("remind me to call Jo at 5pm with a heads-up 10 minutes before", "in quotes"),
        ('post in #eng daily at 9am: "Open" except Sundays', "leave out the colon"),
        ('post "Hi" in #a and #b on Discord at 5pm', "Say it for each"),
        ('post "Hi" in Discord #a and #b at 5pm', "Say it for each"),
        ('post "Hi" in Discord <#C9> at 5pm', "discord:#news"),
        ('post "Hi" in <#C9|> on Discord at 5pm', "discord:#news"),
        ('post "Hi" to Discord <@U1|sam> at 5pm', "discord:@4567"),
        ("at 5pm remind #eng on Discord we have a party", "in quotes"),
        ("March 3 at noon Pacific, post this in Slack #a and Discord #b", "not what"),
    ],
)
def test_what_could_be_read_two_ways_is_refused(typed: str, reason: str) -> None:
    with pytest.raises(BadInput, match=reason):
        read(typed)


@pytest.mark.parametrize(
    "typed",
    [
        "every weekday at 9am post 'Go' in #eng, with a heads-up an hour before, except Fridays",
        "every weekday at 9am post 'Go' in #eng except Fridays, with a heads-up an hour before",
        'post in #eng every weekday at 9am saying "Go", except Fridays, with a heads-up an hour before',
    ],
)
def test_an_exception_may_follow_the_quoted_text(typed: str) -> None:
    request, clauses = read(typed)
    assert (request.rule.describe(), request.text, clauses) == ("every weekday at 9am, except Fridays", "Go", HOUR)


def test_a_watcher_may_replace_its_last_post() -> None:
    watcher = read_watcher("tell #ops when https://example.com changes, every hour, replacing the previous post")
    assert watcher and (watcher.when, watcher.clauses) == ("every hour", REPLACES)


@pytest.mark.parametrize(
    ("typed", "targets"),
    [
        ("April 3 at noon, post this in Slack #a and Discord #b: We launched", "slack:#a discord:#b"),
        ("post this in #a on slack and #b on Discord on April 3 at noon “We launched”", "slack:#a discord:#b"),
        ("post this on April 3 at noon to #a (Slack) and #b (Discord):\nWe launched", "slack:#a discord:#b"),
        ('send "We launched" to Discord\'s #b and to Slack channel #a April 3 at noon', "discord:#b slack:#a"),
        ("April 3 at noon tell #b on Discord that We launched", "discord:#b"),
        ("April 3 at noon post the following in #a and Discord #b: We launched", "#a discord:#b"),
        ("April 3 at noon post this in Slack <#C1|a> and Discord <#C9|b>: We launched", "<#C1|a> discord:#b"),
        ("April 3 at noon post this in Slack <#55|a> and Discord <#77>: We launched", "slack:#a <#77>"),
        ('announce "We launched" in <#C1> and <#C2> on Slack, April 3 at noon', "<#C1> <#C2>"),
        ('April 3 at noon post "We launched" on Slack in #a', "slack:#a"),
        ('April 3 at noon post "We launched" in the Discord #b channel', "discord:#b"),
    ],
)
def test_a_place_may_name_its_platform(typed: str, targets: str) -> None:
    request, _ = read(typed)
    found = (request.kind, request.rule.describe(), " ".join((request.target or "", *request.also)), request.text)
    assert found == ("message", "on Sat 3 Apr 2027 at 12pm", targets, "We launched")


@pytest.mark.parametrize(
    ("typed", "text"),
    [
        ("remind me Slack #general goes read-only at 5pm", "Slack #general goes read-only"),
        ("remind me at 5pm to post in #news on Discord", "post in #news on Discord"),
        ('post this evening "Hi"', "Hi"),
    ],
)
def test_a_platform_or_a_this_that_is_no_part_of_the_place_is_left_alone(typed: str, text: str) -> None:
    assert read(typed)[0].text == text
