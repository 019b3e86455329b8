"""A real A2A server whose agent does what the message's first word says."""

import asyncio

from a2a.helpers import new_data_part, new_task_from_user_message, new_text_message, new_text_part
from a2a.server.agent_execution import AgentExecutor
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes, create_rest_routes
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from a2a.types import AgentCapabilities, AgentCard, AgentInterface, TaskState
from starlette.applications import Starlette


class Scripted(AgentExecutor):
    def __init__(self):
        self.seen = []
        self.cancelled = []

    async def execute(self, context, event_queue):
        self.seen.append(context)
        text = context.get_user_input()
        word = text.split()[0]
        if word == "raise":
            raise ValueError(text)
        if word == "message":
            await event_queue.enqueue_event(new_text_message("said"))
            return
        if context.current_task is None:
            await event_queue.enqueue_event(new_task_from_user_message(context.message))
        updater = TaskUpdater(event_queue, context.task_id, context.context_id)
        await updater.start_work(new_text_message("thinking"))
        await asyncio.sleep(60 if word == "hang" else 0.02)
        await _make_artifacts(updater, word)
        if word.isupper():
            await updater.update_status(TaskState.Value(f"TASK_STATE_{word}"), new_text_message(text))
        elif word == "draft":
            await updater.requires_input(new_text_message("Which order?"))
        else:
            await updater.complete()

    async def cancel(self, context, event_queue):
        self.cancelled.append(context.task_id)
        await TaskUpdater(event_queue, context.task_id, context.context_id).cancel()


async def _make_artifacts(updater, word):
    if word == "pieces":
        await updater.add_artifact([new_text_part("one ")], "a")
        await updater.add_artifact([new_data_part({"ok": True})], "b")
        await updater.add_artifact([new_text_part("two")], "a", append=True)
    elif word == "replace":
        await updater.add_artifact([new_text_part("first")], "a")
        await updater.add_artifact([new_text_part("second")], "a")
    elif word == "huge":
        await updater.add_artifact([new_text_part("x" * (17 << 20))])
    elif not word.isupper():
        await updater.add_artifact([new_text_part(f"made {word}")])


def app(agent, url, *, streaming, binding="JSONRPC"):
    card = AgentCard(
        name="scripted",
        description="Does as it is told.",
        version="1",
        capabilities=AgentCapabilities(streaming=streaming),
        supported_interfaces=[AgentInterface(url=f"{url}/rpc", protocol_binding=binding, protocol_version="1.0")],
    )
    handler = DefaultRequestHandler(agent, InMemoryTaskStore(), card)
    routes = (
        create_jsonrpc_routes(handler, "/rpc")
        if binding == "JSONRPC"
        else create_rest_routes(handler, path_prefix="/rpc")
    )
    return Starlette(routes=[*create_agent_card_routes(card), *routes])
