"""The texts here are model-written and model-labelled."""

import time

import pytest

from tests.timing.test_cases import PHRASES, REQUESTS, cases
from whenbot.timing import is_talk, opens_with_verb

TALK = """
Move my standup to 10am
can you push the digest back to Friday
stop the 9am reminder
what's scheduled for tomorrow?
why didn't Monday's digest go out
tell me what is on tomorrow
actually make it 8:30am
thanks, see you tomorrow
Could you change the invoice one to every Tuesday?
please skip tomorrow’s standup
pause everything until the 6th
delete my Friday reminders
make it every weekday
bump the retro by an hour
I need to move the water reminder to noon
let's do it at 4pm instead
10am instead
send it on Monday instead
Monday's digest never arrived
the 9am one fired twice today
reminder didn't go out yesterday
is anything due on Friday?
do I have anything at 3pm
how much did the daily digest cost this month
what runs every Monday?
hey, which prompts post in #general on Fridays
show me my reminders for next week
stop reminding me every morning
don't remind me tomorrow
no, 7pm
I'm away on Friday
tomorrow works
anything planned for tonight?
tomorrow what is scheduled?
turn off the daily digest
shift the report 2 hours later
only run it on weekdays
our summary did not arrive on Friday
""".strip().splitlines()
REQUESTS_TO_SCHEDULE = """
every Friday at 3pm summarise #bugs
each morning tell me what is new
change the filter every Monday at 9am
can you remind me at 5 to go?
tell me every morning what is new
tell me what is new on the blog every day at 8am
tell me at 5pm what changed in #eng
remind me to move my standup to 10am tomorrow
prompt daily at 9am: what is scheduled today?
move the car at 5pm
move the bins to the kerb every Tuesday
delete stale branches every Friday
cancel unpaid orders every night at 11pm
update the digest every Friday at 3pm
make coffee at 8am
do the dishes tonight
have lunch at noon
stop the staging server at 7pm
say "what's on today?" in #eng every day at 9am
"Why not take a break?" every day at 3pm
tell #ops at 6pm that the job failed
post in #eng at 5pm: thanks all, see you tomorrow
could you summarise #bugs tomorrow at 9am?
thanks! remind me tomorrow to pay
check if the site is up every 5 minutes
check whether the deploy finished in 20 minutes
every day at 9am what is new in #support?
tomorrow at 8am cancel the trial
send the standup reminder to #eng every weekday at 9am
remove stale alerts every Friday
run this at 5pm: check the site
could you summarise #bugs tomorrow?
list open pull requests every weekday at 10am
#eng tomorrow 9am "Is the build green?"
standup is in 5 minutes, every weekday at 9:25am
""".strip().splitlines()


def test_talk_about_schedules_is_talk() -> None:
    assert [text for text in TALK if not is_talk(text)] == []


def test_a_request_to_schedule_is_not_talk() -> None:
    assert [text for text in REQUESTS_TO_SCHEDULE if is_talk(text)] == []


def test_nothing_that_the_grammar_is_known_to_read_is_talk() -> None:
    assert [case["text"] for case in cases(PHRASES + REQUESTS, refused=False) if is_talk(case["text"])] == []


@pytest.mark.parametrize(
    "text",
    [
        *("remind me", "Please set a reminder for 5pm", "hey, could you schedule a message", "prompt", "flow daily x"),
        *("every day at 9am remind #a #b", "Thursday 4pm: remind us", "Good morning! Remind me later", "routine: x"),
    ],
)
def test_a_scheduling_verb_is_found_after_courtesies_and_times(text: str) -> None:
    assert opens_with_verb(text)


@pytest.mark.parametrize(
    "text",
    ["", "tell me a joke", "at 5pm post it", "don't remind me", "reminders?", "schedule looks wrong", "prompting tips"],
)
def test_other_openings_have_no_scheduling_verb(text: str) -> None:
    assert not opens_with_verb(text)


@pytest.mark.parametrize("filler", ["move ", "to ", " ", "“", "please ", "hello ", "#a, ", "at 5pm ", "a", "9"])
def test_a_long_text_is_judged_quickly(filler: str) -> None:
    began = time.process_time()
    for opening in ("", "move "):
        is_talk(opening + filler * (10_000 // len(filler)) + "x")
    assert time.process_time() - began < 2
