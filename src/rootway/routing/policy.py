"""The one versioned policy: every threshold and table of selection, confidence and budgeting."""

from typing import Final, Literal

from msgspec import Struct, field

from rootway.contracts.decision import Grade, Rung
from rootway.contracts.evidence import Source
from rootway.contracts.terms import Consequence

Action = Literal["accept", "flag", "escalate", "ask", "no_match"]
Doubt = Literal["corrected", "confusable", "conflict", "shift", "tie"]
Basis = Source | Literal["none"]
Override = Literal[
    "weak_lexical_lead", "lexical_false_positive", "topic_shift", "answer_to_open_question", "operator_correction"
]
"""The only reasons for which a lower tier beats a higher one. None applies to a directive."""

DIRECTED: Final[tuple[Source, ...]] = ("approval", "assignment", "correction", "answer", "requested", "standing")
"""The sources that assign a turn, in order of precedence."""

_INFERRED: Final[tuple[Basis, ...]] = ("lexical", "continuity", "semantic", "none")


class Row(Struct, frozen=True):
    """One case of the confidence table. The first that holds decides; one that cannot escalate is passed over."""

    name: str
    bases: tuple[Basis, ...]
    action: Action
    grade: Grade = "low"
    to: Rung = "intuition"
    doubts: tuple[Doubt | None, ...] | None = None
    at_least: float = 0.0
    margin_under: float = 2.0
    unowned_under: float = 2.0
    consequences: tuple[Consequence, ...] = ("low", "normal", "high")


class Budget(Struct, frozen=True):
    """What one level of thought may spend. It never names a model."""

    level: Literal["fast", "tie_resolution", "deliberative", "deep"]
    candidates: int = 0
    passes: int = 0
    context_characters: int = 0
    seconds: float = 0.0
    lookups: int = 0
    """Reads of memory: a correction, a tie-break, or the thread's last exchange."""
    cost: float = 0.0
    """For all calls to models together, in the currency of their prices."""


class Bars(Struct, frozen=True):
    """The odds that another mission needs to take a thread, by the turn's manner."""

    new_topic: float
    addition: float
    request: float
    remark: float


ROWS: Final = (
    Row("directed", DIRECTED, "accept", "certain"),
    Row("named", ("reference", "rule"), "accept", "high"),
    Row("legacy_choice", ("legacy",), "accept", "none"),
    Row("recall", _INFERRED, "escalate", to="memory", doubts=("corrected", "tie")),
    Row("corrected_before", ("history",), "accept", "medium"),
    Row("tie_broken", ("tie_break",), "flag"),
    Row("doubted", _INFERRED, "escalate", to="encoder", doubts=("corrected", "confusable", "conflict", "shift")),
    Row("costly_lead", ("lexical",), "escalate", to="encoder", consequences=("high",), margin_under=0.95),
    Row("clear_words", ("lexical",), "accept", "high", at_least=0.85, doubts=(None,)),
    Row("firm_words", ("lexical",), "accept", "medium", at_least=0.8, unowned_under=0.03, doubts=(None,)),
    Row("follow_up", ("continuity",), "accept", "medium", doubts=(None,)),
    Row("weak_words", ("lexical", "none"), "escalate", to="encoder"),
    Row("clear_meaning", ("semantic",), "accept", "high", at_least=0.85),
    Row("clearly_unowned", ("none",), "no_match", "high", at_least=0.85),
    Row("still_unsure", _INFERRED, "escalate", to="model"),
    Row("adjudicated", ("model",), "accept", "medium"),
    Row("costly_toss_up", ("lexical", "semantic"), "ask", consequences=("high",), margin_under=0.2),
    Row("costly_dissent", ("semantic",), "ask", consequences=("high",), doubts=("conflict",)),
    Row("toss_up", ("lexical", "semantic"), "ask", consequences=("normal",), margin_under=0.05),
    Row("likely", ("lexical", "semantic"), "accept", "medium", at_least=0.6),
    Row("likely_unowned", ("none",), "no_match", "medium", at_least=0.6),
    Row("unowned", ("none",), "no_match"),
    Row("doubt_accepted", ("lexical", "semantic", "continuity"), "flag"),
)

BUDGETS: Final[dict[Rung, Budget]] = {
    "intuition": Budget("fast"),
    "memory": Budget("tie_resolution", candidates=3, passes=1, lookups=1),
    "encoder": Budget("deliberative", candidates=8, passes=1),
    "model": Budget("deep", candidates=3, passes=3, context_characters=8000, seconds=15.0, lookups=1, cost=0.25),
}


class Policy(Struct, frozen=True, kw_only=True):
    """Thresholds are calibrated chances, so one policy fits every roster."""

    version: str = "1"
    strong: float = 0.85
    """Lexical evidence at or above this stands above continuity."""
    shift: float = 0.3
    """A weak lead for another mission at or above this is worth a look by the encoder."""
    shift_in_request: float = 0.05
    """The same, when the turn is put as a request."""
    switch: float = 0.25
    """The least chance with which another mission can take a thread."""
    switch_after_question: float = 0.35
    bars: Bars = Bars(new_topic=12, addition=25, request=130, remark=750)
    bars_after_question: Bars = Bars(new_topic=12, addition=100, request=500, remark=1e9)
    """Odds never come near the last, so a bare answer to a question stays, whatever subject it names."""
    leave: float = 0.9
    """A question that stands alone leaves the thread for `general` at this chance that no mission owns it."""
    least_after_exclusion: float = 0.02
    """The runner-up takes an excluded mission's turn only with at least this chance of its own."""
    many_rivals: int = 7
    fresh_seconds: float = 6 * 3600.0
    plausible: float = 0.15
    """A candidate at or above this counts towards the consequence, and can be offered in a question."""
    private: float = 0.05
    """A turn is local_only when a local_only mission has at least this chance."""
    tie_band: float = 0.02
    no_match_share: float = 0.0
    """As learned from earlier traffic, if it was."""
    rows: tuple[Row, ...] = ROWS
    budgets: dict[Rung, Budget] = field(default_factory=BUDGETS.copy)
