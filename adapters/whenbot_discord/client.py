"""The discord.py client: what it asks Discord for, and where each event goes."""

import asyncio
import logging
from collections.abc import Callable
from typing import Any

import aiohttp
import discord

from whenbot.platforms.events import Event, Handler, Reply, RightsChanged
from whenbot_discord import buckets, commands, interactions, messages
from whenbot_discord.reading import has_content_intent


class Client(discord.Client):
    def __init__(self, command: str, trace: aiohttp.TraceConfig) -> None:
        discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False
        # Below this level discord.py logs whole payloads, with each interaction's token.
        logging.getLogger("discord").setLevel(logging.WARNING)
        self._wanted = discord.Intents(guilds=True, guild_messages=True, dm_messages=True)
        super().__init__(
            intents=self._wanted,
            allowed_mentions=discord.AllowedMentions.none(),
            member_cache_flags=discord.MemberCacheFlags.none(),
            max_messages=None,
            max_ratelimit_timeout=buckets.LONGEST_WAIT,
            http_trace=trace,
        )
        buckets.install(self.http)
        self.serving = asyncio.Event()
        self.is_listening = False
        self._command = command
        self._registering: asyncio.Task[None] | None = None
        self._handling: set[asyncio.Task[Any]] = set()

    def hand_to(self, handle: Handler | None, ready: Callable[[], None]) -> None:
        self._handle, self._announce = handle, ready

    async def setup_hook(self) -> None:
        # Asking for a privileged intent that is switched off closes the gateway. The SDK reads these as it identifies.
        self._wanted.message_content = has_content_intent(self.application_flags)
        if self._handle is None or self._registering:
            return
        # Posts, mentions and clicks need no command, so a limit on registering must not hold them up.
        self._registering = asyncio.create_task(commands.register(self, self._command))
        self._handling.add(self._registering)
        await asyncio.wait([self._registering], timeout=commands.PATIENCE)

    async def close(self) -> None:
        self.serving.clear()
        self.is_listening = False
        # The SDK leaves its wait for `ready` running, which then fails on the closed client.
        if waiting := self._connection._ready_task:
            self._handling.add(waiting)
        for task in self._handling:
            task.cancel()
        await asyncio.gather(*self._handling, return_exceptions=True)
        await super().close()

    async def on_resumed(self) -> None:
        self.is_listening = True

    async def on_disconnect(self) -> None:
        self.is_listening = False

    async def on_connect(self) -> None:
        self.is_listening = True
        # The SDK's own `ready` comes 2 s after the last server, even when all of them have arrived.
        if not any(guild.unavailable for guild in self.guilds):
            await self.on_ready()

    async def on_guild_available(self, _guild: discord.Guild) -> None:
        if not self.serving.is_set():
            await self.on_connect()

    async def on_ready(self) -> None:
        if not self.serving.is_set() and not self.is_closed():
            self.serving.set()
            self._announce()

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        if self._handle:
            self._note_task()
            await interactions.answer(interaction, self._command, self._deliver)

    async def on_message(self, message: discord.Message) -> None:
        if self._handle:
            await messages.answer(self, message, self._command, self._deliver)

    async def on_guild_update(self, _before: discord.Guild, guild: discord.Guild) -> None:
        await self._rights_changed(guild.id)

    async def on_guild_remove(self, guild: discord.Guild) -> None:
        await self._rights_changed(guild.id)

    async def on_guild_role_update(self, before: discord.Role, role: discord.Role) -> None:
        # Moving one role sends an update for every role that it passes.
        if (before.permissions, before.mentionable) != (role.permissions, role.mentionable):
            await self._rights_changed(role.guild.id)

    async def on_guild_role_delete(self, role: discord.Role) -> None:
        await self._rights_changed(role.guild.id)

    async def on_guild_channel_update(self, _before: object, channel: discord.abc.GuildChannel) -> None:
        await self.on_guild_channel_delete(channel)

    async def on_guild_channel_delete(self, channel: discord.abc.GuildChannel) -> None:
        # Threads take their permissions from the channel, and get no event of their own.
        threads = [thread.id for thread in channel.guild.threads if thread.parent_id == channel.id]
        for changed in (channel.id, *threads):
            await self._rights_changed(channel.guild.id, channel=str(changed))

    async def on_raw_thread_update(self, update: discord.RawThreadUpdateEvent) -> None:
        await self._rights_changed(update.guild_id, channel=str(update.thread_id))

    async def on_raw_thread_delete(self, deletion: discord.RawThreadDeleteEvent) -> None:
        await self._rights_changed(deletion.guild_id, channel=str(deletion.thread_id))

    async def on_thread_remove(self, thread: discord.Thread) -> None:
        await self._rights_changed(thread.guild.id, channel=str(thread.id))

    async def on_member_update(self, _before: discord.Member, member: discord.Member) -> None:
        # Without the privileged members intent this comes only for the bot, whose roles concern every schedule.
        await self._rights_changed(member.guild.id)

    async def _rights_changed(self, guild: int, channel: str = "") -> None:
        await self._deliver(RightsChanged(platform="discord", workspace=str(guild), channel=channel))

    async def _deliver(self, event: Event) -> Reply | None:
        if self.is_closed() or self._handle is None:
            return None
        self._note_task()
        await self.serving.wait()
        return await self._handle(event)

    def _note_task(self) -> None:
        # The SDK starts a task for each event and keeps no list of them.
        if (task := asyncio.current_task()) and task not in self._handling:
            self._handling.add(task)
            task.add_done_callback(self._handling.discard)
