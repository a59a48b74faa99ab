import pytest

from tests.guided.stand_ins import Discord, Slack
from tests.stages.model import Call, ModelServer


def _addresses_only(stage, monkeypatch):
    for name, value in stage.env.items():
        if name.endswith("_URL"):
            monkeypatch.setenv(name, value)
    return stage


@pytest.fixture(autouse=True)
async def slack(monkeypatch):
    async with Slack() as stage:
        yield _addresses_only(stage, monkeypatch)


@pytest.fixture(autouse=True)
async def discord(monkeypatch):
    async with Discord() as stage:
        yield _addresses_only(stage, monkeypatch)


@pytest.fixture(autouse=True)
async def model(monkeypatch):
    """Unlike the other tests' model, it is not yet in the settings."""
    async with ModelServer() as server:
        server.otherwise = Call("ready", {})
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
        monkeypatch.setenv("OLLAMA_BASE_URL", f"{server.url}/v1")
        yield server


@pytest.fixture(params=["slack", "discord"])
def stage(request, slack, discord):
    return slack if request.param == "slack" else discord
