"""Chooses a model, and tries it."""

import asyncio
import os
from dataclasses import dataclass, replace

from whenbot.agents.thinking import Libraries
from whenbot.cli.checks.models import check_model
from whenbot.cli.telling import say, show
from whenbot.cli.walkthrough import asking
from whenbot.cli.walkthrough.answers import Answers
from whenbot.config.definitions import DEFAULT_AGENT
from whenbot.config.errors import SettingError
from whenbot.config.model import KEYS, OLLAMA_URL, default_model
from whenbot.config.settings import TOML_FILE
from whenbot.platforms.guide import Verdict

_MODEL, _URL, _KEY = "WHENBOT_MODEL", "WHENBOT_MODEL_URL", "WHENBOT_MODEL_KEY"


@dataclass(frozen=True)
class _Provider:
    label: str
    prefix: str
    model: str = ""
    url: str = ""
    keys_at: str = ""


_PROVIDERS = (
    _Provider("Anthropic", "anthropic:", "claude-sonnet-5-5", keys_at="https://console.anthropic.com/settings/keys"),
    _Provider("OpenAI", "openai:", "gpt-6.1-sol", keys_at="https://platform.openai.com/api-keys"),
    _Provider("Ollama", "ollama:", "llama3.2", url=OLLAMA_URL),
    _Provider("Another server with OpenAI's API", ""),
)


def set_model(answers: Answers) -> bool:
    """Whether there is one now."""
    say("Prompts and conversation need a model. Reminders, watchers and flows do not.")
    values = {name: os.environ.get(name, "") for name in (_MODEL, _URL, _KEY)}
    is_set = values[_MODEL] and _URL not in answers.mistaken
    if is_set and asking.agree(f"Keep {values[_MODEL]}?") and _works(answers, values):
        return True
    while True:
        last = next(at for at, one in enumerate(_PROVIDERS) if values[_MODEL].startswith(one.prefix))
        at = asking.choose([*(one.label for one in _PROVIDERS), "Skip"], last if values[_MODEL] else len(_PROVIDERS))
        if at == len(_PROVIDERS):
            return bool(answers.settings.model)
        # An address or a key that was given for one provider never goes to another.
        values = _ask(_PROVIDERS[at], values if at == last or not values[_MODEL] else {})
        if _works(answers, values):
            answers.save({name: value for name, value in values.items() if _is_news(answers, name, value)})
            return True


def _is_news(answers: Answers, name: str, value: str) -> bool:
    return value != os.environ.get(name, "") or name in answers.mistaken


def _ask(provider: _Provider, earlier: dict[str, str]) -> dict[str, str]:
    name = asking.ask("Model", earlier.get(_MODEL, "").removeprefix(provider.prefix) or provider.model)
    values = {_MODEL: provider.prefix + name.removeprefix(provider.prefix), _URL: earlier.get(_URL, ""), _KEY: ""}
    if provider.keys_at:
        setting = KEYS[provider.prefix.removesuffix(":")]
        key = earlier.get(_KEY) or earlier.get(setting) or os.environ.get(setting, "")
        say(f"Make a key at {provider.keys_at}")
        return values | {setting: asking.ask_secret("Key", key, "keep the one given" if key else "")}
    values[_URL] = asking.ask("Its URL, like http://localhost:8080/v1", values[_URL] or provider.url)
    key = earlier.get(_KEY, "") if values[_URL] == earlier.get(_URL) else ""
    return values | {_KEY: asking.ask_secret("Key", key, "keep the one given" if key else "none")}


def _works(answers: Answers, values: dict[str, str]) -> bool:
    try:
        with answers.trying(values) as settings:
            choice = default_model(settings)
    except SettingError as error:
        say(str(error))
        return False
    assert choice
    tokens = (settings.slack_bot_token, settings.slack_app_token, settings.discord_token)
    if choice.key in [token.get_secret_value() for token in tokens if token]:
        say("That is a chat token, and not the model's key. It was not sent.")
        return False
    say("Trying it with one tiny request…")
    has_price = TOML_FILE not in answers.mistaken and bool(settings.definitions.agent(DEFAULT_AGENT).price)
    (finding,) = asyncio.run(check_model(Libraries(), choice, has_price))
    show(replace(finding, text=finding.text.removesuffix(" Set a good one and restart the bot.")))
    return finding.verdict is not Verdict.PROBLEM
