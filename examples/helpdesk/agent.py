"""The guarded agent of docs/tutorial.md. It needs the `pydantic-ai` extra and a built graph.

A script stands in for the model, so that it needs no key: it invents an id, then confuses two, and
then gets it right. To use a real model, give `Agent` its name in place of the `FunctionModel`.
"""

from pydantic_ai import Agent, ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel

from tooldeps.adapters.pydantic_ai import GuardCapability


def search_customers(query: str) -> list[dict]:
    return [{"id": "cus_5521", "name": "Ada Byron"}]


def list_tickets(customer_id: str) -> list[dict]:
    return [{"id": "tk_90417", "subject": "The lamp flickers"}]


def close_ticket(ticket_id: str, note: str) -> str:
    return f"Closed {ticket_id}."


SCRIPT = [
    ToolCallPart("close_ticket", {"ticket_id": "tk_12345", "note": "Fixed"}),
    ToolCallPart("search_customers", {"query": "Ada"}),
    ToolCallPart("close_ticket", {"ticket_id": "cus_5521", "note": "Fixed"}),
    ToolCallPart("list_tickets", {"customer_id": "cus_5521"}),
    ToolCallPart("close_ticket", {"ticket_id": "tk_90417", "note": "Fixed"}),
    TextPart("Ada's ticket is closed."),
]


def scripted_model(messages, _):
    turn = len(messages) // 2
    if turn:
        call = SCRIPT[turn - 1]
        print(f"> {call.tool_name} {call.args_as_json_str()}\n{messages[-1].parts[0].content}")
    return ModelResponse([SCRIPT[turn]])


agent = Agent(
    FunctionModel(scripted_model),
    tools=[search_customers, list_tickets, close_ticket],
    capabilities=[GuardCapability("tool-graph")],
)

if __name__ == "__main__":
    print(agent.run_sync("Close Ada's ticket about the lamp").output)
