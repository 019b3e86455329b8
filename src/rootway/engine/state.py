"""The immutable, content-addressed state under which a turn is decided."""

import hashlib
from typing import Final

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from rootway.contracts.config import Config
from rootway.governance.governor import Governor
from rootway.governance.policy import BASE
from rootway.routing.confidence import Judge
from rootway.routing.consequence import costly_missions
from rootway.routing.policy import Policy

ENGINE_VERSION: Final = "1"


class Manifest(Struct, frozen=True, kw_only=True):
    """Everything that an effective state is built from. The ledger stores it once, under its hash."""

    config: Config
    policy: Policy
    cedar: str
    base_cedar: str = BASE
    components: dict[str, str]
    """The version or content address of each producer of evidence."""
    artifacts: str | None = None


class EffectiveState:
    def __init__(self, manifest: Manifest, id: str | None = None, governor: Governor | None = None) -> None:
        """A stored manifest keeps its `id`, though a later release may encode it with more fields."""
        self.manifest = manifest
        self.document = msgspec.json.encode(manifest)
        self.id = id or hashlib.blake2b(self.document, digest_size=8).hexdigest()
        self.config = manifest.config
        # Without `general`, nobody would answer a turn that left its thread.
        self.policy = manifest.policy if manifest.config.general else replace(manifest.policy, leave=2.0)
        self.governor = governor or Governor(manifest.config, manifest.cedar, manifest.base_cedar)
        self.eligibility = self.governor.eligibility
        self.ranked = frozenset(manifest.config.missions) - self.eligibility.unranked
        self.judge = Judge(manifest.policy)
        self.costly = costly_missions(manifest.config, self.eligibility)
