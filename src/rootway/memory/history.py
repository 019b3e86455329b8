"""What past corrections and routes say about a turn. It is rebuilt from the ledger, and creates no authority."""

from collections import Counter
from collections.abc import Container, Iterable, Mapping
from typing import Final

from msgspec import Struct

from rootway.contracts.evidence import Evidence
from rootway.contracts.record import Correction
from rootway.contracts.terms import GENERAL

_CONFUSED_AFTER: Final = 2
"""Reviewed corrections from one mission to another before its fast wins get a second look."""
_WEAK_LABELS_NEEDED: Final = 20
_LEAD_NEEDED: Final = 4


class Support(Struct, frozen=True):
    """The labels behind a claim, counted apart so that many weak ones never pass for a strong one."""

    strong: int = 0
    unreviewed: int = 0
    weak: int = 0


class History:
    """Immutable once built. `routed` counts the recent turns that each mission took without complaint."""

    def __init__(self, corrections: Iterable[Correction] = (), routed: Mapping[str, int] | None = None) -> None:
        self.corrections: dict[str, Correction] = {}
        """The last word on each request, by the decision whose turn held it."""
        self.routed = routed or {}
        self._by_turn: dict[tuple[bytes, str], tuple[Correction, ...]] = {}
        self._moves: Counter[tuple[str, str, str]] = Counter()
        for correction in corrections:
            self._add(correction)

    def extended(self, corrections: Iterable[Correction] = (), routed: Mapping[str, int] | None = None) -> "History":
        """A copy that also knows these later corrections, or new counts. Turns in flight keep the one they pinned."""
        later = History((), self.routed if routed is None else routed)
        later.corrections, later._by_turn = self.corrections.copy(), self._by_turn.copy()
        later._moves = self._moves.copy()
        for correction in corrections:
            later._add(correction)
        return later

    def hint(
        self, fingerprint: bytes, scopes: tuple[str, ...], leaders: tuple[str, ...], learned: Container[tuple[str, str]]
    ) -> Evidence | None:
        """A reason not to accept the fast result. It opposes, and so can never put a mission forward."""
        if self._correction_of(fingerprint, scopes):
            return Evidence("hint", leaders[:1], note="corrected", opposes=True)
        for rival in leaders[1:3]:
            if self._moves.get((leaders[0], rival, "strong"), 0) >= _CONFUSED_AFTER or (leaders[0], rival) in learned:
                return Evidence("hint", leaders[:1], note="confusion_pair", opposes=True)
        return None

    def recall(
        self, fingerprint: bytes, scopes: tuple[str, ...], candidates: Container[str], now: float
    ) -> Evidence | None:
        """Where this very turn was said to belong, if that is no mission or one of `candidates`."""
        correction = self._correction_of(fingerprint, scopes)
        if correction is None or not (correction.mission == GENERAL or correction.mission in candidates):
            return None
        missions = () if correction.mission == GENERAL else (correction.mission,)
        return Evidence(
            "history", missions, unowned=float(not missions), note=correction.decision, age=now - correction.at
        )

    def break_tie(self, tied: tuple[str, ...], priors: Mapping[str, int]) -> Evidence | None:
        """Choose within a genuine tie, or abstain. The weaker the labels, the more lopsided they must be."""
        won = {right: sum(self._moves[was, right, "strong"] for was in tied) for right in tied}
        for label, counts, needed, lead in (
            ("strong", won, 1, 1),
            ("prior", priors, _LEAD_NEEDED, _LEAD_NEEDED),
            ("weak", self.routed, _WEAK_LABELS_NEEDED, _LEAD_NEEDED),
        ):
            (first, most), (_, next_most) = Counter({m: counts.get(m, 0) for m in tied}).most_common(2)
            if most > next_most and most >= max(needed, lead * next_most):
                return Evidence("tie_break", (first,), note=label)
        return None

    def confusions(self) -> dict[tuple[str, str], Support]:
        """For each (routed to, belonged to), the corrections that say so."""
        pairs = dict.fromkeys((was, right) for (was, right, _), _ in (+self._moves).most_common())
        return {pair: Support(self._moves[*pair, "strong"], self._moves[*pair, "unreviewed"]) for pair in pairs}

    def affinities(self) -> dict[str, Support]:
        """For each mission, the labels that say that it owned a turn."""
        labels = Counter((correction.mission, correction.strength) for correction in self.corrections.values())
        missions = sorted({*self.routed, *(mission for mission, _ in labels)})
        return {m: Support(labels[m, "strong"], labels[m, "unreviewed"], self.routed.get(m, 0)) for m in missions}

    def _add(self, correction: Correction) -> None:
        if replaced := self.corrections.get(correction.origin):
            turn = (replaced.fingerprint, replaced.scope)
            self._by_turn[turn] = tuple(other for other in self._by_turn[turn] if other is not replaced)
            self._count(replaced, -1)
        self.corrections[correction.origin] = correction
        turn = (correction.fingerprint, correction.scope)
        self._by_turn[turn] = (*self._by_turn.get(turn, ()), correction)
        self._count(correction, 1)

    def _count(self, correction: Correction, change: int) -> None:
        if correction.was != correction.mission:
            self._moves[correction.was or GENERAL, correction.mission, correction.strength] += change

    def _correction_of(self, fingerprint: bytes, scopes: tuple[str, ...]) -> Correction | None:
        newest = None
        for scope in scopes:
            if (given := self._by_turn.get((fingerprint, scope))) and (newest is None or given[-1].at > newest.at):
                newest = given[-1]
        return newest
