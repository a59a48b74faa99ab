"""Which model an agent runs on, worked out without importing the model library."""

import os
from dataclasses import dataclass, field

from whenbot.config.definitions import expanded
from whenbot.config.errors import BadInput, SettingError
from whenbot.config.settings import Settings

KEYS = {"anthropic": "ANTHROPIC_API_KEY", "openai": "OPENAI_API_KEY", "openai-chat": "OPENAI_API_KEY"}
OLLAMA_URL = "http://localhost:11434/v1"


@dataclass(frozen=True)
class ModelChoice:
    provider: str  # anthropic, openai, openai-chat, ollama or compatible
    name: str
    url: str | None
    key: str | None = field(repr=False)

    @property
    def searches_the_web(self) -> bool:
        return self.provider in ("anthropic", "openai") and not self.url


def default_model(settings: Settings) -> ModelChoice | None:
    if not settings.model:
        if settings.model_url:
            raise SettingError("WHENBOT_MODEL_URL is set, but WHENBOT_MODEL is not. Set it to the model's name.")
        return None
    key = settings.model_key.get_secret_value() if settings.model_key else None
    return _choice(settings.model, settings.model_url, key, "WHENBOT_MODEL", "WHENBOT_MODEL_URL")


def model_of(settings: Settings, name: str) -> ModelChoice:
    """Raises `BadInput` if the agent, its model or its key is missing."""
    agent = settings.definitions.agent(name)
    url = expanded(agent.model_url) if agent.model_url else None
    key = expanded(agent.model_key.get_secret_value()) if agent.model_key else None
    try:
        # WHENBOT_MODEL_KEY goes only to the server that it was set for.
        if (agent.model or url or key) and (model := agent.model or settings.model):
            url = url or (None if agent.model else settings.model_url)
            return _choice(model, url, key, f"The model of the agent {name}", "its model_url")
        if choice := default_model(settings):
            return choice
    except SettingError as error:
        raise BadInput(str(error)) from None
    raise BadInput(
        "A prompt needs a model, and none is set. Add WHENBOT_MODEL to the bot's settings, "
        "like WHENBOT_MODEL=anthropic:claude-sonnet-5-5 or ollama:llama3.2, and restart it."
    )


def _choice(model: str, url: str | None, key: str | None, setting: str, url_setting: str) -> ModelChoice:
    provider, _, name = model.partition(":")
    if name and provider in KEYS:
        key = key or os.environ.get(KEYS[provider])
        if not key and not url:
            raise SettingError(f"{setting} is {model}, which needs a key. Set {KEYS[provider]}.")
        return ModelChoice(provider, name, url, key)
    if name and provider == "ollama":
        return ModelChoice(provider, name, url or os.environ.get("OLLAMA_BASE_URL", OLLAMA_URL), key)
    if url:
        return ModelChoice("compatible", model, url, key)
    raise SettingError(
        f"{setting} is {model}, which names no provider that Whenbot knows. Start it with anthropic:, "
        f"openai: or ollama:, or set {url_setting} to an OpenAI-compatible server."
    )
