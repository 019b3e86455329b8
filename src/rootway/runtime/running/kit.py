"""The adapters of one config. They outlive a reload for as long as a turn is still using them."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from rootway.adapters.http import Http
from rootway.contracts.reasoning import Floats
from rootway.providers.selection import Catalog
from rootway.runtime.core import Runtime
from rootway.runtime.live import LiveState

if TYPE_CHECKING:
    from rootway.adapters.tools import Toolbox
    from rootway.adapters.workers import Workers


class Kit:
    def __init__(self, live: LiveState, http: Http) -> None:
        self.live = live
        self.catalog = Catalog(live.config.providers, live.config.provider_policy, live.parts.selector)
        self.users = 0
        self.vectors_of = lru_cache(256)(self._vectors_of)
        self._http = http

    @cached_property
    def workers(self) -> "Workers":
        from rootway.adapters.workers import Workers

        return Workers(self.live.config.agents, self.live.loaded.path.absolute().parent, self._http)

    @cached_property
    def toolbox(self) -> "Toolbox":
        from rootway.adapters.tools import Toolbox

        return Toolbox(self.live.config.tools, self.live.loaded.path.absolute().parent)

    def close(self) -> None:
        for name in ("workers", "toolbox"):
            if opened := vars(self).get(name):
                opened.close()

    def _vectors_of(self, texts: tuple[str, ...]) -> Floats | None:
        return self.live.encoder.encode(texts) if self.live.encoder else None


class Kits:
    """One for each state that is in service, or that a turn is still using."""

    def __init__(self, runtime: Runtime, http: Http) -> None:
        self._runtime, self._http = runtime, http
        self._kits: dict[LiveState, Kit] = {}
        self._lock = threading.Lock()

    @contextmanager
    def of(self, live: LiveState) -> Iterator[Kit]:
        with self._lock:
            kit = self._kits.get(live) or self._kits.setdefault(live, Kit(live, self._http))
            kit.users += 1
        try:
            yield kit
        finally:
            with self._lock:
                kit.users -= 1
                in_service = (self._runtime.live, self._runtime.on_trial)
                for old in [k for k in self._kits.values() if not k.users and k.live not in in_service]:
                    self._kits.pop(old.live).close()

    def close(self) -> None:
        for kit in list(self._kits.values()):
            kit.close()
