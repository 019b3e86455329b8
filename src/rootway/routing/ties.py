"""The mechanical test for a genuine tie: a choice that does not matter. Anything unknown means no tie."""

from rootway.contracts.authority import Eligibility
from rootway.contracts.config import Config
from rootway.contracts.missions import Duty
from rootway.contracts.terms import Consequence
from rootway.routing.policy import Policy
from rootway.routing.selection import Selection


def tied_missions(
    selection: Selection, consequence: Consequence, config: Config, eligibility: Eligibility, policy: Policy
) -> tuple[str, ...]:
    """The tied candidates, or nothing. A directive or a fresh thread would have given the leader another basis."""
    if selection.margin > policy.tie_band or selection.basis != "lexical" or selection.doubt or consequence != "low":
        return ()
    floor = max(selection.strength - policy.tie_band, policy.plausible)
    close = tuple(candidate.mission for candidate in selection.candidates if candidate.strength >= floor)
    surfaces = [(eligibility.access[mission], _surface(config.missions[mission])) for mission in close]
    return close if len(close) > 1 and all(surface == surfaces[0] for surface in surfaces) else ()


def _surface(duty: Duty) -> list[object]:
    return [getattr(duty, field) for field in Duty.__struct_fields__]
