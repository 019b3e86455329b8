"""An OpenAI Agents SDK agent behind a mission, streaming its answer."""

import os
from collections.abc import AsyncIterator

from agents import Agent, OpenAIChatCompletionsModel, RunConfig, Runner, TResponseInputItem, function_tool
from openai import AsyncOpenAI
from openai.types.responses import EasyInputMessageParam, ResponseTextDeltaEvent

from rootway import Task

NIGHTLY_EUROS = {"lisbon": 140, "oslo": 210}


@function_tool
def hotel_budget(city: str) -> str:
    """The most that a night in a hotel may cost in a city."""
    return f"{NIGHTLY_EUROS.get(city.lower(), 160)} euros"


agent = Agent(
    name="planner",
    instructions="Answer questions about the travel policy.",
    model=OpenAIChatCompletionsModel(os.environ["AGENT_MODEL"], AsyncOpenAI()),
    tools=[hotel_budget],
)


async def handle(task: Task) -> AsyncIterator[str]:
    history: list[TResponseInputItem] = [EasyInputMessageParam(role=s.role, content=s.text) for s in task.history]
    # Tracing is on by default, and would send the conversation to OpenAI wherever the model runs.
    run = Runner.run_streamed(
        agent, [*history, {"role": "user", "content": task.text}], run_config=RunConfig(tracing_disabled=True)
    )
    try:
        async for event in run.stream_events():
            if event.type == "raw_response_event" and isinstance(event.data, ResponseTextDeltaEvent):
                yield event.data.delta
    finally:
        run.cancel()  # The run goes on in the background, even after a timeout, unless it is told to stop.
