import asyncio

import pytest

from rootway.adapters.http import Http, ReplyTooLargeError, read_bounded


async def fetch(http, fake, limit=10_000):
    async with await http.post(f"{fake.url()}/chat/completions", b'{"model": "ok"}', {}) as response:
        return await read_bounded(response, limit)


def test_one_pool_serves_loop_after_loop_and_leaves_nothing_open(fake):
    http, sessions = Http(), []

    async def use():
        sessions.append(http._sessions.get())
        return await fetch(http, fake)

    assert all(b"ok from ok" in asyncio.run(use()) for _ in range(2))
    assert [session.closed for session in sessions] == [True, True]


async def test_a_reply_past_the_limit_is_refused_and_the_pool_lives_on(fake):
    http = Http()
    with pytest.raises(ReplyTooLargeError):
        await fetch(http, fake, limit=10)
    assert await fetch(http, fake)
    await http.aclose()
