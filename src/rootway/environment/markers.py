"""One marker: how it is reinforced, how it fades, and how much of it routing believes."""

from collections.abc import Iterator
from typing import Any, Final

from msgspec import Struct
from msgspec.structs import replace

from rootway.agents.ranking import PULL, above_until, intensity
from rootway.contracts.markers import CUTOFF, FOREVER, Author, MarkerView, Trace

HALF_LIVES: Final = {
    "path": 120.0,
    "resource": 60.0,
    "quality": 300.0,
    "danger": 600.0,
    "opportunity": 180.0,
    "x": 180.0,
}
FIRST_INTENSITY: Final = 0.5
LONE_AGENT_CAP: Final = 0.8
MAX_VOICES: Final = 16


class Placer(Struct, frozen=True, array_like=True, gc=False):
    author: Author
    name: str

    def __str__(self) -> str:
        return self.name if self.author == "agent" else f"{self.author}:{self.name}"


OUTCOMES: Final = Placer("system", "outcomes")
LOAD: Final = Placer("system", "load")
HEALTH: Final = Placer("system", "health")
IMMUNE: Final = Placer("system", "immune")


class Voice(Struct, frozen=True, array_like=True, gc=False):
    """What one source has put into a marker. Nobody else can strengthen it or reset its timer."""

    by: Placer
    trace: Trace
    tags: tuple[str, ...] = ()
    payload: dict[str, Any] | None = None
    set_aside: bool = False
    """It still shows, but no longer steers: the agent that it warns of has been cleared."""


class Marker(Struct, frozen=True, array_like=True, gc=False):
    trace: Trace
    voices: tuple[Voice, ...]
    placed_by: Placer
    placed_at: float
    expires: float
    reinforcements: int = 0
    reinforced_at: float | None = None

    def current(self, now: float) -> float:
        level = intensity(self.trace, now)
        for voice in self.voices:
            if voice.trace is not self.trace:
                level = max(level, intensity(voice.trace, now))
        return level

    def voice_of(self, by: Placer) -> Voice | None:
        for voice in self.voices:
            if voice.by == by:
                return voice
        return None


class Deposit(Struct, frozen=True, array_like=True, gc=False):
    """A checked placement. A new marker starts at `intensity`; one that exists rises by `reinforcement`, or to it."""

    by: Placer
    type: str
    half_life: float
    intensity: float | None = None
    reinforcement: float = 0.2
    tags: tuple[str, ...] = ()
    payload: dict[str, Any] | None = None


def half_life_of(kind: str) -> float:
    return HALF_LIVES[kind.partition(".")[0]]


def deposited(marker: Marker | None, deposit: Deposit, now: float) -> Marker:
    by, cap = deposit.by, LONE_AGENT_CAP if deposit.by.author == "agent" else 1.0
    if marker is None:
        trace = Trace(deposit.type, min(cap, deposit.intensity or FIRST_INTENSITY), now, deposit.half_life)
        return Marker(trace, (Voice(by, trace, deposit.tags, deposit.payload),), by, now, above_until(trace, CUTOFF))
    old = marker.voice_of(by)
    level = (intensity(old.trace, now) if old else 0.0) + deposit.reinforcement
    own = Trace(deposit.type, min(cap, max(level, deposit.intensity or 0.0)), now, deposit.half_life)
    voice = Voice(by, own, deposit.tags or (old.tags if old else ()), deposit.payload or (old.payload if old else None))
    others = _others(marker, by, now)
    whole = own
    if others:
        ceiling = min(1.0, cap + sum(intensity(other.trace, now) for other in others))
        whole = replace(own, intensity=min(ceiling, max(own.intensity, marker.current(now) + deposit.reinforcement)))
    voices = (*others, voice)
    return Marker(
        whole, voices, marker.placed_by, marker.placed_at, _expiry(whole, voices), marker.reinforcements + 1, now
    )


def weakened(marker: Marker, voice: Voice, share: float, now: float) -> Marker | None:
    """Keep only `share` of one source's part. None if nothing is left."""
    voices = _others(marker, voice.by, now)
    if (level := share * intensity(voice.trace, now)) >= CUTOFF:
        voices += (replace(voice, trace=replace(voice.trace, intensity=level, at=now)),)
    if not voices:
        return None
    total = min(intensity(marker.trace, now), sum(intensity(other.trace, now) for other in voices))
    whole = voices[0].trace if len(voices) == 1 else replace(marker.trace, intensity=total, at=now)
    return replace(marker, trace=whole, voices=voices, expires=_expiry(whole, voices))


def accuses(voice: Voice, about: str) -> bool:
    """Whether this is one agent's warning about another."""
    return voice.by.author == "agent" and voice.by.name != about and PULL.get(voice.trace.type, 0) < 0


def believed(marker: Marker, about: str | None) -> Iterator[tuple[Trace, Placer | None]]:
    """What steers routing, and on whose word. `about` is the agent whose region the marker is in.

    The router and the operator are believed, and so is an agent's warning about itself. Any other word of an agent
    counts only as far, and as long, as a second agent says the same.
    """
    if (pull := PULL.get(marker.trace.type)) is None:
        return
    claims = []
    for voice in marker.voices:
        if voice.by.author != "agent" or (pull < 0 and voice.by.name == about):
            yield voice.trace, voice.by
        elif not voice.set_aside:
            claims.append(voice.trace)
    if len(claims) > 1:
        at = max(claim.at for claim in claims)
        second, first = sorted(claims, key=lambda claim: intensity(claim, at))[-2:]
        yield Trace(first.type, intensity(second, at), at, min(first.half_life, second.half_life)), None


def view_of(marker: Marker, region: str, about: str | None, now: float) -> MarkerView:
    voices = [voice for voice in marker.voices if intensity(voice.trace, now) >= CUTOFF] or list(marker.voices)
    # The newest payload is shown, but an agent cannot cover an operator's.
    payloads = [
        voice.payload for voice in sorted(voices, key=lambda voice: voice.by.author != "agent") if voice.payload
    ]
    half_life = max(
        [marker.trace, *(voice.trace for voice in voices)], key=lambda trace: intensity(trace, now)
    ).half_life
    return MarkerView(
        id=f"{marker.trace.type}@{region}",
        type=marker.trace.type,
        region=region,
        intensity=marker.current(marker.trace.at),
        current_intensity=marker.current(now),
        steering=max((intensity(trace, now) for trace, _ in believed(marker, about)), default=0.0),
        half_life=None if half_life == FOREVER else half_life,
        placed_by=str(marker.placed_by),
        placed_at=marker.placed_at,
        sources=tuple(str(voice.by) for voice in voices),
        reinforcement_count=marker.reinforcements,
        last_reinforced_at=marker.reinforced_at,
        payload=dict(payloads[-1]) if payloads else {},
        tags=tuple(dict.fromkeys(tag for voice in voices for tag in voice.tags)),
    )


def shifted(marker: Marker, seconds: float) -> Marker:
    """The same marker, as if it had been placed that much later."""
    whole = replace(marker.trace, at=marker.trace.at + seconds)
    voices = tuple(replace(voice, trace=replace(voice.trace, at=voice.trace.at + seconds)) for voice in marker.voices)
    return replace(marker, trace=whole, voices=voices, expires=_expiry(whole, voices))


def _others(marker: Marker, by: Placer, now: float) -> tuple[Voice, ...]:
    if len(marker.voices) == 1 and marker.voices[0].by == by:
        return ()
    voices = [voice for voice in marker.voices if voice.by != by and intensity(voice.trace, now) >= CUTOFF]
    if len(voices) >= MAX_VOICES:
        voices.remove(min(voices, key=lambda voice: (voice.by.author != "agent", intensity(voice.trace, now))))
    return tuple(voices)


def _expiry(whole: Trace, voices: tuple[Voice, ...]) -> float:
    latest = above_until(whole, CUTOFF)
    for voice in voices:
        if voice.trace is not whole:
            latest = max(latest, above_until(voice.trace, CUTOFF))
    return latest
