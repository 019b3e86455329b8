"""What the legacy router really does, measured before anything replaces it. A baseline for change, not for truth."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Final

from msgspec import Struct

from rootway.contracts.errors import InputError
from rootway.contracts.terms import GENERAL
from rootway.contracts.thread import NEW_THREAD
from rootway.contracts.turn import Turn
from rootway.evaluation import Corpus, Gate, Scorecard, Subject, Trial, function_subject, gate, run_trial, score
from rootway.evaluation.corpus import admit
from rootway.evaluation.intervals import Share
from rootway.learning.controller import address_of
from rootway.memory.history import History
from rootway.migration.legacy import LegacyRouter, Reply
from rootway.migration.shadow import Scene, predict
from rootway.migration.track_record import corrected, decided_by
from rootway.runtime.core import Runtime
from rootway.store.ledger import Query

UNKNOWN: Final = ("candidates", "confidence", "reasoning", "continuity", "cost")
"""What the wrapper cannot see, and so never fills in."""
_ASKED_TWICE: Final = 100
_NAME_SHOWN: Final = 60
_NAMES_SHOWN: Final = 20
_FAILURES_IN_A_ROW: Final = 10


class Character(Struct, frozen=True, kw_only=True):
    """`known_failures`, `unstable` and `altered` point to cases."""

    scorecard: Scorecard
    chosen: dict[str, int]
    never_chosen: tuple[str, ...]
    unknown_names: tuple[str, ...]
    errors: dict[str, int]
    known_failures: tuple[str, ...]
    """Where it is wrong. These are never targets."""
    unstable: tuple[str, ...]
    """It answered otherwise when it was asked again."""
    altered: tuple[str, ...]
    """The decision did not name the mission that it had chosen."""
    unknown: tuple[str, ...] = UNKNOWN
    corrected: Share | None = None
    """Of the recent real turns that it decided."""

    def gates(self) -> Iterator[Gate]:
        errors = "; ".join(f"{count} times, {error}" for error, count in self.errors.items())
        yield gate("legacy_answers", not self.errors, errors or "it answered every case")
        detail = f"{len(self.altered)} of its choices came out of the commit boundary changed"
        yield gate("wrapper_is_transparent", not self.altered, detail, cases=self.altered)
        detail = f"answers that changed when it was asked again: {len(self.unstable)}"
        yield gate("legacy_is_stable", not self.unstable, detail, hard=False, cases=self.unstable)


class Examiner:
    """Puts cases to the legacy router, and keeps what it said."""

    def __init__(self, runtime: Runtime, legacy: LegacyRouter) -> None:
        self._runtime, self._live, self._legacy = runtime, runtime.live, legacy
        self.replies: dict[str, Reply] = {}
        self._failing: list[Reply] = []

    @property
    def subject(self) -> Subject:
        return function_subject("legacy", address_of(self._legacy.section), self._choose)

    def examine(self, corpora: Sequence[Corpus]) -> tuple[Trial, Character]:
        """The character is drawn from the open corpora alone."""
        config = self._live.config
        admit(corpora, config.missions, ())
        trial = run_trial(self.subject, corpora)
        results = [result for result in trial.of() if not result.sealed]
        replies = {result.case.ref: self.replies.get(result.case.text) for result in results}
        answered = [(r.case, reply) for r in results if (reply := replies[r.case.ref]) and not reply.error]
        chosen = Counter(reply.mission or GENERAL for _, reply in answered)
        strange = {reply.name[:_NAME_SHOWN] for reply in replies.values() if reply and reply.error and reply.name}
        again = answered[:: -(-len(answered) // _ASKED_TWICE) or 1]
        return trial, Character(
            scorecard=score(results, config),
            chosen=dict(chosen.most_common()),
            never_chosen=tuple(name for name in config.missions if name not in chosen),
            unknown_names=tuple(sorted(strange)[:_NAMES_SHOWN]),
            errors=dict(Counter(r.error.removeprefix("refused: ") for r in trial.of() if r.error)),
            known_failures=tuple(result.case.ref for result in results if result.answer and not result.right),
            unstable=tuple(case.ref for case, was in again if self._legacy.ask(case.text, config).name != was.name),
            altered=tuple(case.ref for case, reply in answered if not self._passes_through(case.text, reply)),
            corrected=corrected(self._runtime, decided_by(self._runtime, "legacy", Query())),
        )

    def _choose(self, text: str) -> str | None:
        """A router that is down is not waited for, case after case."""
        down = len(self._failing) >= _FAILURES_IN_A_ROW
        reply = self._failing[-1] if down else self._legacy.ask(text, self._live.config)
        self.replies[text] = reply
        self._failing = [*self._failing, reply][-_FAILURES_IN_A_ROW:] if reply.error and not reply.name else []
        if reply.error:
            raise InputError(reply.error)
        return reply.mission

    def _passes_through(self, text: str, reply: Reply) -> bool:
        scene = Scene(Turn(text), time.time(), b"", NEW_THREAD, self._live, History(), self._runtime.notices.authority)
        decision = predict(scene, reply.evidence())
        return decision.mission == reply.mission and decision.disposition != "router_failure"
