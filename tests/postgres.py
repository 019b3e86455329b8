"""A real PostgreSQL server of the tests' own, on a free loopback port."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
import uuid
from contextlib import suppress
from pathlib import Path

import psycopg


def free_port() -> int:
    """Below the range that the system hands out, so that it is still free when a stopped server starts again."""
    while True:
        with suppress(OSError), socket.create_server(("127.0.0.1", 12_000 + secrets.randbelow(20_000))) as listener:
            return int(listener.getsockname()[1])


def program(name: str) -> str:
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), key=lambda path: float(path.parts[-3]))
    found = debian[-1] if debian else shutil.which(name)
    if found is None:
        raise RuntimeError("PostgreSQL is not installed; scripts/install-services installs it")
    return str(found)


class Postgres:
    def __init__(self, fsync: bool = False, standby_of: "Postgres | None" = None) -> None:
        """Without `fsync` a crash of the server still loses what it should. Only a power cut would lose more."""
        self._fsync = fsync
        self._databases: list[str] = []
        self.port = free_port()
        self._folder = Path(tempfile.mkdtemp(prefix="rootway-pg-"))
        # PostgreSQL refuses to run as root.
        self._user = "nobody" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(self._folder, self._user)
        if standby_of:
            source = standby_of.url("postgres")
            self._run("pg_basebackup", "--dbname", source, "--write-recovery-conf", "--checkpoint=fast", "--no-sync")
        else:
            self._run("initdb", "--username=rootway", "--auth=trust", "--no-sync", "--encoding=UTF8", "--locale=C")
        self.start()

    def start(self) -> None:
        options = f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories='' -c shared_buffers=32MB"
        options += f" -c fsync={self._fsync}"
        self._run("pg_ctl", "start", "--wait", "--log", str(self._folder / "log"), "--options", options)

    def stop(self) -> None:
        """As a crash would: with no checkpoint."""
        self._run("pg_ctl", "stop", "--mode=immediate")

    def promote(self) -> None:
        self._run("pg_ctl", "promote", "--wait")

    def new_database(self) -> str:
        """Only the last few are kept: once they have reached the disk, deleting them takes seconds each."""
        self._databases.append(name := f"test_{uuid.uuid4().hex}")
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
            if len(self._databases) > 6:
                connection.execute(f"DROP DATABASE {self._databases.pop(0)} WITH (FORCE)")
        return self.url(name)

    def url(self, database: str) -> str:
        return f"postgresql://rootway@127.0.0.1:{self.port}/{database}"

    def close(self) -> None:
        if (self._folder / "data/postmaster.pid").exists():
            self.stop()
        shutil.rmtree(self._folder)

    def _run(self, name: str, *arguments: str) -> None:
        command = [program(name), "--pgdata", str(self._folder / "data"), *arguments]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, user=self._user, cwd=self._folder)
