"""Keeps the payloads of markers out of the ledger, and away from readers who may not see them."""

import re
import secrets
from typing import Any, Final

import msgspec
from msgspec.structs import replace

from rootway.contracts.errors import StoreError
from rootway.contracts.markers import MarkerView
from rootway.store.notes import Note, NoteStore

REFERENCE: Final = "$note"
ANY_TURN: Final = ""
"""Stands for the decision of a payload that could quote any turn."""
_HELD: Final = 2000
"""Payloads in memory: those not yet written, or all of them when the roster stores no text."""


def is_reference(payload: dict[str, Any]) -> bool:
    note = payload.get(REFERENCE)
    return len(payload) == 1 and isinstance(note, str) and bool(re.fullmatch(r"[0-9a-f]{24}", note))


class Payloads:
    def __init__(self, store: NoteStore) -> None:
        self.store = store
        self._held: dict[str, Note] = {}

    def reference(self) -> dict[str, Any]:
        return {REFERENCE: secrets.token_hex(12)}

    def hold(
        self, reference: dict[str, Any], payload: object, decision: str | None, expires: float, private: bool
    ) -> None:
        """A private payload comes from a local agent, which may have seen a `local_only` turn."""
        if len(self._held) >= _HELD:
            self._held.pop(next(iter(self._held.copy())), None)
        id = reference[REFERENCE]
        self._held[id] = Note(id, decision, expires, int(private), msgspec.json.encode(payload))

    def write(self) -> None:
        if notes := list(self._held.values()):
            self.store.add(notes)
            for note in notes:
                self._held.pop(note.id, None)

    def forget(self, decisions: set[str]) -> None:
        for note in list(self._held.values()):
            if note.decision in decisions:
                self._held.pop(note.id, None)
        self.store.forget(decisions)

    def opened(self, view: MarkerView, now: float, *, private_too: bool) -> MarkerView:
        """The marker with its payload, or with none if that has expired, is private, or cannot be read just now."""
        if not view.payload:
            return view
        try:
            note = self._held.get(view.payload[REFERENCE]) or self.store.get(view.payload[REFERENCE])
        except StoreError:
            note = None
        if note is None or note.expires <= now or (note.private and not private_too):
            return replace(view, payload={})
        return replace(view, payload=msgspec.json.decode(note.payload))
