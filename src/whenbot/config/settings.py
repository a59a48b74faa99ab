"""Settings, read from the environment and from `.env` in the working folder."""

import re
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal

import platformdirs
import tzlocal
from dotenv import load_dotenv
from pydantic import AfterValidator, Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from whenbot.config.definitions import Definitions, load_definitions
from whenbot.config.errors import SettingError

# Whoever has the terminal has the database, and so is an owner.
TERMINAL = "terminal"
TERMINAL_USER = "me"

ENV_FILE = ".env"  # in the working folder
TOML_FILE = "whenbot.toml"  # in WHENBOT_HOME

_POSTGRES = re.compile(r"postgres(ql)?://([^/\s]*@)?([\w.-]*|\[[0-9a-f:]+\])(:\d+)?(/\S*)?")
_LISTENER = re.compile(r"(?P<host>[\w.-]+|\[[0-9a-f:]+\]):(?P<port>\d{1,5})")
_OWNER = re.compile(r"slack:[UW][A-Z0-9]+|discord:\d+")


def _url(*schemes: str) -> AfterValidator:
    def check(value: str) -> str:
        if not re.fullmatch(rf"({'|'.join(schemes)})://[^\s/]+\S*", value):
            raise ValueError(f"it must be a URL that starts with {' or '.join(f'{s}://' for s in schemes)}")
        return value

    return AfterValidator(check)


WebUrl = Annotated[str, _url("https", "http")]
SocketUrl = Annotated[str, _url("wss", "ws")]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="WHENBOT_", env_ignore_empty=True, frozen=True, str_strip_whitespace=True
    )

    slack_bot_token: SecretStr | None = Field(default=None, validation_alias="SLACK_BOT_TOKEN")
    slack_app_token: SecretStr | None = Field(default=None, validation_alias="SLACK_APP_TOKEN")
    slack_api_url: WebUrl | None = Field(default=None, validation_alias="SLACK_API_URL")
    discord_token: SecretStr | None = Field(default=None, validation_alias="DISCORD_TOKEN")
    discord_api_url: WebUrl | None = Field(default=None, validation_alias="DISCORD_API_URL")
    discord_gateway_url: SocketUrl | None = Field(default=None, validation_alias="DISCORD_GATEWAY_URL")

    home: Path = Field(default_factory=lambda: platformdirs.user_data_path("whenbot"))
    database_url: SecretStr | None = None
    owners: Annotated[tuple[str, ...], NoDecode] = ()
    timezone: str = Field(default_factory=lambda: tzlocal.get_localzone_name() or "UTC")
    history_days: int = Field(default=90, ge=1, le=36_500)
    command: str = "schedule"
    model: str | None = None
    model_url: WebUrl | None = None
    model_key: SecretStr | None = None
    web: str = "127.0.0.1:8340"
    web_url: WebUrl | None = None
    log: Literal["logfmt", "json"] | None = None

    @field_validator("home")
    @classmethod
    def _expand_home(cls, home: Path) -> Path:
        return home.expanduser()

    @field_validator("database_url")
    @classmethod
    def _postgres_url(cls, url: SecretStr | None) -> SecretStr | None:
        if url and not _POSTGRES.fullmatch(url.get_secret_value()):
            raise ValueError("write it like postgresql://user:password@host:5432/whenbot, or unset it for SQLite")
        return url

    @field_validator("owners", mode="before")
    @classmethod
    def _split_owners(cls, owners: str | tuple[str, ...]) -> tuple[str, ...]:
        names = tuple(owners.replace(",", " ").split()) if isinstance(owners, str) else owners
        for name in names:
            if not _OWNER.fullmatch(name):
                raise ValueError(f"{name!r} is not a person's id. Write it like slack:U0123,discord:4567")
        return names

    @field_validator("command")
    @classmethod
    def _command_name(cls, command: str) -> str:
        # Slack allows 32 characters with the slash; Discord allows only lower case.
        if not re.fullmatch(r"/?[a-z0-9_-]{1,31}", command):
            raise ValueError("use up to 31 lower-case letters, digits, - or _")
        return command.removeprefix("/")

    @field_validator("web")
    @classmethod
    def _listener(cls, web: str) -> str:
        if web.lower() != "off" and not (
            (match := _LISTENER.fullmatch(web.lower())) and 0 < int(match["port"]) < 65_536
        ):
            raise ValueError("write it like 127.0.0.1:8340, or off")
        return web.lower()

    @field_validator("web_url")
    @classmethod
    def _origin(cls, url: str | None) -> str | None:
        if url and not re.fullmatch(r"https?://[^/?#@]+/?", url):
            raise ValueError("give the dashboard a host of its own, with no path, like https://whenbot.example.com")
        # A browser leaves the default port out of the origin that it sends.
        return url and re.sub(r"^(https://.+):443$|^(http://.+):80$", r"\1\2", url.lower().removesuffix("/"))

    @property
    def listener(self) -> tuple[str, int] | None:
        """The host and port on which this process serves the dashboard."""
        match = _LISTENER.fullmatch(self.web)
        return (match["host"].strip("[]"), int(match["port"])) if match else None

    @property
    def site(self) -> str | None:
        """Where people find the dashboard. Another process may be serving it."""
        own = re.sub(r"^(0\.0\.0\.0|\[::\]):", "localhost:", self.web)
        return self.web_url or (f"http://{own}" if self.listener else None)

    @property
    def site_is_local(self) -> bool:
        return bool(re.match(r"https?://(localhost|127\.[\d.]+|\[::1\])(:|$)", self.site or ""))

    @property
    def platforms(self) -> set[str]:
        """Those that have a token here."""
        return {name for name, token in (("slack", self.slack_bot_token), ("discord", self.discord_token)) if token}

    @cached_property
    def definitions(self) -> Definitions:
        return load_definitions(self.home / TOML_FILE)

    @property
    def sqlite_file(self) -> Path:
        return self.home / "whenbot.db"

    @property
    def database(self) -> Path | str:
        return self.database_url.get_secret_value() if self.database_url else self.sqlite_file

    def owners_on(self, platform: str) -> list[str]:
        """The owners' ids on one platform, in the order given."""
        if platform == TERMINAL:
            return [TERMINAL_USER]
        return [owner.partition(":")[2] for owner in self.owners if owner.startswith(f"{platform}:")]


def setting_names() -> list[str]:
    """As they are written in the environment."""
    return [str(field.validation_alias or f"WHENBOT_{name.upper()}") for name, field in Settings.model_fields.items()]


def load_settings() -> Settings:
    try:
        # Into the environment, because the model providers' SDKs look for their keys there.
        load_dotenv(Path(ENV_FILE), encoding="utf-8-sig")
        return Settings()
    except UnicodeDecodeError:
        raise SettingError(".env is not UTF-8 text. Save it again as UTF-8.") from None
    except OSError as error:
        raise SettingError(f"Cannot read .env: {error.strerror}.") from None
    except ValidationError as error:
        problem = error.errors()[0]
        field = str(problem["loc"][0]).upper()
        name = field if field.startswith(("SLACK_", "DISCORD_")) else f"WHENBOT_{field}"
        raise SettingError(f"{name} is not right: {problem['msg'].removeprefix('Value error, ')}.") from None
