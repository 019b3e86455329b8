"""Mission selection: which candidate wins under precedence. It never judges whether that is good enough."""

from collections.abc import Container, Mapping

from msgspec import Struct

from rootway.contracts.decision import Candidate
from rootway.contracts.evidence import Evidence, Source
from rootway.routing.continuity import may_be_shift, should_switch
from rootway.routing.policy import DIRECTED, Basis, Doubt, Override, Policy
from rootway.routing.traffic import reweighed

Claims = Mapping[Source, Evidence]
FINALISTS = 3


class Selection(Struct, gc=False):
    """`mission` is None for a no-match, and `strength` is then the chance that no mission owns the turn."""

    mission: str | None
    basis: Basis
    strength: float
    candidates: tuple[Candidate, ...]
    margin: float = 1.0
    doubt: Doubt | None = None
    override: Override | None = None
    unowned: float = 0.0


def select_directed(claims: Claims, roster: Container[str]) -> Selection | None:
    """The tiers that need no reading of the request. A directed target is kept, whatever governance will say."""
    exclusion = claims.get("exclusion")
    for source in DIRECTED:
        if source not in claims:
            continue
        mission = claims[source].missions[0]
        # A standing order yields to this turn's exclusion, and lapses with its mission.
        if source == "standing" and (mission not in roster or (exclusion and mission in exclusion.missions)):
            continue
        if source != "requested" or not (exclusion and mission in exclusion.missions):
            return Selection(mission, source, 1.0, (Candidate(mission, 1.0, source),))
    if legacy := claims.get("legacy"):
        chosen = tuple(Candidate(mission, 0.0, "legacy") for mission in legacy.missions)
        return Selection(chosen[0].mission if chosen else None, "legacy", 0.0, chosen, 0.0)
    return None


def select_inferred(claims: Claims, unranked: frozenset[str], policy: Policy) -> Selection:
    """The tiers from an explicit reference down to no-match."""
    excluded = claims["exclusion"].missions if "exclusion" in claims else ()
    barred = unranked.union(excluded) if excluded else unranked
    owner = fresh_owner(claims, barred)
    if "traffic" in claims:
        share = claims["traffic"].unowned
        claims = {source: reweighed(one, share) if source in _SCORERS else one for source, one in claims.items()}
    selection = _by_words(claims, barred, unranked, owner, policy)
    if len(claims) == 1:
        return selection
    if named := _named(claims, excluded, barred, selection):
        return named
    if "semantic" in claims:
        selection = _by_meaning(claims, barred, unranked, owner, selection, policy)
    elif "hint" in claims:
        selection.doubt = "corrected" if claims["hint"].note == "corrected" else selection.doubt or "confusable"
    if excluded and selection.basis in ("lexical", "semantic") and selection.strength < policy.least_after_exclusion:
        selection = Selection(None, "none", 1 - selection.strength, selection.candidates)
    for source in _ADJUDICATORS:
        if source in claims and barred.isdisjoint(claims[source].missions[:1]):
            return _adjudicated(claims[source], selection, owner, policy)
    return selection


def shortlist(claims: Claims, unranked: frozenset[str], size: int) -> tuple[str, ...]:
    """The candidates that reasoning may rank: fixed here, before it runs."""
    barred = unranked.union(claims["exclusion"].missions) if "exclusion" in claims else unranked
    scored = claims.get("semantic") or claims["lexical"]
    missions = tuple(mission for mission in scored.missions if mission not in barred)[:size]
    owner = fresh_owner(claims, barred)
    return missions if owner is None or owner in missions else (*missions, owner)


def fresh_owner(claims: Claims, barred: Container[str] = ()) -> str | None:
    continuity = claims.get("continuity")
    if continuity is None or continuity.note == "stale" or continuity.missions[0] in barred:
        return None
    return continuity.missions[0]


_SCORERS: tuple[Source, ...] = ("lexical", "semantic")
_ADJUDICATORS: tuple[Source, ...] = ("history", "tie_break", "model")


def _leading(scored: Evidence, barred: frozenset[str], unowned: float) -> Selection:
    """The leader within one tier."""
    source = scored.source
    if barred:
        admitted = [Candidate(m, s, source) for m, s in zip(scored.missions, scored.strengths, strict=True)]
        candidates = tuple([candidate for candidate in admitted if candidate.mission not in barred][:FINALISTS])
    else:
        candidates = tuple(map(Candidate, scored.missions, scored.strengths, (source,) * FINALISTS))
    if not candidates:
        return Selection(None, "none", 1.0, ())
    strength = candidates[0].strength
    if strength <= unowned:
        return Selection(None, "none", unowned, candidates, unowned - strength)
    margin = strength - candidates[1].strength if len(candidates) > 1 else strength
    return Selection(candidates[0].mission, source, strength, candidates, margin, None, None, unowned)


def _unranked_chance(lexical: Evidence, unranked: frozenset[str]) -> float:
    """What resembles a mission that inference may not reach belongs to no mission."""
    return sum(s for m, s in zip(lexical.missions, lexical.strengths, strict=True) if m in unranked)


def _by_words(
    claims: Claims, barred: frozenset[str], unranked: frozenset[str], owner: str | None, policy: Policy
) -> Selection:
    lexical = claims["lexical"]
    unowned = lexical.unowned + _unranked_chance(lexical, unranked) if unranked else lexical.unowned
    leader = _leading(lexical, barred, unowned)
    if owner is None:
        return leader
    if unranked and _unranked_chance(lexical, unranked) >= policy.strong:
        return leader
    if leader.mission is not None and leader.strength >= policy.strong:
        leader.doubt = None if leader.mission == owner else "conflict"
        return leader
    stay = _promoted(owner, "continuity", leader)
    if may_be_shift(lexical, owner, policy):
        stay.doubt = "shift"
    return stay


def _by_meaning(
    claims: Claims,
    barred: frozenset[str],
    unranked: frozenset[str],
    owner: str | None,
    by_words: Selection,
    policy: Policy,
) -> Selection:
    semantic, lexical = claims["semantic"], claims["lexical"]
    unreachable = _unranked_chance(lexical, unranked)
    if unreachable >= policy.strong:
        return by_words
    if unranked and barred == unranked:
        # The shortlist never holds an unranked mission: its chance is what the verdict leaves over.
        unreachable = max(0.0, 1 - semantic.unowned - sum(semantic.strengths))
    leader = _leading(semantic, barred, semantic.unowned + unreachable)
    if owner is not None:
        asked = claims["continuity"].note == "asked"
        if lexical.note == "standalone" and not asked and semantic.unowned >= policy.leave:
            leader.override = "topic_shift"
            return leader
        if not _stands_alone(leader, lexical, semantic, owner, asked, policy):
            stay = _promoted(owner, "continuity", leader)
            if leader.mission not in (None, owner) and leader.strength >= policy.shift:
                stay.doubt = "shift"
            if by_words.mission != owner:
                stay.override = "answer_to_open_question" if asked else "lexical_false_positive"
            return stay
    leader.override = _override(by_words, leader.mission, policy)
    if leader.override and by_words.basis == "lexical":
        leader.doubt = "conflict"
    return leader


def _stands_alone(
    leader: Selection, lexical: Evidence, semantic: Evidence, owner: str, asked: bool, policy: Policy
) -> bool:
    """Whether the encoder's verdict holds without the thread, or against it."""
    if leader.mission is None:
        return False
    if leader.mission == owner:
        return leader.strength >= policy.strong
    return should_switch(lexical, semantic, leader.mission, owner, asked, policy)


def _named(claims: Claims, excluded: Container[str], barred: frozenset[str], scored: Selection) -> Selection | None:
    """A reference, or else a reviewed rule. Among several references the words decide."""
    if "reference" in claims and (named := [m for m in claims["reference"].missions if m not in excluded]):
        ranked = [mission for mission in claims["lexical"].missions if mission in named]
        return _promoted((ranked or named)[0], "reference", scored, 1.0)
    if "rule" in claims and claims["rule"].missions[0] not in barred:
        return _promoted(claims["rule"].missions[0], "rule", scored, 1.0)
    return None


def _adjudicated(verdict: Evidence, before: Selection, owner: str | None, policy: Policy) -> Selection:
    """A verdict names a mission, or none. A thread is not left for no mission on a model's word."""
    mission = verdict.missions[0] if verdict.missions and verdict.unowned < 1 else None
    if mission is None and verdict.source == "model":
        mission = owner
    if mission is None:
        after = Selection(None, verdict.source, 1.0, before.candidates)
    else:
        after = _promoted(mission, verdict.source, before)
    if mission != before.mission and verdict.source == "history":
        after.override = "operator_correction"
    else:
        after.override = _override(before, mission, policy) or before.override
    return after


def _override(before: Selection, mission: str | None, policy: Policy) -> Override | None:
    if mission == before.mission or before.mission is None:
        return None
    if before.basis == "continuity":
        return "topic_shift"
    return "lexical_false_positive" if before.strength >= policy.strong else "weak_lexical_lead"


def _promoted(mission: str, source: Source, scored: Selection, strength: float | None = None) -> Selection:
    """Put a higher tier's mission ahead of the scored candidates."""
    others = [candidate for candidate in scored.candidates if candidate.mission != mission]
    if strength is None:
        strength = next((candidate.strength for candidate in scored.candidates if candidate.mission == mission), 0.0)
    margin = max(0.0, strength - others[0].strength) if others else strength
    candidates = (Candidate(mission, strength, source), *others[: FINALISTS - 1])
    return Selection(mission, source, strength, candidates, margin, unowned=scored.unowned)
