"""Weighs a turn's findings against each other."""

from collections.abc import Iterable, Sequence

from rootway.contracts.directives import Directives
from rootway.routing.directives.clauses import Finding

_TARGETING = ("assign", "stand", "correct", "bare")
_REJECTING = {"wrong", "disown"}
_COMPANY = {"exclude": {*_TARGETING, *_REJECTING}, "correct": {"exclude", *_REJECTING}}


def in_force(findings: Sequence[Finding]) -> list[Finding]:
    """Drops what counts only in company: a name alone needs a rejection, and "wrong place" may be about a town."""
    if all(finding.kind == "wrong" and not finding.rejecting for finding in findings):
        return []
    kinds = {finding.kind for finding in findings}
    findings = [f for f in findings if not f.doubtful or kinds & _COMPANY.get(f.kind, _REJECTING)]
    rejected = bool(kinds & _REJECTING)
    edges = [(finding.start, finding.end) for finding in findings if finding.kind == "exclude"]
    return [
        finding
        for finding in findings
        if finding.kind != "bare"
        or rejected
        or finding.rejecting
        or finding.lasting
        or (finding.rethinking and finding.points == "back")
        or any(abs(finding.start - end) <= 1 or abs(start - finding.end) <= 1 for start, end in edges)
    ]


def verdict(findings: Sequence[Finding], *, has_request: bool) -> Directives:
    excluding = [finding for finding in findings if finding.kind in ("exclude", "disown")]
    excluded = _missions(excluding)
    targets = [f for f in findings if f.kind in _TARGETING and not set(f.missions) <= set(excluded)]
    changed_mind = len(targets) > 1 and targets[-1].rethinking
    if changed_mind:
        targets = targets[-1:]
    rejected = any(finding.kind in _REJECTING for finding in findings)
    standing = _missions(f for f in targets if _stands(f))
    passing = [f for f in targets if not _stands(f)]
    # "That is for research, not billing" moves the last turn.
    if excluding and any(f.points == "back" for f in passing):
        rejected = rejected or not has_request or any(f.points == "back" for f in excluding)
    corrects = not changed_mind and any(rejected or _corrects(f, has_request=has_request) for f in passing)
    releases = [finding for finding in findings if finding.kind in ("release", "normal")]
    named = _missions(passing)
    mission = named[0] if len(named) == 1 else None
    return Directives(
        assignment=None if corrects else mission,
        standing=standing[0] if len(standing) == 1 else None,
        release=bool(releases) and not standing,
        references=_missions(f for f in findings if f.kind == "refer"),
        exclusions=_missions(f for f in excluding if not f.lasting),
        thread_exclusions=_missions(f for f in excluding if f.lasting),
        correction=rejected or corrects,
        corrected_to=mission if corrects else None,
        mentions=_missions(f for f in findings if f.kind == "mention"),
        unclear=named if len(named) > 1 else standing if len(standing) > 1 else None,
        has_request=has_request,
        released=_missions(releases) if all(f.missions for f in releases) else (),
        tentative=all(finding.kind == "normal" for finding in findings),
    )


def _stands(finding: Finding) -> bool:
    return finding.kind == "stand" or (finding.lasting and finding.kind != "correct")


def _corrects(finding: Finding, *, has_request: bool) -> bool:
    """Whether a name is given for the last turn rather than for this one."""
    if finding.kind == "correct":
        return True
    if finding.kind == "bare":
        return finding.rejecting or not has_request
    if finding.points == "back" and finding.rethinking:
        return finding.rejecting or not has_request
    return finding.rethinking and not has_request


def _missions(findings: Iterable[Finding]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(mission for finding in findings for mission in finding.missions))
