"""Follows edits to the roster and its policy. Each worker watches for itself."""

import asyncio
import logging
import threading
from contextlib import suppress
from pathlib import Path
from typing import Final

from rootway.contracts.errors import RootwayError
from rootway.router import Router

EVERY: Final = 0.5

log = logging.getLogger("rootway")

_Stamp = tuple[tuple[int, int, int] | None, ...]


class Reloader:
    def __init__(self, router: Router) -> None:
        self.problem: str | None = None
        """Why the files on disk are not the ones in force."""
        self._router = router
        self._one_at_a_time = threading.Lock()
        self._tried = self._seen = self._stamp()
        # A large roster takes a while to compile, and may have been edited meanwhile.
        if not router.runtime.live.loaded.is_on_disk():
            self.request()

    def reload(self) -> None:
        with self._one_at_a_time:
            self._reload()

    def _reload(self) -> None:
        self._tried = self._stamp()
        try:
            self._router.reload()
        except Exception as error:
            self.problem = str(error) if isinstance(error, RootwayError) else type(error).__name__
            # The problem can quote the file's examples, so it is shown to operators and kept out of the log.
            log.error("the edited config was refused, and the old one stays; `rootway check` says why")
            raise
        self.problem = None
        log.info("the config was reloaded as state %s", self._router.runtime.live.effective.id)

    def request(self) -> None:
        """Reload soon, whether or not the files have changed."""
        self._tried = ()

    async def watch(self) -> None:
        while True:
            await asyncio.sleep(EVERY)
            await asyncio.to_thread(self._look)

    def _look(self) -> None:
        """A file is read once it has stopped changing: half of one may be valid, and allow more than the whole."""
        before, self._seen = self._seen, self._stamp()
        if before == self._seen != self._tried:
            with suppress(Exception):
                self.reload()

    def _stamp(self) -> _Stamp:
        loaded = self._router.runtime.live.loaded
        return tuple(_stamp_of(path) for path in (loaded.path, loaded.policy_path) if path)


def _stamp_of(path: Path) -> tuple[int, int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size
