"""An agent that speaks A2A."""

import asyncio
import hashlib
from contextlib import suppress
from typing import Final

import httpx2
import msgspec
from a2a.client import A2ACardResolver, Client, ClientConfig, ClientFactory
from a2a.types import CancelTaskRequest, GetTaskRequest, Message, Part, Role, SendMessageRequest, TaskState
from a2a.utils import errors
from a2a.utils.constants import AGENT_CARD_WELL_KNOWN_PATH

from rootway.adapters.failures import Done, FailedError, deadline
from rootway.adapters.sdk_http import explain, open_client
from rootway.adapters.workers.a2a_progress import Progress
from rootway.adapters.workers.replies import OnText
from rootway.contracts.work import Task, WorkResult

MAX_PAUSED: Final = 10_000
_CANCEL_SECONDS: Final = 1.0
# InvalidParamsError is not here: the SDK's server also uses it for errors in the middle of the work.
_REFUSALS: Final = (
    errors.ContentTypeNotSupportedError,
    errors.ExtensionSupportRequiredError,
    errors.InvalidRequestError,
    errors.JSONParseError,
    errors.MethodNotFoundError,
    errors.UnsupportedOperationError,
    errors.VersionNotSupportedError,
)


class A2AWorker:
    def __init__(self, url: str, key_env: str | None, timeout: float) -> None:
        self._url = url.removesuffix(AGENT_CARD_WELL_KNOWN_PATH)
        self._key_env = key_env
        self._timeout = timeout
        self._http: httpx2.AsyncClient | None = None
        self._client: Client | None = None
        self._connecting = asyncio.Lock()
        self._paused: dict[str, str] = {}
        """The task that waits for the user's answer, by context."""

    async def run(self, task: Task, on_text: OnText | None) -> WorkResult:
        context = _context(task)
        progress = Progress(on_text)
        try:
            async with deadline(self._timeout, "no"):
                client = await self._connect()
                await self._resume(client, context, progress)
        except Exception as error:
            raise _failure(error, "no") from None
        exchange = asyncio.create_task(_exchange(client, task, context, progress))
        try:
            async with deadline(self._timeout, "unknown"):
                await asyncio.shield(exchange)
        except BaseException as error:
            await _abandon(client, exchange, progress)
            if not isinstance(error, Exception):
                raise
            self._client = None  # The card is read again, in case it has changed.
            failure = _failure(error, "unknown").failure
            raise FailedError(failure.kind, "unknown" if progress.heard else failure.done, failure.detail) from None
        if progress.state == TaskState.TASK_STATE_INPUT_REQUIRED and task.thread is not None:
            self._paused[context] = progress.task_id
            if len(self._paused) > MAX_PAUSED:
                del self._paused[next(iter(self._paused))]
        elif progress.state == TaskState.TASK_STATE_AUTH_REQUIRED:
            await _cancel(client, progress.task_id)  # Else it might go on by itself once credentials arrive.
        return progress.result()

    async def probe(self) -> str:
        self._client = None
        try:
            async with deadline(self._timeout, "no"):
                await self._connect()
        except Exception as error:
            raise _failure(error, "no") from None
        return "its card was read"

    async def aclose(self) -> None:
        http, self._http, self._client = self._http, None, None
        if http is not None:
            await http.aclose()

    async def _connect(self) -> Client:
        async with self._connecting:
            if self._client is not None:
                return self._client
            self._http = self._http or await open_client(self._key_env, self._timeout)
            card = await A2ACardResolver(self._http, self._url).get_agent_card()
            # The card chooses the path but not the host, or it could send the key and a local-only turn anywhere.
            home = httpx2.URL(self._url)
            for interface in card.supported_interfaces:
                if interface.protocol_binding in ("JSONRPC", "HTTP+JSON"):
                    interface.url = str(home.copy_with(raw_path=httpx2.URL(interface.url).raw_path))
            config = ClientConfig(httpx_client=self._http, supported_protocol_bindings=["JSONRPC", "HTTP+JSON"])
            try:
                self._client = ClientFactory(config).create(card)
            except ValueError:
                raise FailedError("misconfigured", "no", "its card offers neither JSONRPC nor HTTP+JSON") from None
            return self._client

    async def _resume(self, client: Client, context: str, progress: Progress) -> None:
        if task_id := self._paused.get(context):
            with suppress(errors.TaskNotFoundError):
                paused = await client.get_task(GetTaskRequest(id=task_id, history_length=0))
                if paused.status.state == TaskState.TASK_STATE_INPUT_REQUIRED:
                    progress.resume(paused)
            self._paused.pop(context, None)


def _context(task: Task) -> str:
    owner = (task.principal, task.user, task.mission, task.thread, task.decision if task.thread is None else None)
    return hashlib.sha256(msgspec.json.encode(owner)).hexdigest()[:32]


def _request(task: Task, context: str, task_id: str) -> SendMessageRequest:
    message = Message(
        message_id=task.idempotency_key,
        context_id=context,
        task_id=task_id,
        role=Role.ROLE_USER,
        parts=[Part(text=task.text)],
    )
    about = msgspec.json.decode(msgspec.json.encode(task))
    del about["text"]
    message.metadata.update({"rootway": about})
    request = SendMessageRequest(message=message)
    # A new task's id is needed at once, to cancel by. A resumed task would come back at once still paused.
    request.configuration.return_immediately = not task_id
    return request


async def _exchange(client: Client, task: Task, context: str, progress: Progress) -> None:
    async for event in client.send_message(_request(task, context, progress.task_id)):
        progress.hear(event)
        if progress.settled:
            return
    if not progress.task_id:
        raise FailedError("bad_reply", "unknown", "answered with neither a message nor a task")
    pause = 0.005
    while not progress.settled:
        await asyncio.sleep(pause)
        pause = min(pause * 1.5, 1.0)
        progress.see(await client.get_task(GetTaskRequest(id=progress.task_id, history_length=0)))


async def _abandon(client: Client, exchange: asyncio.Task[None], progress: Progress) -> None:
    progress.abandoned = True
    try:
        if not progress.task_id:  # The agent may be at work already, and only the task's id can stop it.
            await asyncio.wait([exchange], timeout=_CANCEL_SECONDS)
    finally:
        if not exchange.cancel() and not exchange.cancelled():
            exchange.exception()  # Else asyncio would log it, and it may quote the user.
    await _cancel(client, progress.task_id)


async def _cancel(client: Client, task_id: str) -> None:
    if task_id:
        with suppress(Exception):  # The outcome is unknown whether or not this arrives.
            async with asyncio.timeout(_CANCEL_SECONDS):
                await client.cancel_task(CancelTaskRequest(id=task_id))


def _failure(error: Exception, done: Done) -> FailedError:
    if found := explain(error, done):
        return found
    name = type(error).__name__
    if isinstance(error, _REFUSALS):
        return FailedError("bad_request", "no", f"refused the message with {name}")
    if isinstance(error, errors.InternalError):
        return FailedError("crashed", done, "answered with an internal error")
    return FailedError("bad_reply", done, f"the exchange ended with {name}")
