"""An effective state together with the parts that read text. It is built aside, and swapped in whole."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from rootway.adapters.models import check_providers
from rootway.config import LoadedConfig
from rootway.contracts.evidence import Evidence
from rootway.contracts.reasoning import Encoder, Scorer
from rootway.engine.state import ENGINE_VERSION, EffectiveState, Manifest
from rootway.governance.validation import check_policy
from rootway.providers.selection import Selector
from rootway.routing import directives
from rootway.routing.policy import Policy
from rootway.runtime.compiling import compile_scorers


@dataclass(frozen=True, slots=True)
class Parts:
    """Replacements for the built-in parts."""

    scorer: Scorer | None = None
    encoder: Encoder | None = None
    policy: Policy | None = None
    selector: Selector | None = None


@dataclass(frozen=True, slots=True)
class Artifacts:
    """What learning adds to the config. The empty set is the factory baseline."""

    id: str | None = None
    examples: Mapping[str | None, Sequence[tuple[str, float]]] = field(default_factory=dict)
    policy: Policy | None = None
    rule: Callable[[str], Evidence | None] | None = None
    """Gives `rule` evidence for a request that a reviewed rule covers."""
    no_match_share: float | None = None
    confused: frozenset[tuple[str, str]] = frozenset()
    """Pairs of missions whose fast wins get a second look."""
    priors: Mapping[str, int] = field(default_factory=dict)
    """Reviewed labels by mission, for genuine ties."""


FACTORY = Artifacts()


class LiveState:
    def __init__(self, loaded: LoadedConfig, parts: Parts, artifacts: Artifacts = FACTORY) -> None:
        config = loaded.config
        check_providers(config.providers)
        check_policy(loaded.policy, str(loaded.policy_path), config)
        calibrated = replace(config, no_match_share=config.no_match_share or artifacts.no_match_share)
        scorers = compile_scorers(
            calibrated, loaded.path.parent, artifacts.examples, encoder=parts.encoder, scorer=parts.scorer
        )
        self.loaded, self.config, self.parts, self.artifacts = loaded, config, parts, artifacts
        self.reader = directives.DirectiveReader({name: m.aliases for name, m in config.missions.items()})
        self.scorer = scorers.classifier
        self.encoder, self.encoder_problem = scorers.encoder, scorers.problem
        components = {"engine": ENGINE_VERSION, "directives": directives.VERSION, "scorers": scorers.id}
        replaced = {"scorer": parts.scorer, "selector": parts.selector}
        components |= {slot: type(part).__qualname__ for slot, part in replaced.items() if part}
        policy = parts.policy or artifacts.policy or Policy()
        self.effective = EffectiveState(
            Manifest(config=config, policy=policy, cedar=loaded.policy, components=components, artifacts=artifacts.id)
        )
