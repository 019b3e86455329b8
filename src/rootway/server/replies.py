"""A whole response, at a fraction of the cost of Starlette's."""

from typing import Final, Self

import msgspec
from msgspec import Struct
from starlette.types import Receive, Scope, Send

Headers = list[tuple[bytes, bytes]]

encode: Final = msgspec.json.Encoder().encode


class Reply(Struct, gc=False):
    body: bytes
    status: int
    headers: Headers

    @classmethod
    def json(cls, value: object, status: int = 200, headers: Headers | None = None) -> Self:
        body = encode(value)
        described = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
        return cls(body, status, described + headers if headers else described)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await send({"type": "http.response.start", "status": self.status, "headers": self.headers})
        await send({"type": "http.response.body", "body": self.body})
