"""A loopback proxy between routers and their database, which counts round trips and can be cut."""

import asyncio
import threading
from contextlib import suppress
from urllib.parse import urlsplit


class Wire:
    def __init__(self, state: str) -> None:
        address = urlsplit(state)
        self.trips: list[bytes] = []
        """What the client sent first, each time that it spoke after the server had. Kept only while `counting`."""
        self.counting = False
        self.most_connections = 0
        self._port = address.port
        self._links: set[asyncio.StreamWriter] = set()
        self._flowing = asyncio.Event()
        self._flowing.set()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        listening = asyncio.start_server(self._link, "127.0.0.1", 0)
        self._server = asyncio.run_coroutine_threadsafe(listening, self._loop).result()
        self.url = state.replace(f":{address.port}/", f":{self._server.sockets[0].getsockname()[1]}/")

    def freeze(self) -> None:
        """Connections stay open and new ones are accepted, but nothing passes."""
        self._loop.call_soon_threadsafe(self._flowing.clear)

    def thaw(self) -> None:
        """What was held back arrives late, even if its sender has given up."""
        self._loop.call_soon_threadsafe(self._flowing.set)

    def reset(self) -> None:
        self._loop.call_soon_threadsafe(self._abort)

    def close(self) -> None:
        asyncio.run_coroutine_threadsafe(self._shut(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _shut(self) -> None:
        self._server.close()
        self._flowing.set()
        self._abort()
        if others := asyncio.all_tasks() - {asyncio.current_task()}:
            await asyncio.wait(others, timeout=5)

    def _abort(self) -> None:
        for client in list(self._links):
            client.transport.abort()

    async def _link(self, from_client: asyncio.StreamReader, client: asyncio.StreamWriter) -> None:
        answered = True

        async def carry(source: asyncio.StreamReader, target: asyncio.StreamWriter) -> None:
            nonlocal answered
            with suppress(OSError):
                while data := await source.read(1 << 16):
                    await self._flowing.wait()
                    if self.counting and answered and target is not client:
                        self.trips.append(data)
                    answered = target is client
                    target.write(data)
                    await target.drain()
            await self._flowing.wait()
            target.close()

        self._links.add(client)
        self.most_connections = max(self.most_connections, len(self._links))
        try:
            from_server, server = await asyncio.open_connection("127.0.0.1", self._port)
            await asyncio.gather(carry(from_client, server), carry(from_server, client))
        except OSError:
            client.close()
        finally:
            self._links.discard(client)
