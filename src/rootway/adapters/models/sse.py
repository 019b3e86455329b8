"""Server-sent events, as the HTML standard defines them."""

from codecs import BOM_UTF8


class EventParser:
    """Gives the data of each whole event, however the bytes are cut up. Names, ids and comments are skipped."""

    __slots__ = ("_after_cr", "_data", "_first", "_partial")

    def __init__(self) -> None:
        self._partial = bytearray()
        self._data: list[bytes] = []
        self._after_cr = False
        self._first = True

    def feed(self, piece: bytes) -> list[bytes]:
        """`piece` is not empty."""
        lines = piece.splitlines()
        if self._after_cr and piece[0] == 0x0A:
            del lines[0]
        self._after_cr = piece[-1] == 0x0D
        unfinished = b"" if piece[-1] in b"\r\n" else lines.pop()
        if lines and (self._partial or self._first):
            line = bytes(self._partial) + lines[0]
            lines[0] = line.removeprefix(BOM_UTF8) if self._first else line
            self._partial.clear()
            self._first = False
        self._partial += unfinished
        events: list[bytes] = []
        for line in lines:
            if line.startswith(b"data:"):
                self._data.append(line[6:] if line[5:6] == b" " else line[5:])
            elif line == b"data":
                self._data.append(b"")
            elif not line and self._data:
                events.append(b"\n".join(self._data))
                self._data.clear()
        return events
