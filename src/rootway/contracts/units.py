"""Spans of time in seconds, and the ranges that numbers in rootway.yaml must keep to."""

from typing import Annotated, Final

from msgspec import Meta

MINUTE: Final = 60
HOUR: Final = 3600
DAY: Final = 86_400

Seconds = Annotated[float, Meta(gt=0, le=DAY)]
Share = Annotated[float, Meta(ge=0, le=1)]
Positive = Annotated[float, Meta(gt=0)]
