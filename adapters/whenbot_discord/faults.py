"""Sorts Discord's errors into faults, in words for people. The codes are those of Discord's JSON error list."""

import logging

import aiohttp
import discord

from whenbot.platforms.posts import Fault, PlatformError

log = logging.getLogger(__name__)

UNKNOWN_CHANNEL = 10003
UNKNOWN_MEMBER = 10007
UNKNOWN_MESSAGE = 10008
UNKNOWN_USER = 10013
ALREADY_ACKNOWLEDGED = 40060
MISSING_ACCESS = 50001
EMPTY_MESSAGE = 50006
MISSING_PERMISSIONS = 50013
INVALID_FORM = 50035
THREAD_ARCHIVED = 50083
REPLY_NEEDS_HISTORY = 160002
THREAD_EXISTS = 160004

BAD_TOKEN = (
    "Discord refused DISCORD_TOKEN. At https://discord.com/developers/applications open your application, "
    "choose Bot, then Reset Token, and set DISCORD_TOKEN to the new one."
)
NO_CHANNEL = "That channel is gone, or I cannot see it. If it is private, add me to it with View Channel."
TAG = "Scheduled"
NEEDS_TAG = (
    f"That forum requires a tag on each post, and I cannot tell which to use. Under Edit Channel, add a tag called "
    f"{TAG} that anyone may apply, or stop requiring tags."
)
NO_ATTACHING = (
    "I may not post files in that channel. Give my role Attach Files and Send Messages there "
    "(in a thread, Send Messages in Threads)."
)
NO_CONNECTION = "The connection to Discord failed."
LOCKED = "That thread is locked. Unlock it, or choose another place."
NO_PERSON = "Discord knows nobody with that id."
NO_MESSAGES = "That kind of channel takes no messages. Choose a text channel or a thread."

_TOO_LARGE = "The message, or a file on it, is too large for Discord."

_TARGET = {
    UNKNOWN_CHANNEL: NO_CHANNEL,
    10004: "I am no longer in that server. Invite me again.",
    UNKNOWN_USER: NO_PERSON,
    40058: NO_MESSAGES,
    40067: NEEDS_TAG,
    MISSING_ACCESS: NO_CHANNEL,
    50007: "Discord will not let me send that DM. To allow it, the recipient opens the server's menu, chooses "
    "Privacy Settings and switches on Direct Messages, and unblocks me if I am blocked.",
    50008: NO_MESSAGES,
    MISSING_PERMISSIONS: "I lack a permission in that channel. Give my role View Channel and Send Messages there "
    "(in a thread, Send Messages in Threads).",
    50024: NO_MESSAGES,
    50033: NO_PERSON,
    THREAD_ARCHIVED: "That thread is archived, and I may not reopen it. Write in it to reopen it.",
    50278: "I can send a DM only to someone who shares a server with me.",
    160005: LOCKED,
    160006: "That server has as many open threads as Discord allows. Close some.",
}
_PAYLOAD = {
    40005: _TOO_LARGE,
    EMPTY_MESSAGE: "Discord does not take an empty message.",
    200000: "The server's AutoMod blocked the message. Change the text, or exempt my role from the rule.",
    240000: "Discord blocked a link in the message as harmful. Remove the link.",
}
_RETRY = {20016, 20028, 30046, 40003, 40004, 40062, 130000}


def sort(error: Exception, in_doubt: bool) -> PlatformError:
    """`in_doubt`: a request that creates a message had left when this happened."""
    if isinstance(error, discord.RateLimited):
        return rate_limited(error.retry_after)
    if isinstance(error, discord.HTTPException):
        return _refusal(error, in_doubt)
    fault = Fault.UNKNOWN if in_doubt else Fault.RETRY
    if isinstance(error, TimeoutError):
        return PlatformError(fault, "Discord did not answer in time.")
    if isinstance(error, aiohttp.ClientError | OSError):
        return PlatformError(fault, NO_CONNECTION)
    log.error("An answer from Discord could not be read", exc_info=error)
    return PlatformError(fault, "Discord gave an answer that I could not read.")


def rate_limited(wait: float | None) -> PlatformError:
    return PlatformError(Fault.RETRY, "Discord asked me to slow down.", wait)


def server_error(status: int, in_doubt: bool) -> PlatformError:
    return PlatformError(Fault.UNKNOWN if in_doubt else Fault.RETRY, f"Discord is having trouble (HTTP {status}).")


def _refusal(error: discord.HTTPException, in_doubt: bool) -> PlatformError:
    if error.status == 401:
        return PlatformError(Fault.INSTALLATION, BAD_TOKEN)
    if error.status == 429 or error.code in _RETRY:
        return rate_limited(None)
    if error.status >= 500:
        return server_error(error.status, in_doubt)
    if error.status == 413:
        return PlatformError(Fault.PAYLOAD, _TOO_LARGE)
    if error.code in _TARGET:
        return PlatformError(Fault.TARGET, _TARGET[error.code])
    if error.code in _PAYLOAD:
        return PlatformError(Fault.PAYLOAD, _PAYLOAD[error.code])
    if error.code == UNKNOWN_MESSAGE:
        # The answer to a nonce whose message was sent and has just been deleted. The channel is sound.
        return PlatformError(Fault.UNKNOWN, "The message seems to have been posted and then deleted.")
    if not error.code:
        # With no code it came from something in between, and says nothing of the channel or the message.
        return PlatformError(Fault.RETRY, f"The way to Discord is blocked (HTTP {error.status}).")
    fault = Fault.TARGET if error.status in (403, 404) else Fault.PAYLOAD
    return PlatformError(fault, f"Discord refused: {' '.join(error.text.split())[:200]} (code {error.code}).")
