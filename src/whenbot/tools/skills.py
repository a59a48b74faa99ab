"""The `skill_lookup` tool: folders of instructions, each with a SKILL.md, that a model reads when it needs them."""

import asyncio
import logging
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path

from pydantic import Field, JsonValue

from whenbot.tools.tool import Arguments, Tool, ToolError

log = logging.getLogger(__name__)

KILOBYTES = 100  # of one file
FILES = 200  # of one skill
_NAME, _DESCRIPTION = 64, 1_024  # characters, as in the Agent Skills format
_OPENING = re.compile(r"\s*---[ \t]*\n")
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*$", re.MULTILINE)


class SkillLookup(Arguments):
    """Read a skill: instructions for one kind of task. Read it before you start on a task that it fits."""

    name: str
    file: str | None = Field(
        default=None, description="One of the skill's other files, as listed with its instructions."
    )


@dataclass(frozen=True)
class Skill:
    name: str
    description: str
    body: str
    file: Path


def skill_tool(folder: Path) -> Tool | None:
    skills = _skills(folder)
    if not skills:
        return None

    async def look_up(arguments: SkillLookup) -> JsonValue:
        if (skill := skills.get(arguments.name.strip().lower())) is None:
            names = ", ".join(one.name for one in skills.values())
            raise ToolError(f"There is no skill called “{arguments.name[:_NAME]}”. There are {names}.")
        return await asyncio.to_thread(_look_up, skill, arguments.file)

    lines = (f"\n- {one.name}: {one.description}".removesuffix(": ") for one in skills.values())
    return Tool.of("skill_lookup", SkillLookup, look_up, more=f"The skills:{''.join(lines)}")


def _skills(folder: Path) -> dict[str, Skill]:
    skills: dict[str, Skill] = {}
    for home in _entries(folder):
        # os.path's answers False where Path's would raise, for a folder that may not be read.
        if not os.path.isdir(home):
            continue
        try:
            file = next((one for one in sorted(home.iterdir()) if one.name.lower() == "skill.md"), None)
            if file is None:
                raise ToolError("It has no SKILL.md.")
            status = file.lstat()
            skill = _skill(file, (status.st_ino, status.st_ctime_ns, status.st_mtime_ns, status.st_size))
            if (first := skills.setdefault(skill.name.lower(), skill)) is not skill:
                raise ToolError(f"The skill in {first.file.parent.name} is called {skill.name} too. Rename one.")
        except (ToolError, OSError) as error:
            cause = f"{error.strerror}." if isinstance(error, OSError) else error
            _warn_once(f"The skill in {home} is left out. {cause}")
    return skills


def _entries(folder: Path) -> list[Path]:
    try:
        return sorted(one for one in folder.iterdir() if not one.name.startswith("."))
    except FileNotFoundError:
        return []
    except OSError as error:
        _warn_once(f"Cannot read the skills in {folder}: {error.strerror}.")
        return []


@lru_cache(maxsize=1_024)
def _warn_once(message: str) -> None:
    log.error("%s", message)


@lru_cache(maxsize=1_024)
def _skill(file: Path, version: tuple[int, ...]) -> Skill:
    """`version` is only for the cache, so that a file is read again once it has changed."""
    if not _is_plain_file(file):
        raise ToolError(f"{file.name} is a link or a folder. Put the file itself there, or link the skill's folder.")
    fields, body = _front_matter(_read(file))
    name, description = (_field(fields, key) for key in ("name", "description"))
    if len(name) > _NAME:
        raise ToolError(f"Its name is longer than {_NAME} characters.")
    if not body.strip():
        raise ToolError(f"{file.name} has no instructions.")
    return Skill(name or file.parent.name, description[:_DESCRIPTION], body.strip(), file)


def _front_matter(text: str) -> tuple[dict[str, object], str]:
    import yaml

    if not (opening := _OPENING.match(text)):
        return {}, text
    if not (closing := _CLOSING.search(text, opening.end())):
        raise ToolError("Its front matter does not end. Add a line of --- after it.")
    # Text copied from a web page has no-break spaces, which YAML does not take for spaces.
    written = text[opening.end() : closing.start()].replace("\xa0", " ")
    try:
        # This loader builds nothing but text, lists and mappings, so `name: 2027` and `name: no` stay names.
        fields = yaml.load(written, yaml.BaseLoader) or {}
    except yaml.reader.ReaderError as error:
        raise ToolError(f"Its front matter has the control character U+{error.character:04X}. Remove it.") from None
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f" at line {mark.line + opening[0].count(chr(10)) + 1}" if mark else ""
        raise ToolError(
            f"Its front matter is not valid YAML{where}. Quote a value that has a colon in it, and use no tabs."
        ) from None
    if not isinstance(fields, dict):
        raise ToolError("Its front matter must be lines like “name: triage” and “description: Sort new bugs”.")
    return {key.lower(): value for key, value in fields.items()}, text[closing.end() :]


def _field(fields: dict[str, object], key: str) -> str:
    if not isinstance(value := fields.get(key, ""), str):
        raise ToolError(f"Its {key} is not plain text. Put it in quotes.")
    return " ".join(value.split())


def _look_up(skill: Skill, wanted: str | None) -> JsonValue:
    home = skill.file.parent
    # Only what is on this list is ever opened, so a model's words never become a path.
    files = {one.relative_to(home).as_posix(): one for one in islice(_text_files(home), FILES)}
    others = [name for name in files if name != skill.file.name]
    if not wanted:
        return {"instructions": skill.body, "files": [*others]}
    if (file := files.get(wanted.removeprefix("./"))) is None:
        known = f"It has {', '.join(others)}" if others else "It has no other files"
        raise ToolError(f"The skill {skill.name} has no text file called “{wanted[:100]}”. {known}.")
    return _read(file)


def _text_files(home: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(home):  # which does not follow links
        folders[:] = sorted(one for one in folders if not one.startswith("."))
        files = (Path(parent, name) for name in sorted(names) if not name.startswith("."))
        yield from filter(_is_text, files)


def _is_text(file: Path) -> bool:
    try:
        if not _is_plain_file(file):
            return False
        with file.open("rb") as stream:
            start = stream.read(1_024)
    except OSError:
        return False
    return b"\0" not in start and not start.startswith(b"%PDF-")


def _is_plain_file(file: Path) -> bool:
    return file.is_file() and not file.is_symlink()


def _read(file: Path) -> str:
    try:
        if file.stat().st_size > KILOBYTES * 1_000:
            raise ToolError(f"{file.name} is larger than the limit of {KILOBYTES} kB. Split it into several files.")
        return file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise ToolError(f"{file.name} is not UTF-8 text. Save it again as UTF-8.") from None
    except OSError as error:
        raise ToolError(f"Cannot read {file.name}: {error.strerror}.") from None
