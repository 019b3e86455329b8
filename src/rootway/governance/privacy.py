"""Whether a turn is local_only. A misroute must not leak, so doubt counts as private."""

from itertools import zip_longest

from rootway.routing.policy import DIRECTED, Policy
from rootway.routing.selection import Claims, Selection


def is_private(
    selection: Selection, claims: Claims, private: frozenset[str], chance: float, after_private: bool, policy: Policy
) -> bool:
    """`chance` is that of any private mission, by the words; `after_private` says that the last turn was private."""
    if selection.mission in private:
        return True
    if selection.basis in DIRECTED:
        return False
    if chance >= policy.private:
        return True
    for source in ("semantic", "reference"):
        if (claim := claims.get(source)) and _supports(claim.missions, claim.strengths, private, policy.private):
            return True
    stands_alone = selection.basis in ("lexical", "semantic") and selection.strength >= policy.strong
    return after_private and not stands_alone


def _supports(missions: tuple[str, ...], strengths: tuple[float, ...], private: frozenset[str], floor: float) -> bool:
    chances = zip_longest(missions, strengths, fillvalue=1.0)
    return sum(chance for mission, chance in chances if mission in private) >= floor
