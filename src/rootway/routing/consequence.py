"""How costly a wrong route would be. No model has a say in it."""

from collections.abc import Mapping
from typing import Final

from rootway.contracts.authority import Eligibility
from rootway.contracts.config import Config
from rootway.contracts.decision import Control
from rootway.contracts.terms import Consequence, Effects
from rootway.routing.effects import effects_of
from rootway.routing.policy import Policy
from rootway.routing.selection import Selection

RANK: Final[dict[Consequence, int]] = {"low": 0, "normal": 1, "high": 2}
OF_CONTROL: Final[dict[Control, Consequence]] = {
    "approve": "high",
    **dict.fromkeys(("use", "release", "exclude", "correct", "deny"), "normal"),
}
"""The commands that change something. Any other is `low`."""
_BY_EFFECTS: Final[dict[Effects, Consequence]] = {"none": "low", "reversible": "normal", "irreversible": "high"}


def costly_missions(config: Config, eligibility: Eligibility) -> dict[str, Consequence]:
    """The class of each mission that is not `low`."""
    classes: dict[str, Consequence] = {
        name: "high" if eligibility.access[name] == "approval" else _BY_EFFECTS[effects_of(mission, config)]
        for name, mission in config.missions.items()
    }
    return {name: consequence for name, consequence in classes.items() if consequence != "low"}


def classify(selection: Selection, costly: Mapping[str, Consequence], policy: Policy) -> Consequence:
    """The worst class among the leader and every plausible rival."""
    if not costly:
        return "low"
    plausible = [
        c.mission for c in selection.candidates if c.mission == selection.mission or c.strength >= policy.plausible
    ]
    return max([costly.get(mission, "low") for mission in plausible], key=RANK.__getitem__, default="low")
