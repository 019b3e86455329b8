"""A Pydantic AI agent behind a mission. Its typed output lets it reject a turn."""

import os

from pydantic import BaseModel
from pydantic_ai import Agent
from pydantic_ai.messages import ModelMessage, ModelRequest, ModelResponse, TextPart, UserPromptPart

from rootway import Rejection, Task
from rootway.contracts.work import Said

ORDERS = {1182: "shipped on Monday", 1190: "being packed"}


class NotAboutOrders(BaseModel):
    """Use this when the request has nothing to do with an order."""

    reason: str


def order_status(order: int) -> str:
    """Look up an order by its number."""
    return ORDERS.get(order, "no such order")


agent = Agent[None, str | NotAboutOrders](
    f"openai-chat:{os.environ['AGENT_MODEL']}",
    instructions="Tell customers where their orders are.",
    output_type=[str, NotAboutOrders],
    tools=[order_status],
)


async def handle(task: Task) -> str | Rejection:
    result = await agent.run(task.text, message_history=[_message(said) for said in task.history])
    return Rejection(result.output.reason) if isinstance(result.output, NotAboutOrders) else result.output


def _message(said: Said) -> ModelMessage:
    return ModelRequest([UserPromptPart(said.text)]) if said.role == "user" else ModelResponse([TextPart(said.text)])
