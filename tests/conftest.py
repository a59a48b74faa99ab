import gc
import os
import shutil
import zlib
from contextlib import nullcontext

import pytest
from hypothesis import settings

from tests.bot import Bot
from tests.postgres import Cluster
from tests.site import Web
from tests.specs import faults_of
from tests.stages.discord import DiscordStage
from tests.stages.model import ModelServer
from tests.stages.services import Services
from tests.stages.slack import SlackStage
from tests.stages.terminal import TerminalStage
from whenbot.store.database import Database

STAGES = {"slack": SlackStage, "discord": DiscordStage, "terminal": TerminalStage}
PLATFORMS = ("slack", "discord")
settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--postgres", action="store_true", help="store in a PostgreSQL server that the tests start")
    parser.addoption("--specs", action="store_true", help="check each payload against the schemas in ../shared/specs")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A test that names no platform is about Whenbot, so a quick run needs it on only one. Its name decides which."""
    for item in items:
        if hasattr(item, "callspec") and not any("stage" in mark.args[0] for mark in item.iter_markers("parametrize")):
            other = PLATFORMS[zlib.crc32(item.originalname.encode()) % 2]
            if item.callspec.params.get("stage") == other:
                item.add_marker("thorough")


def pytest_collection_finish():
    """As the bot does: the libraries and the collected tests live to the end, so the collector can pass them by."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(scope="session")
def cluster(request):
    """None, unless the tests are run with --postgres."""
    with Cluster(synced=False) if request.config.getoption("--postgres") else nullcontext() as started:
        yield started


@pytest.fixture
def postgres(cluster):
    return cluster or pytest.skip("needs --postgres")


@pytest.fixture(autouse=True)
def _own_home(tmp_path, monkeypatch, cluster):
    """No test sees the developer's tokens, `.env`, proxy or schedules."""
    for name in list(os.environ):
        if name.startswith(
            ("WHENBOT_", "SLACK_", "DISCORD_", "OPENAI_", "ANTHROPIC_", "OLLAMA_")
        ) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("WHENBOT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("WHENBOT_TIMEZONE", "America/New_York")
    monkeypatch.setenv("WHENBOT_WEB", "off")
    monkeypatch.chdir(tmp_path)
    if url := cluster and cluster.new_database():
        monkeypatch.setenv("WHENBOT_DATABASE_URL", url)
    yield
    if url:
        cluster.drop(url)  # or a run would leave gigabytes


@pytest.fixture(scope="session")
def _empty_database(tmp_path_factory):
    Database(file := tmp_path_factory.mktemp("empty") / "whenbot.db").close()
    return file


@pytest.fixture
def _migrated(tmp_path, _empty_database, cluster):
    """Migrating would be half of a test's time."""
    if not cluster:
        (tmp_path / "home").mkdir(0o700, exist_ok=True)
        shutil.copy(_empty_database, tmp_path / "home")


@pytest.fixture(params=PLATFORMS)
async def stage(request, monkeypatch, _migrated):
    async with STAGES[request.param]() as stage:
        for name, value in stage.env.items():
            monkeypatch.setenv(name, value)
        yield stage
    if request.config.getoption("--specs"):
        assert faults_of(stage) == []


@pytest.fixture
async def model(monkeypatch):
    async with ModelServer() as server:
        monkeypatch.setenv("WHENBOT_MODEL", "scripted")
        monkeypatch.setenv("WHENBOT_MODEL_URL", f"{server.url}/v1")
        yield server


@pytest.fixture
async def services():
    async with Services() as running:
        yield running


@pytest.fixture
async def bot(stage, model):
    async with Bot(stage) as bot:
        yield bot


@pytest.fixture
def web(bot):
    return Web(bot)
