"""How long a text may be, and how many schedules a person may have."""

import re
from datetime import timedelta

from whenbot.config.errors import BadInput
from whenbot.config.secrecy import UNSENDABLE
from whenbot.platforms.directory import Role
from whenbot.platforms.posts import ABOVE_LIMIT, FILE_BYTES, FILES
from whenbot.store.extras import Extras
from whenbot.store.states import Kind
from whenbot.store.workspaces import Policy

# A message is as long as a person can type one by hand on either platform.
TEXT = {Kind.MESSAGE: 4_000, Kind.PROMPT: 8_000, Kind.ROUTINE: 8_000, Kind.FLOW: 8_000}
REQUEST = 10_000
FLOW = 25_000  # a request that holds a flow's text
NAME = 60
DESCRIPTION = 500
STORED_BYTES = 100_000_000  # of files, for anyone but an owner
SOURCES = 20
TARGETS = 10
RECIPIENTS = 100
EACH = 200  # people, once groups are counted out
REMARKS_AN_HOUR = 20  # that someone who is not an owner has answered or passed on
QUOTA = {Role.GUEST: 200, Role.MEMBER: 1_000, Role.ADMIN: 10_000, Role.OWNER: 100_000}
RUN_NOW_GAP = timedelta(seconds=5)


def quota_of(policy: Policy, role: Role) -> int:
    return dict(policy.quotas).get(role, QUOTA[role])


def check_request(text: str) -> None:
    if len(text) > (FLOW if re.match(r"(?i)\s*flows?\s+(save|import)", text) else REQUEST):
        raise BadInput(
            f"That request is {len(text):,} characters long. A message can have {TEXT[Kind.MESSAGE]:,}, "
            f"and a prompt {TEXT[Kind.PROMPT]:,}."
        )


def check_text(kind: Kind, text: str) -> None:
    if not text.strip():
        raise BadInput(f"The {kind} has no text.", about="text")
    if len(text) > TEXT[kind]:
        raise BadInput(
            f"The text is {len(text):,} characters long, and a {kind} can have {TEXT[kind]:,}. Shorten it.",
            about="text",
        )
    if found := UNSENDABLE.search(text):
        raise BadInput(
            f"Character {found.start() + 1} of the text is not one that can be sent. Remove it.", about="text"
        )


def check_name(name: str) -> None:
    if len(name) > NAME or not name.isprintable():
        raise BadInput(f"A name is one line of up to {NAME} characters.", about="name")


def check_extras(extras: Extras) -> None:
    if len(extras.description) > DESCRIPTION or UNSENDABLE.search(extras.description):
        raise BadInput(f"A description is plain text of up to {DESCRIPTION} characters.", about="description")
    if len(extras.above) > ABOVE_LIMIT or "\n" in extras.above or UNSENDABLE.search(extras.above):
        raise BadInput(f"The line above a result is one line of up to {ABOVE_LIMIT} characters.", about="above")
    check_files([one.size for one in extras.files])


def check_files(sizes: list[int]) -> None:
    if len(sizes) > FILES or sum(sizes) > FILE_BYTES:
        raise BadInput(
            f"A message can carry {FILES} files, of {FILE_BYTES // 1_000_000} MB in all. Link to larger ones instead."
        )
