"""Runs an operator's script within bounds, and leaves none of its processes behind."""

import asyncio
import os
import signal
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from whenbot.tools.gates.verdicts import GateBroken

SECONDS = 30.0
OUTPUT = 1_000_000  # bytes
_ERRORS = 20_000  # bytes, from the end
_INHERITED = ("PATH", "LANG", "LC_ALL", "TZ", "SSL_CERT_FILE", "SSL_CERT_DIR")


class _Child(asyncio.SubprocessProtocol):
    transport: asyncio.SubprocessTransport

    def __init__(self) -> None:
        self.output = bytearray()
        self.errors = b""
        self.ended = asyncio.Event()
        self._killed = False

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        assert isinstance(transport, asyncio.SubprocessTransport)
        self.transport = transport

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if fd == 2:
            self.errors = (self.errors + data)[-_ERRORS:]
        elif len(self.output) <= OUTPUT:
            self.output += data
        else:
            self.kill()

    def process_exited(self) -> None:
        self.kill()  # what it left running would hold the pipes open

    def connection_lost(self, exc: Exception | None) -> None:
        self.ended.set()

    def kill(self) -> None:
        """Once, since the group's number may later be another's."""
        if not self._killed:
            self._killed = True
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.transport.get_pid(), signal.SIGKILL)


async def run(command: Sequence[str], given: bytes) -> tuple[int, bytes, str]:
    """The exit status, the output and the end of stderr. The script is the last word of the command."""
    name = Path(command[-1]).name
    try:
        with TemporaryDirectory(prefix="whenbot-gate-", ignore_cleanup_errors=True) as folder:
            child = await _finished(command, given, folder)
    except TimeoutError:
        raise GateBroken(f"The script {name} did not finish within {SECONDS:g} seconds.", transient=True) from None
    except OSError as error:
        raise GateBroken(f"The script {name} could not be started: {error.strerror}. Check its #! line.") from None
    if len(child.output) > OUTPUT:
        raise GateBroken(f"The script {name} printed more than {OUTPUT:,} bytes.")
    errors = child.errors.decode(errors="replace").replace(folder, ".")
    return child.transport.get_returncode() or 0, bytes(child.output), errors


async def _finished(command: Sequence[str], given: bytes, folder: str) -> _Child:
    environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    environment |= {"HOME": folder, "TMPDIR": folder, "PYTHONUTF8": "1"}
    transport, child = await asyncio.get_running_loop().subprocess_exec(
        _Child, *command, cwd=folder, env=environment, start_new_session=True
    )
    try:
        stdin = transport.get_pipe_transport(0)
        assert isinstance(stdin, asyncio.WriteTransport)
        stdin.write(given)
        stdin.write_eof()
        async with asyncio.timeout(SECONDS):
            await child.ended.wait()
    finally:
        child.kill()
        transport.close()
    return child
