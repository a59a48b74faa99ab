"""Says how to start the bot, and how to keep it running on this machine."""

import os
import shlex
import shutil
import sysconfig
from pathlib import Path

from whenbot.cli.telling import say
from whenbot.config.settings import Settings

SYSTEMD = Path("/run/systemd/system")  # there only if it started the machine
_UNIT = """\
# Written by `whenbot init`.
[Unit]
Description=Whenbot

[Service]
WorkingDirectory={folder}
ExecStart="{program}" serve
Restart=on-failure
RestartSec=10
# A bad setting or token, which starting again cannot mend.
RestartPreventExitStatus=2
TimeoutStopSec=30

[Install]
WantedBy=default.target
"""


def explain_running(settings: Settings) -> None:
    program = Path(sysconfig.get_path("scripts")) / "whenbot"
    # `uv run`, and so `make init`, puts it on PATH only for as long as this runs.
    on_path = shutil.which("whenbot") and "UV_RUN_RECURSION_DEPTH" not in os.environ
    whenbot = "whenbot" if on_path else shlex.quote(str(program))
    _step("It sends only while it is running. Start it from this folder, or restart it:", f"{whenbot} serve")
    if SYSTEMD.is_dir() and (unit := _write_unit(settings.home, program)):
        _step(
            "To keep it running, after you log out and after a reboot too, use this instead:",
            f"systemctl --user enable --now {shlex.quote(str(unit))}",
            "loginctl enable-linger",
        )
    else:
        _step(
            "To keep it running after you log out, use this instead. For reboots, give it to your service manager:",
            f"nohup {whenbot} serve >> whenbot.log 2>&1 &",
        )
    _step("Then type this in chat:", f"/{settings.command} remind me in 1 minute to stretch")
    _step("If anything seems wrong:", f"{whenbot} doctor")


def _step(text: str, *commands: str) -> None:
    say(text)
    print(*(f"    {command}" for command in commands), sep="\n")


def _write_unit(home: Path, program: Path) -> Path | None:
    file = home.absolute() / "whenbot.service"
    # To systemd, % begins a specifier.
    unit = _UNIT.format(folder=Path.cwd(), program=program).replace("%", "%%")
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Whoever removes its first line has made it their own.
        if not file.exists() or file.read_bytes().startswith(unit.partition("\n")[0].encode()):
            file.write_text(unit, encoding="utf-8")
    except OSError:
        return None
    return file
