"""What rootway ran under when a step was taken."""

from importlib.metadata import version

from msgspec import Struct

from rootway.learning.artifacts import ARTIFACTS, PARTS
from rootway.learning.controller import Controller
from rootway.migration import code
from rootway.migration.inventory import Inventory
from rootway.migration.plan import Checkpoint
from rootway.runtime.live import LiveState


class Roster(Struct, frozen=True):
    config: str
    policy: str


def checkpoint_of(controller: Controller, live: LiveState) -> Checkpoint:
    folder = live.loaded.path.parent
    return Checkpoint(
        live.effective.id,
        controller.version(ARTIFACTS),
        controller.version(PARTS),
        controller.keep(Roster(live.loaded.text, live.loaded.policy)),
        version("rootway"),
        controller.keep(code.code_now(folder, Inventory(controller, folder).stock().files)),
    )
