"""A teacher has each student quizzed on their own mistakes."""

from tests.bot import id_in
from tests.stages.model import Call

QUIZ = "read our conversation and set three questions on the mistakes, no repeats"


def tutor(request):
    """Reads the DM, and quizzes whoever has practised."""
    last = request["messages"][-1]
    if last["role"] != "tool":
        return Call("read_dm", {})
    practice = [
        line.split(": ")[-1].split(" (")[0]
        for line in last["content"].splitlines()
        if "goed" in line and "Quiz" not in line
    ]
    return f"Quiz on “{practice[0]}”" if practice else Call("stay_quiet", {"reason": "No new practice."})


async def test_a_teacher_quizzes_each_student_apart(stage, bot, model):
    model.otherwise = tutor
    students = ", ".join(stage.tag(name) for name in ("member", "other", "guest"))
    request = f"prompt Tuesdays at 10am Auckland time until June 25 for each of {students}: {QUIZ}"
    assert "Only an owner" in (await stage.command("member", request)).text
    id = id_in(await stage.command("owner", request))
    stage.say("member", "@member", "I goed home", at=bot.now)
    stage.say("other", "@other", "She goed out", at=bot.now)

    await stage.command("owner", f"preview {id}")
    await bot.settle()
    assert "for member" in (await stage.post("@owner", "I goed home")).text
    assert stage.posts("@member") == []

    await bot.settle(days=5, hours=2)
    (quiz,), (others,) = stage.posts("@member"), stage.posts("@other")
    assert (quiz.body, others.body, stage.posts("@guest")) == ("Quiz on “I goed home”", "Quiz on “She goed out”", [])
    assert not [one for one in model.requests if "I goed" in str(one) and "She goed" in str(one)]
    summary = stage.posts("@owner")[-1].body
    assert "Done for member, other." in summary
    assert "Nothing sent for guest. No new practice." in summary
    assert "for guest: quiet" in (await stage.command("owner", f"history {id}")).text.replace("*", "")
    assert "can't read" in (await stage.command("member", f"history {id}")).text

    assert "Replies are passed on" in quiz.text
    paid = len(model.requests)
    assert "passed that on to owner" in (await stage.dm("member", "1. went 2. tomorrow at 5pm 3. show")).text
    assert "Only an owner" in (await stage.dm("member", "prompt every day at 9am: do my homework")).text
    assert "Scheduled" in (await stage.dm("member", "remind me in 30 days to revise")).text
    await bot.advance()
    assert "member replied" in (await stage.post("@owner", "1. went 2. tomorrow at 5pm")).text
    assert len(model.requests) == paid

    stage.say("member", "@member", "We goed away", at=bot.now.replace(hour=23))
    await bot.settle(days=7)
    (latest,) = [one for one in model.requests if "We goed" in str(one)]
    assert [m["content"] for m in latest["messages"] if m["role"] == "assistant" and m["content"]] == [quiz.body]
    assert (len(stage.posts("@member")), len(stage.posts("@other"))) == (2, 1)
