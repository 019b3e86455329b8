"""How common it is that no mission owns a turn. The more common, the more a weak match has to show."""

from collections import Counter
from typing import Final

from rootway.contracts.evidence import Evidence
from rootway.contracts.record import Record

USUAL_SHARE: Final = 0.2
"""What a scorer's chances assume."""
_NOTABLE_SHARE: Final = 0.3
_GREATEST_SHARE: Final = 0.7
_PLAINLY_UNOWNED: Final = 0.99
"""Such turns say nothing of how many weak matches are false, and anyone can send them."""
_TURNS_NEEDED: Final = 40
_FIRST_TURNS: Final = 30
_LEAST_STEP: Final = 1 / 500
_ROUND: Final = 512
_TURNS_OF_A_USER: Final = 8


def reweighed(scored: Evidence, share: float) -> Evidence:
    """A scorer's chances, given that this share of all turns has no mission."""
    unowned = _factor(share) * scored.unowned
    total = unowned + 1 - scored.unowned
    strengths = tuple([strength / total for strength in scored.strengths])
    return Evidence(scored.source, scored.missions, strengths, unowned / total, scored.note)


def _factor(share: float) -> float:
    """Multiplies the odds that a turn is unowned. It never falls under a half: gibberish must still be refused."""
    return max(share / (1 - share) * (1 - USUAL_SHARE) / USUAL_SHARE, 0.5)


def last_scores(record: Record) -> Evidence | None:
    """What the last scorer to read the turn made of its words."""
    for evidence in reversed(record.decision.evidence):
        if evidence.source in ("lexical", "semantic"):
            return evidence
    return None


def rests_on_words(record: Record) -> bool:
    """Whether the turn says anything of the share. A directive or a fresh thread that had a say comes first."""
    for evidence in record.decision.evidence:
        if not (evidence.source == "continuity" and evidence.note == "stale"):
            return evidence.source == "lexical" and not record.decision.follows
    return False


class Traffic:
    """Estimates the share without labels: expectation and maximisation, one turn at a time.

    In each round of turns a text counts once and an end user a few times, so that neither can set it for the rest.
    """

    def __init__(self) -> None:
        self.share: float | None = None
        """None unless it is clearly above the usual one, so that ordinary traffic changes nothing."""
        self._estimate = USUAL_SHARE
        self._offered = self._counted = 0
        self._texts: set[bytes] = set()
        self._users: Counter[str] = Counter()

    def add(self, record: Record) -> None:
        if not (rests_on_words(record) and (scored := last_scores(record))):
            return
        self._offered += 1
        if self._offered % _ROUND == 0:
            self._texts.clear()
            self._users.clear()
        chance, user = scored.unowned, record.decision.principal.user
        if chance > _PLAINLY_UNOWNED or record.fingerprint in self._texts:
            return
        self._texts.add(record.fingerprint)
        if user is not None:
            self._users[user] += 1
        if user is None or self._users[user] <= _TURNS_OF_A_USER:
            self._count(chance)

    def _count(self, chance: float) -> None:
        self._counted = counted = self._counted + 1
        estimate = self._estimate
        unowned = _factor(estimate) * chance
        estimate += (unowned / (unowned + 1 - chance) - estimate) * max(2 / (counted + _FIRST_TURNS), _LEAST_STEP)
        self._estimate = estimate
        notable = estimate >= _NOTABLE_SHARE and counted >= _TURNS_NEEDED
        self.share = round(min(estimate, _GREATEST_SHARE), 2) if notable else None
