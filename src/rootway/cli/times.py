"""Ages and moments as people type them."""

import re
import time
from datetime import datetime
from typing import Any

import click

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}


class Moment(click.ParamType[float]):
    """An age such as 30m, or an ISO date and time (local, unless it has a zone). Gives seconds since 1970."""

    name = "when"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        if age := re.fullmatch(r"(\d{1,12}(?:\.\d+)?) ?([smhdw])", str(value).strip().lower()):
            return time.time() - float(age[1]) * _SECONDS[age[2]]
        try:
            return datetime.fromisoformat(value).timestamp()
        except ValueError:
            self.fail(
                f"{value!r} is neither an age such as 30m, 12h or 7d, nor a date such as 2027-01-02T15:00", param, ctx
            )


MOMENT = Moment()
