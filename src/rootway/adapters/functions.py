"""Calls the user's function, of whatever sort, without blocking the event loop."""

import asyncio
import contextvars
import inspect
import threading
import traceback
from collections import deque
from collections.abc import Callable, Generator
from concurrent.futures import Future
from contextlib import aclosing, closing
from functools import partial
from pathlib import Path
from typing import Any, Final, TypeVar

from rootway.adapters.failures import Done, FailedError, deadline
from rootway.adapters.loading import load

T = TypeVar("T")

MAX_THREADS: Final = 256
_READ_AHEAD: Final = 64


class Function:
    def __init__(self, target: str, folder: Path, timeout: float) -> None:
        self._target = target
        self._folder = folder
        self._timeout = timeout
        self._loaded: Callable[..., Any] | None = None
        self._loading = asyncio.Lock()
        self._threads = threading.BoundedSemaphore(MAX_THREADS)

    async def loaded(self) -> Callable[..., Any]:
        if self._loaded is None:
            # A short timeout is meant for the work, and a framework takes seconds to import.
            async with deadline(max(self._timeout, 60), "no"), self._loading:
                self._loaded = self._loaded or await self._in_thread(partial(load, self._target, self._folder), "no")
        return self._loaded

    async def call(self, arguments: inspect.BoundArguments, take: Callable[[object], None]) -> None:
        """Gives `take` what the function returns, or each thing that it yields."""
        function = await self.loaded()
        async with deadline(self._timeout, "unknown"):
            try:
                await self._drive(partial(function, *arguments.args, **arguments.kwargs), take)
            except FailedError:
                raise
            except (Exception, SystemExit, asyncio.CancelledError) as error:
                if isinstance(error, asyncio.CancelledError) and _being_cancelled():
                    raise
                raise self._raised(error, "unknown") from None

    async def _drive(self, call: Callable[[], Any], take: Callable[[object], None]) -> None:
        on_loop = inspect.iscoroutinefunction(call) or inspect.isasyncgenfunction(call)
        value = call() if on_loop else await self._in_thread(call, "unknown")
        if inspect.isawaitable(value):
            value = await value
        if inspect.isasyncgen(value):
            async with aclosing(value):
                async for piece in value:
                    take(piece)
                    await asyncio.sleep(0)  # A generator that never waits must still meet its deadline.
        elif inspect.isgenerator(value):
            await self._drain(value, take)
        else:
            take(value)

    async def _drain(self, pieces: Generator[object, Any, object], take: Callable[[object], None]) -> None:
        """The generator may run a little ahead, since a change of threads for each piece costs more than the piece."""
        loop, ready, abandoned = asyncio.get_running_loop(), asyncio.Event(), threading.Event()
        waiting: deque[object] = deque()
        room = threading.Semaphore(_READ_AHEAD)

        def pump() -> object:
            with closing(pieces):
                while room.acquire() and not abandoned.is_set():
                    try:
                        waiting.append(next(pieces))
                    except StopIteration as end:
                        return end.value
                    if len(waiting) == 1:
                        loop.call_soon_threadsafe(ready.set)
            return None

        pumping = asyncio.create_task(self._in_thread(pump, "unknown"))
        pumping.add_done_callback(lambda _: ready.set())
        try:
            while waiting or not pumping.done():
                await (asyncio.sleep(0) if waiting else ready.wait())
                ready.clear()
                if count := len(waiting):
                    for _ in range(count):
                        take(waiting.popleft())
                    room.release(count)
        finally:
            abandoned.set()
            room.release()
            pumping.cancel()  # If it has failed too, this keeps asyncio from logging that.
        if (returned := pumping.result()) is not None:
            take(returned)

    async def _in_thread(self, call: Callable[[], T], done: Done) -> T:
        """A thread of its own: in a pool, a function that hangs would starve other work and keep the process alive."""
        if not self._threads.acquire(blocking=False):
            raise FailedError("busy", "no", f"{self._target} is already running {MAX_THREADS} times")
        future: Future[T] = Future()

        def run() -> None:
            try:
                try:
                    if not future.set_running_or_notify_cancel():
                        return
                    value = call()
                finally:
                    self._threads.release()  # First, or the caller's next call could find the place still taken.
                future.set_result(value)
            except BaseException as error:
                future.set_exception(error if isinstance(error, FailedError) else self._raised(error, done))

        threading.Thread(target=contextvars.copy_context().run, args=(run,), name=self._target, daemon=True).start()
        return await asyncio.wrap_future(future)

    def _raised(self, error: BaseException, done: Done) -> FailedError:
        detail = f"raised {type(error).__name__}{_place(error)}"
        if done == "no":
            return FailedError("misconfigured", done, f"importing {self._target} {detail}")
        return FailedError("crashed", done, f"{self._target} {detail}")


def _being_cancelled() -> bool:
    task = asyncio.current_task()
    return task is not None and task.cancelling() > 0


def _place(error: BaseException) -> str:
    """The deepest line in the user's own file, which says more than a line deep in a library."""
    if isinstance(error, SyntaxError) and error.filename:
        return f" at {Path(error.filename).name}:{error.lineno}"
    lines = [
        (frame.f_code.co_filename, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if not frame.f_globals.get("__name__", "").startswith(("rootway.", "importlib"))
    ]
    own = [f" at {Path(file).name}:{line}" for file, line in lines if file == lines[0][0]]
    return own[-1] if own else ""


def signature_of(function: Callable[..., Any], *, resolved: bool) -> inspect.Signature:
    """The parameters that can be filled by name. `resolved` evaluates annotations that are strings."""
    try:
        signature = inspect.signature(function, eval_str=resolved)
    except Exception as error:
        raise FailedError("misconfigured", "no", f"cannot read the function's signature: {error}") from None
    named = [each for each in signature.parameters.values() if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
    return signature.replace(parameters=named)


def bind(signature: inspect.Signature, values: dict[str, Any]) -> inspect.BoundArguments:
    arguments = signature.bind_partial()
    arguments.arguments.update(values)
    arguments.apply_defaults()
    return arguments
