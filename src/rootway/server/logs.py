"""One JSON object a line, on standard error. No line holds a user's text or a key."""

import logging
import os
import threading
import time
import traceback
from collections import deque
from contextlib import suppress
from typing import Any, Final

from rootway.contracts.rendering import timestamp
from rootway.server.call import Call
from rootway.server.replies import encode

_MAX_QUEUED: Final = 20_000
_EVERY: Final = 0.1
_WHOLE_WRITE: Final = 4096
"""Bytes that a pipe takes in one piece, so that workers' lines never mix."""


class JsonLog(logging.Handler):
    """Lines are written on a thread, and the oldest are dropped if nobody reads them: a log never holds up a turn."""

    def __init__(self, descriptor: int = 2) -> None:
        super().__init__()
        self._descriptor = descriptor
        self._lines: deque[dict[str, Any]] = deque(maxlen=_MAX_QUEUED)
        self._stopping = threading.Event()
        self._writer = threading.Thread(target=self._keep_writing, name="rootway-log", daemon=True)
        self._writer.start()

    def emit(self, record: logging.LogRecord) -> None:
        # Other libraries may put what they were handling into a message's arguments, and anyone into an exception.
        ours = record.name.startswith(("rootway", "uvicorn"))
        event = record.getMessage() if ours else str(record.msg).partition("\n")[0]
        line = {"at": record.created, "level": record.levelname.lower(), "logger": record.name, "event": event}
        if record.exc_info and (error := record.exc_info[1]):
            frames = traceback.walk_tb(error.__traceback__)
            line |= {"error": type(error).__name__, "stack": [f"{f.f_code.co_filename}:{n}" for f, n in frames]}
        self._lines.append(line)

    def request(self, call: Call) -> None:
        if call.status < 400 and (call.route == "/health" or "telemetry" in call.server.pressure.shed):
            return
        line = {
            "at": call.started,
            "level": "info" if call.status < 500 else "error",
            "event": "request",
            "method": call.scope["method"],
            "route": call.route,
            "status": call.status,
            "ms": round((time.time() - call.started) * 1e3, 1),
        }
        if hasattr(call, "principal"):
            line["principal"] = call.principal.id
        if decision := call.decision:
            line |= {"decision": decision.id, "mission": decision.mission, "disposition": decision.disposition}
        if call.error:
            line["error"] = call.error
        self._lines.append(line)

    def close(self) -> None:
        self._stopping.set()
        self._writer.join(1)
        super().close()

    def _keep_writing(self) -> None:
        while not self._stopping.wait(_EVERY):
            self._write()
        self._write()

    def _write(self) -> None:
        while self._lines:
            batch = bytearray()
            while self._lines and len(batch) < _WHOLE_WRITE - 512:
                line = self._lines.popleft()
                line["at"] = timestamp(line["at"])
                with suppress(UnicodeEncodeError):
                    batch += encode(line) + b"\n"
            with suppress(OSError):
                os.write(self._descriptor, batch)
