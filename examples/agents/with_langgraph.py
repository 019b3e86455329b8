"""A LangGraph graph behind a mission. It outlines, then writes, and only the writing is streamed."""

import os
from collections.abc import AsyncIterator

from langchain_core.messages import AIMessage, AIMessageChunk, AnyMessage, HumanMessage, SystemMessage
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph

from rootway import Task

model = ChatOpenAI(model=os.environ["AGENT_MODEL"])


class State(MessagesState):
    outline: str


async def outline(state: State) -> dict[str, str]:
    reply = await model.ainvoke([SystemMessage("Outline the text that is asked for."), *state["messages"]])
    return {"outline": reply.text}


async def write(state: State) -> dict[str, list[AIMessage]]:
    brief = SystemMessage(f"Write the text that is asked for, to this outline:\n{state['outline']}")
    return {"messages": [await model.ainvoke([brief, *state["messages"]])]}


graph = StateGraph(State).add_sequence([outline, write]).add_edge(START, "outline").compile()


async def handle(task: Task) -> AsyncIterator[str]:
    # The graph needs no checkpointer: the router gives it the history that this mission may see.
    messages: list[AnyMessage] = [
        HumanMessage(said.text) if said.role == "user" else AIMessage(said.text) for said in task.history
    ]
    start = State(messages=[*messages, HumanMessage(task.text)], outline="")
    async for part in graph.astream(start, stream_mode="messages", version="v2"):
        if part["type"] == "messages":
            chunk, source = part["data"]
            if isinstance(chunk, AIMessageChunk) and source["langgraph_node"] == "write":
                yield chunk.text
