"""Sorts what can go wrong with a call to Slack, and says it in words for people."""

from collections.abc import Mapping
from typing import Any

import aiohttp
from slack_sdk.errors import SlackApiError

from whenbot.platforms.posts import POST_GONE, Fault, PlatformError

INVITE = "Invite me: type /invite in that channel, and choose this app."

_RETRY = {"service_unavailable", "request_timeout", "team_added_to_org", "org_login_required", "fetch_members_failed"}
_RATE_LIMITED = {"ratelimited", "rate_limited", "message_limit_exceeded"}
_PERHAPS_DONE = {"fatal_error", "internal_error"}
_INSTALLATION = {
    "invalid_auth",
    "not_authed",
    "token_revoked",
    "token_expired",
    "account_inactive",
    "not_allowed_token_type",
    "team_access_not_granted",
    "access_denied",
    "accesslimited",
}
_PAYLOAD = ("invalid_blocks", "invalid_metadata", "invalid_arg", "msg_", "no_text", "markdown_text", "metadata_")
_FILES = {
    "file_uploads_disabled": "This workspace allows no file uploads. Ask an admin, or leave the files out.",
    "file_uploads_except_images_disabled": "This workspace allows only images to be uploaded. Leave the rest out.",
    "file_type_not_allowed": "This workspace doesn't allow that type of file. Attach another.",
    "file_upload_size_restricted": "This workspace doesn't allow so large a file. Attach a smaller one.",
    "storage_limit_reached": "This workspace has no room for more files. Ask an admin to make some.",
    "file_not_found": "Slack lost a file that I had uploaded.",
    "file_update_failed": "Slack couldn't finish an upload.",
}
_TARGET = {
    "channel_not_found": f"I can't find that channel: it is deleted, or private without me in it. {INVITE}",
    "not_in_channel": f"I'm not in that channel. {INVITE}",
    "method_not_supported_for_channel_type": f"I can't join that channel by myself. {INVITE}",
    "is_archived": "That channel is archived. Unarchive it, or choose another.",
    "thread_not_found": "I can't find that thread. Copy the link to its first message again.",
    "message_not_found": POST_GONE,
    "cannot_reply_to_message": "That message can't have a thread. Choose another.",
    "restricted_action_thread_locked": "That thread is locked. Choose another.",
    "restricted_action_thread_only_channel": "That channel takes only replies in threads. Give me a link to a thread.",
    "restricted_action_non_threadable_channel": "That channel allows no threads. Choose the channel itself.",
    "restricted_action_read_only_channel": "That channel is read-only. Ask an admin to let me post, or choose another.",
    "restricted_action": "This workspace doesn't let me post there. Ask an admin to allow it.",
    "messages_tab_disabled": "My DMs are off. Whoever runs me can turn on the Messages tab in the app's App Home page.",
    "user_not_found": "I can't find that person in this workspace.",
    "user_disabled": "That person's account is deactivated.",
    "user_not_visible": "Slack doesn't let me send that person a DM. Ask an admin to give them access to this app.",
    "no_such_subteam": "I can't find that user group. If it is still enabled, type @ and pick it from the list.",
    "plan_upgrade_required": "This workspace's Slack plan has no user groups. Name the people one by one.",
    "cannot_dm_bot": "I can't send a DM to a bot.",
}


class Refusal(PlatformError):
    """An error with Slack's own code, for callers that expect a certain one."""

    def __init__(self, code: str, fault: Fault, message: str, retry_after: float | None = None) -> None:
        super().__init__(fault, message, retry_after)
        self.code = code
        self.detail = ""  # which argument or block was wrong, and how

    @property
    def reason(self) -> str:
        """For the log."""
        return f"{self.code}: {self.detail}" if self.detail else self.code or str(self)


def refusal(code: str) -> Refusal:
    """Any code that is not known to mean something else is a plain no, which trying again will not change."""
    if code in _INSTALLATION:
        message = f"Slack refused my token ({code}). Whoever runs me should check SLACK_BOT_TOKEN."
        return Refusal(code, Fault.INSTALLATION, message)
    if code in _RETRY:
        return Refusal(code, Fault.RETRY, f"Slack is not available just now ({code}).")
    if code in _FILES:
        return Refusal(code, Fault.PAYLOAD, _FILES[code])
    if code.startswith(_PAYLOAD):
        return Refusal(code, Fault.PAYLOAD, f"Slack refused the message itself ({code}). Try a shorter, plainer text.")
    return Refusal(code, Fault.TARGET, _TARGET.get(code) or f"Slack doesn't allow that ({code}). Ask an admin why.")


def sort(error: Exception, posting: bool) -> Refusal:
    """Only a post can have an unknown fate: every other call is safe to repeat."""
    unanswered = Fault.UNKNOWN if posting else Fault.RETRY
    if isinstance(error, aiohttp.ClientConnectorError | aiohttp.ClientHttpProxyError):
        return Refusal("", Fault.RETRY, "I couldn't connect to Slack.")
    if isinstance(error, TimeoutError):
        return Refusal("", unanswered, "Slack didn't answer in time.")
    if not isinstance(error, SlackApiError):
        return Refusal("", unanswered, f"The connection to Slack broke ({type(error).__name__}).")

    # Where the body is not JSON, the SDK gives no data, or aiohttp's response in place of its own.
    response = error.response
    status = getattr(response, "status_code", None) or response.status
    data = getattr(response, "data", None)
    data = data if isinstance(data, dict) else {}
    code = str(data.get("error", ""))
    if status == 429 or code in _RATE_LIMITED:
        return Refusal("ratelimited", Fault.RETRY, "Slack asked me to slow down.", _retry_after(response.headers))
    if status >= 500 or code in _PERHAPS_DONE or (status == 200 and not code):
        return Refusal(code, unanswered, f"Slack had a problem of its own ({code or f'HTTP {status}'}).")
    if not code:
        return Refusal(code, Fault.RETRY, f"Something other than Slack's API answered (HTTP {status}).")
    if code == "missing_scope":
        needed = str(data.get("needed", "that this needs"))
        # The scopes for files are optional, so their lack fails one post and holds up no other.
        return Refusal(code, Fault.PAYLOAD if "files:" in needed else Fault.INSTALLATION, missing_scopes(needed))
    refused = refusal(code)
    refused.detail = "; ".join(map(str, (data.get("response_metadata") or {}).get("messages") or ()))[:500]
    return refused


def missing_scopes(scopes: str) -> str:
    return f"The Slack app lacks the scope {scopes}. Update it from manifests/slack.json, then reinstall it."


def _retry_after(headers: Mapping[str, Any]) -> float | None:
    try:
        return float(headers["Retry-After"])
    except (KeyError, ValueError):
        return None
