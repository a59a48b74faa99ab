"""A PostgreSQL server of the tests' own, on loopback, from the programs that are installed."""

import itertools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import psycopg

from tests.processes import free_port

# PostgreSQL refuses to run as root.
_USER = "postgres" if os.geteuid() == 0 else None


def _programs():
    # Debian keeps them off PATH.
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if found is None:
        raise RuntimeError("PostgreSQL's initdb is not installed. On Debian: apt-get install postgresql")
    return Path(found).parent


class Cluster:
    def __init__(self, synced=True):
        """Unless it is `synced`, it outlives its own crash but not the machine's."""
        self._synced = synced

    def __enter__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="whenbot-postgres-"))
        if _USER:
            shutil.chown(self._folder, _USER)
        self._port = free_port()
        self._names = itertools.count()
        self._run("initdb", "--username=whenbot", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")
        self.start()
        return self

    def __exit__(self, *_):
        self._run("pg_ctl", "stop", "--mode=immediate", check=False)
        shutil.rmtree(self._folder)

    def start(self):
        options = f"-p {self._port} -h 127.0.0.1 -k {self._folder} -c fsync={self._synced}"
        self._run("pg_ctl", "start", "--wait", f"--log={self._folder}/log", f"--options={options}")

    def crash(self):
        self._run("pg_ctl", "stop", "--mode=immediate")

    def new_database(self):
        """The URL of an empty one."""
        server, name = f"postgresql://whenbot@127.0.0.1:{self._port}", f"test{next(self._names)}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"

    def drop(self, url):
        server, _, name = url.rpartition("/")
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")

    def _run(self, program, *arguments, check=True):
        command = [_programs() / program, *arguments, f"--pgdata={self._folder}/data"]
        subprocess.run(command, user=_USER, cwd=self._folder, check=check, stdout=subprocess.DEVNULL)
