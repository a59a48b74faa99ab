"""What the operator defines in `whenbot.toml`: agents, limits, MCP servers, push targets and private hosts."""

import difflib
import os
import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, SecretStr, ValidationError, model_validator

from whenbot.config.errors import BadInput, SettingError

DEFAULT_AGENT = "default"
MEMORY_TOOLS = ("save_to_memory", "search_memory")
BUILT_IN_TOOLS = (
    *("read_channel", "read_dm", "send_message", "fetch", "web_search", *MEMORY_TOOLS),
    *("stay_quiet", "skill_lookup", "delegate_tasks"),
)
_VARIABLE = re.compile(r"\$\{(\w+)\}")


def expanded(written: str) -> str:
    """With each `${NAME}` taken from the environment, which is asked only when the value is needed."""
    if missing := [name for name in _VARIABLE.findall(written) if not os.environ.get(name)]:
        raise BadInput(f"whenbot.toml uses {missing[0]}, which is not set. Add it to .env, and restart the bot.")
    return _VARIABLE.sub(lambda match: os.environ[match[1]], written)


def variables_in(written: str) -> list[str]:
    return _VARIABLE.findall(written)


def _matching(pattern: str, rule: str) -> AfterValidator:
    def check(value: str) -> str:
        if not re.fullmatch(pattern, value):
            raise ValueError(rule)
        return value

    return AfterValidator(check)


Dollars = Annotated[float, Field(ge=0, le=1_000_000)]
Name = Annotated[str, _matching(r"[a-z][a-z0-9_-]{0,31}", "a name is up to 32 lower-case letters, digits, - or _")]
# With no _ in it, a tool's name says which server it is from.
ServerName = Annotated[str, _matching(r"[a-z][a-z0-9-]{0,19}", "a name is up to 20 lower-case letters, digits or -")]
Host = Annotated[str, _matching(r"\*|(\*\.)?[\w.-]+|[0-9a-fA-F:]+", "write a host like example.com or *.example.com")]
Url = Annotated[str, _matching(r"(https?://|\$\{)\S+", "it must be a URL that starts with https:// or http://")]


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, table: Any) -> Any:
        for key in table if isinstance(table, dict) else ():
            if key not in cls.model_fields:
                near = difflib.get_close_matches(key, cls.model_fields, 1)
                hint = f"Did you mean {near[0]}?" if near else f"The keys are {', '.join(cls.model_fields)}"
                raise ValueError(f"there is no key “{key}”. {hint}")
        return table


class Limits(_Table):
    run: Dollars = 2
    month: Dollars = 20  # of each schedule that has no budget of its own
    day: Dollars = 10
    members_day: Dollars = 1
    at_once: int = Field(default=10, ge=1, le=500)


class AgentLimits(_Table):
    run: Dollars | None = None
    requests: int = Field(default=25, ge=1)
    tokens: int = Field(default=500_000, ge=1_000)
    reply_tokens: int = Field(default=8_192, ge=16)


class Price(_Table):
    """Dollars for a million tokens."""

    input: Dollars
    output: Dollars


class AgentDefinition(_Table):
    description: str = ""
    model: str | None = None  # None for WHENBOT_MODEL, with its URL and key
    model_url: Url | None = None
    model_key: SecretStr | None = None
    price: Price | None = None
    instructions: str = ""
    tools: tuple[str, ...] | None = None  # None for all; a server's name stands for its tools
    allow: tuple[str, ...] = ()  # those that may act without approval
    hosts: tuple[Host, ...] = ()
    memory: bool = True  # like `tasks`, until an owner switches it in chat
    tasks: bool = False
    limits: AgentLimits = AgentLimits()


class Server(_Table):
    command: str | None = None
    args: tuple[str, ...] = ()
    env: dict[str, SecretStr] = {}
    url: Url | None = None
    headers: dict[str, SecretStr] = {}
    read_only: bool | tuple[str, ...] = False  # the operator's word; a server's own claim is not taken

    @model_validator(mode="after")
    def _one_transport(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("give either a command or a url")
        return self


class Http(_Table):
    private: tuple[str, ...] = ()  # hosts, addresses and networks that may be fetched though they are not public


class Definitions(_Table):
    agents: dict[Name, AgentDefinition] = {}
    limits: Limits = Limits()
    mcp: dict[ServerName, Server] = {}
    push: dict[Name, SecretStr] = {}  # Apprise URLs
    http: Http = Http()

    @model_validator(mode="after")
    def _known_tools(self) -> Self:
        if clash := set(self.mcp) & set(BUILT_IN_TOOLS):
            raise ValueError(f"the MCP server “{min(clash)}” has the name of a built-in tool. Rename it")
        for name, agent in self.agents.items():
            for tool in (*(agent.tools or ()), *(one for one in agent.allow if one != "push")):
                if tool not in BUILT_IN_TOOLS and not self.server_of(tool):
                    known = ", ".join((*BUILT_IN_TOOLS, *self.mcp))
                    raise ValueError(f"the agent {name} names the tool “{tool}”, and there are only {known}")
        return self

    @property
    def agent_names(self) -> list[str]:
        return list(dict.fromkeys([DEFAULT_AGENT, *self.agents]))

    def agent(self, name: str) -> AgentDefinition:
        if name not in self.agent_names:
            raise BadInput(f"There is no agent called “{name[:40]}”. whenbot.toml has {', '.join(self.agent_names)}.")
        return self.agents.get(name) or AgentDefinition()

    def tools_of(self, agent: AgentDefinition) -> list[str]:
        """The names of its tools and servers."""
        named = (*BUILT_IN_TOOLS, *self.mcp) if agent.tools is None else agent.tools
        return [tool for tool in named if agent.memory or tool not in MEMORY_TOOLS] + ["note_task"] * agent.tasks

    def server_of(self, tool: str) -> str | None:
        """The MCP server that a tool's name, or a server's own, refers to."""
        server = tool.partition("_")[0]
        return server if server in self.mcp and tool not in BUILT_IN_TOOLS else None


def load_definitions(file: Path) -> Definitions:
    try:
        return Definitions.model_validate(tomllib.loads(file.read_text(encoding="utf-8-sig")))
    except FileNotFoundError:
        return Definitions()
    except OSError as error:
        raise SettingError(f"Cannot read {file}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise SettingError(f"{file} is not UTF-8 text. Save it again as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        hint = "If it was pasted, look there for curly quotes, a no-break space or a ``` line."
        raise SettingError(f"{file} is not valid TOML: {error}. {hint}") from None
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(part for part in problem["loc"] if isinstance(part, str) and re.fullmatch(r"[\w -]+", part))
        message = problem["msg"].removeprefix("Value error, ").replace("a valid tuple", "a list, in [ ]")
        ending = "" if message.endswith("?") else "."
        raise SettingError(f"{file} is not right{where and ' at '}{where}: {message}{ending}") from None
