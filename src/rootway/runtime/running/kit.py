"""The adapters of one config. They outlive a reload for as long as a turn is still using them."""

from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from rootway.adapters.http import Http
from rootway.contracts.reasoning import Floats
from rootway.providers.selection import Catalog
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
