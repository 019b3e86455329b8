"""Long work in the background."""

import logging
import threading
from collections.abc import Callable

from rootway.contracts.errors import RootwayError, StoreUnavailableError

log = logging.getLogger("rootway")


class Errand:
    """Long work on a thread of its own, so that neither a turn nor the recorder waits for it. One run at a time."""

    def __init__(self, work: Callable[[], object]) -> None:
        self._work = work
        self._thread: threading.Thread | None = None

    def start(self) -> None:
        if not (self._thread and self._thread.is_alive()):
            self._thread = threading.Thread(target=self._run, name="rootway-learning", daemon=False)
            self._thread.start()

    def _run(self) -> None:
        try:
            self._work()
        except StoreUnavailableError as error:
            log.debug("learning waits for the store: %s", error)
        except RootwayError as error:
            log.warning("%s", error)
        except Exception:
            log.exception("learning failed in the background")
