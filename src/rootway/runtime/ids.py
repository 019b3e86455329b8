"""Makes decision ids. They are no secret, so their random part is not worth a system call on every turn."""

import os
import random
from typing import Final

from rootway.contracts.ids import decision_id

_chance: Final = random.Random()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_chance.seed)


def new_id(at: float) -> str:
    return decision_id(at, _chance.getrandbits(32).to_bytes(4))
