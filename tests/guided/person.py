"""A person at the command line."""

import asyncio
import os
from pathlib import Path
from unittest.mock import patch

from dotenv import dotenv_values

from tests.cli import whenbot


def tokens(stage):
    return {name: value for name, value in stage.env.items() if name.endswith("_TOKEN")}


def install(*stages, **more):
    values = {name: value for stage in stages for name, value in tokens(stage).items()}
    values |= {"WHENBOT_OWNERS": ",".join(stage.env["WHENBOT_OWNERS"] for stage in stages)} | more
    Path(".env").touch(0o600)
    Path(".env").write_text("".join(f"{name}={value}\n" for name, value in values.items()))


def saved():
    return dotenv_values(".env", encoding="utf-8-sig")


def toml(text=None):
    file = Path(os.environ["WHENBOT_HOME"]) / "whenbot.toml"
    if text is not None:
        file.parent.mkdir(exist_ok=True)
        file.write_text(text)
    return file


async def init(answers):
    """`answers` holds a list for each question, by a part of it. Any other question gets Enter.

    An answer may be a function, for something done before Enter, or an exception. Input ends when a list runs out.
    """
    left, asked = {part: list(given) for part, given in answers.items()}, []

    def answer(prompt):
        print(prompt, end="")
        asked.append(prompt)
        assert len(asked) < 40, f"it keeps asking: {prompt}"
        given = next((given for part, given in left.items() if part in prompt), [""])
        if not given:
            raise EOFError
        if (one := given.pop(0)) is KeyboardInterrupt:
            raise one
        return (one() or "") if callable(one) else one

    with patch("builtins.input", answer), patch("sys.stdin.isatty", lambda: False):
        result = await asyncio.to_thread(whenbot, "init")
    assert not any(left.values()), f"never asked for {left}:\n{result.out}"
    return result


async def doctor():
    return await asyncio.to_thread(whenbot, "doctor")


def lines(result, verdict):
    return "\n".join(line for line in result.out.splitlines() if line.startswith(verdict))
