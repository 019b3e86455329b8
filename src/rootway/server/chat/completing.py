"""One chat completion, from its messages to its last byte."""

import asyncio
from typing import Final

from msgspec.structs import replace

from rootway.contracts.chat import ChatRequest, Reply
from rootway.contracts.execution import Ask, Result
from rootway.contracts.thread import Visit
from rootway.contracts.turn import Turn
from rootway.runtime.checks import check_id
from rootway.runtime.running.briefing import depth_for
from rootway.runtime.running.outlet import Outlet
from rootway.server.bodies import LARGE
from rootway.server.call import Call
from rootway.server.chat import background
from rootway.server.chat.conversations import Conversation
from rootway.server.chat.front_ends import TASK_HEADER, is_background
from rootway.server.chat.privacy import protected
from rootway.server.chat.reading import Reading, as_said, read
from rootway.server.chat.requests import CompletionRequest, mission_of_model, translate
from rootway.server.chat.responses import Stream, completion
from rootway.server.chat.states import state_after
from rootway.server.errors import ApiError
from rootway.server.leaving import WhileClientWaits
from rootway.server.replies import Reply as WholeReply

REPEAT_NOTE: Final = "\n\n(This is the result of the same request a moment ago. Nothing was done again.)"


class Completing:
    """An ASGI response that does the work as it answers."""

    def __init__(self, call: Call, body: CompletionRequest) -> None:
        self._call, self._body = call, body
        with_usage = bool(body.stream_options and body.stream_options.include_usage)
        self._stream = Stream(call, body.model, with_usage) if body.stream else None

    async def __call__(self, *_: object) -> None:
        call, stream = self._call, self._stream
        try:
            chat = translate(self._body) if call.size < LARGE else await asyncio.to_thread(translate, self._body)
            if chat.output and chat.output.schema is not None:
                from rootway.adapters.json_schema import check_schema

                await asyncio.to_thread(check_schema, chat.output.schema)
            is_chore = call.header(TASK_HEADER) or is_background(chat.messages)
            reply = await (self._assist(chat) if is_chore else self._take_turn(chat))
        except Exception as error:
            if not (stream and stream.begun):
                raise
            await stream.fail(call.problem(error))
            return
        if stream:
            await stream.finish(reply)
        else:
            await WholeReply.json(completion(call, self._body.model, reply))(call.scope, call.receive, call.send)

    async def _assist(self, chat: ChatRequest) -> Reply:
        call = self._call
        data = await call.server.in_thread(lambda: background.data_class(call, chat))
        with WhileClientWaits(call, harmless=True):
            emit = self._emit if self._stream else None
            served = await call.router.delivery.thought.assist(call.principal, chat, data, emit)
        if served.reply is None:
            raise ApiError(502, "no_answer", served.service.reason, retry_after=served.service.retry_after)
        return served.reply

    async def _take_turn(self, chat: ChatRequest) -> Reply:
        call = self._call
        run = call.runtime.store.facts.soon if call.size < LARGE else asyncio.to_thread
        reading, conversation, turn = await run(self._locate, chat, call.thread)
        try:
            return await self._answer(reading, conversation, turn)
        finally:
            call.server.conversations.close(conversation)

    async def _answer(self, reading: Reading, conversation: Conversation, turn: Turn) -> Reply:
        call, conversations, stream = self._call, self._call.server.conversations, self._stream
        if (reading.retrieved or conversation.unplaced) and call.runtime.live.effective.eligibility.private:
            turn = await asyncio.to_thread(protected, call.runtime.live, turn, reading, conversation)
        key = call.header(b"idempotency-key")
        ask = Ask(reading.chat, idempotency_key=key, thread_guessed=call.thread is None)
        outlet = Outlet(self._emit if stream else None, call.decided)
        with WhileClientWaits(call):
            result = await call.router.delivery.run_into(outlet, turn, ask, conversation.ahead)
        call.conclude(result)
        _refuse_failure(result)
        text = "".join(stream.pieces) if stream else result.text
        # A chat window shows no headers. Where a program reads the text, it must stay as it was.
        if result.repeated and not (key or reading.chat.output or result.tool_calls):
            text += REPEAT_NOTE
            if stream:
                await stream.emit(REPEAT_NOTE)
        # A key that was used before makes no record, and its first result has a place already.
        if record := outlet.record:
            reply, snapshot = as_said(text, result.tool_calls), state_after(record, result)
            if conversation.provisional and result.decision is record.decision and not result.approval:
                conversations.name_place(conversation, reply, snapshot)
            else:
                await call.runtime.store.facts.soon(conversations.save, conversation, reply, snapshot)
        return Reply(text, result.finish, result.tool_calls, result.usage)

    def _locate(self, chat: ChatRequest, named: str | None) -> tuple[Reading, Conversation, Turn]:
        call, runtime = self._call, self._call.runtime
        if named is not None:
            check_id(named, "a thread's id")
        requested = mission_of_model(call, self._body.model)
        reading = read(chat, runtime.live.reader)
        conversation = call.server.conversations.open(call.principal, named, reading.said, depth_for(chat))
        visit = Visit(conversation.snapshot, conversation.provisional)
        turn = Turn(reading.text, conversation.thread, call.principal, requested, typed=reading.typed, visit=visit)
        if reading.continues:
            head = conversation.snapshot.head
            mission = head.owner if head.owner in runtime.live.config.missions else requested
            turn = replace(turn, mission=mission, data="local_only" if head.private else "any")
        return reading, conversation, turn

    async def _emit(self, text: str) -> None:
        decision, stream = self._call.decision, self._stream
        if stream and (stream.begun or decision is None or decision.disposition != "blocked"):
            await stream.emit(text)


def _refuse_failure(result: Result) -> None:
    """Only what is known to have done nothing may be tried again."""
    if result.status == "unknown":
        raise ApiError(504, "outcome_unknown", result.text)
    if result.decision.disposition == "blocked":
        raise ApiError(403, "blocked", result.text)
    if result.decision.disposition == "router_failure":
        raise ApiError(500, "router_failure", result.text, retry_after=None if result.had_effect else 1)
    if result.status == "failed":
        raise ApiError(502, "no_answer", result.text, retry_after=None if result.had_effect else result.retry_after)
