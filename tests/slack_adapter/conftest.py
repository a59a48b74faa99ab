import pytest

from tests.slack_adapter.bot import Bot
from tests.slack_adapter.samples import FORM, OPENER
from tests.stages.slack import SlackStage
from whenbot_slack import answerer, connection


@pytest.fixture
async def stage(monkeypatch):
    async with SlackStage() as stage:
        for name, value in stage.env.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setattr(connection, "FIRST_WAIT", 0.01)
        yield stage


@pytest.fixture
async def bot(stage):
    async with Bot(stage) as bot:
        yield bot


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    """However busy the machine, a reply that is not held back counts as quick."""
    monkeypatch.setattr(answerer, "PATIENCE", 2.5)


@pytest.fixture
def slow(bot, monkeypatch):
    """Holds back every reply until `bot.may_answer` is set."""

    def slow():
        monkeypatch.setattr(answerer, "PATIENCE", 0.01)
        bot.may_answer.clear()

    return slow


@pytest.fixture
async def form(stage, bot):
    """As `member` sees it, opened in #eng."""
    bot.answers(OPENER, form=FORM)
    return await stage.command("member", "")
