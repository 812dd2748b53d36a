"""The example shop, with each call logged and one held open, so that a test can kill its caller.

Run as a script, it serves the same functions over MCP.
"""

import functools
import os
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "examples"))

import shop


def _watched(function):
    @functools.wraps(function)
    def call(**arguments):
        print("a tool may print", file=sys.stderr if __name__ == "__main__" else sys.stdout)
        result = function(**arguments)
        with Path("calls.log").open("a") as log:
            log.write(f"{function.__name__}\n")
        hold, parent = Path(f"hold-{function.__name__}"), os.getppid()
        while hold.exists() and os.getppid() == parent:
            time.sleep(0.01)
        return result

    return call


__all__ = ["cancel_order", "find_couriers", "find_customers", "list_orders", "ship_order"]
cancel_order = _watched(shop.cancel_order)
find_couriers = _watched(shop.find_couriers)
find_customers = _watched(shop.find_customers)
list_orders = _watched(shop.list_orders)
ship_order = _watched(shop.ship_order)

if __name__ == "__main__":
    from mcp.server.mcpserver import MCPServer

    server = MCPServer("shop")
    for name in __all__:
        server.add_tool(globals()[name])
    server.run()
