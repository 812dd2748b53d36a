"""A small shop, and an agent of each framework whose model follows a script."""

import agents
import pydantic_ai
from agents.testing import ScriptedModel, assistant_message, function_call
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from pydantic_ai.models.function import FunctionModel

from tooldeps.adapters.pydantic_ai import GuardCapability

REAL, INVENTED, TYPED = "ord_81KQ", "ord_55ZZ", "ord_42PP"
LIST = ("list_orders", {})
THREAD = {"configurable": {"thread_id": "1"}}
cancelled = []
serials = iter(range(10**6))


def list_orders() -> dict:
    """List the orders."""
    return {"orders": [{"id": REAL, "cake": "lemon"}]}


def cancel_order(order_id: str) -> str:
    """Cancel an order."""
    cancelled.append(order_id)
    return "Done"


TOOLS = [list_orders, cancel_order]


def cancel(order_id):
    return "cancel_order", {"order_id": order_id}


def ask(task):
    return "ask_helper", {"input": task}


def pydantic_agent(steps, tools=TOOLS, guarded=True, **options):
    def part(step):
        is_text = isinstance(step, str)
        return pydantic_ai.TextPart(step) if is_text else pydantic_ai.ToolCallPart(*step)

    left = iter(steps)
    model = FunctionModel(lambda *_: pydantic_ai.ModelResponse([part(next(left, "Bye"))]))
    capabilities = [GuardCapability()] * guarded
    return pydantic_ai.Agent(model, tools=tools, capabilities=capabilities, **options)


def chat_model(*steps):
    class Model(GenericFakeChatModel):
        def bind_tools(self, *_, **__):
            return self

    def message(step):
        if isinstance(step, str):
            return step
        call = {"name": step[0], "args": step[1], "id": f"c{next(serials)}"}
        return AIMessage("", tool_calls=[call])

    return Model(messages=iter([*map(message, steps), *["Bye"] * 5]))


def openai_agent(steps, tools=TOOLS, name="clerk", **options):
    def item(step):
        if isinstance(step, str):
            return assistant_message(step)
        return function_call(*step, call_id=f"c{next(serials)}")

    tools = [agents.function_tool(each) if callable(each) else each for each in tools]
    model = ScriptedModel([[item(step)] for step in [*steps, "Bye"]])
    return agents.Agent(name=name, tools=tools, model=model, **options)
