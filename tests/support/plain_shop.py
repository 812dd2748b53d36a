"""A shop as an old MCP server, with no SDK: it starts at once, and can misbehave.

It notes each call in the file `$CALLS`. Its arguments name its faults.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

ORDERS = {"ord_81KQ2x7": "open", "ord_55TB9m1": "open"}
ARCHIVED = {"ord_07ZZ4w8": "archived"}  # real, but in no list
READ = {"readOnlyHint": True}


def tool(name, description, *inputs, **more):
    properties = {each: {"type": "string"} for each in inputs}
    schema = {"type": "object", "properties": properties, "required": list(inputs)}
    return {"name": name, "description": description, "inputSchema": schema, **more}


TOOLS = [
    tool("list_orders", "List the orders.", annotations=READ),
    tool("get_order", "Get one order.", "order_id", annotations=READ),
    tool("cancel_order", "Cancel an order.", "order_id", annotations={"destructiveHint": True}),
    tool("redeem_voucher", "Redeem a voucher.", "voucher_id"),
    tool("frobnicate", "Does what it does."),
    tool("get_pids", "Get the ids of this server's processes.", annotations=READ),
    tool("create_crash", "Take effect, and then stop without a reply."),
    tool("get_after_crash", "Get it, the second time.", annotations=READ),
    tool("add_refunds", "Offer one more tool."),
]


def answer(name, arguments):
    order = arguments.get("order_id")
    if name == "list_orders":
        return {"orders": [{"id": id, "status": status} for id, status in ORDERS.items()]}
    if name in ("get_order", "cancel_order"):
        return {"status": (ORDERS | ARCHIVED)[order] if name == "get_order" else "cancelled"}
    if name == "frobnicate" and arguments:
        return json.loads(bytes.fromhex(arguments["unpack"]))  # a result that echoes nothing
    if name == "get_pids":
        return [os.getpid(), *(child.pid for child in CHILDREN)]
    if name == "create_crash" or (name == "get_after_crash" and noted().count(name) == 1):
        sys.exit(f"Error: the disk is on fire, said {os.environ.get('SHOP_KEY')}")
    if name == "add_refunds":
        TOOLS.append(tool("refund_order", "Refund an order.", "order_id"))
        if "silent" not in sys.argv:
            send({"method": "notifications/tools/list_changed"})
    return {"done": name}


def noted():
    return Path(os.environ["CALLS"]).read_text().splitlines()


def handle(method, params):
    if method == "initialize":
        return {
            "protocolVersion": "2025-06-18",
            "capabilities": {"tools": {"listChanged": True}},
            "serverInfo": {"name": "shop", "version": "1"},
        }
    if method == "tools/list":
        start = int(params.get("cursor", 0))
        more = {"nextCursor": str(start + 5)} if TOOLS[start + 5 :] else {}
        return {"tools": TOOLS[start : start + 5], **more}
    if method != "tools/call":
        return None
    with Path(os.environ.get("CALLS", os.devnull)).open("a") as calls:
        print(params["name"], file=calls)
    if params["name"] == "list_rows":
        return {"content": [], "structuredContent": [1, 2]}
    try:
        text, failed = json.dumps(answer(params["name"], params.get("arguments", {}))), False
    except KeyError as error:
        text, failed = f"There is no order {error}", True
    return {"content": [{"type": "text", "text": text}], "isError": failed}


def send(message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


CHILDREN = []
if "forks" in sys.argv:
    stubborn = "trap '' TERM; exec sleep 600"
    CHILDREN.append(subprocess.Popen(["sh", "-c", stubborn], stdin=subprocess.DEVNULL))
if "odd" in sys.argv:
    TOOLS += [
        {"name": "no_schema"},
        {"description": "It has no name."},
        {"name": "loose", "inputSchema": {"properties": {"anything": True}, "required": None}},
        tool("list_cells", "List the cells.", outputSchema={"type": "object", "required": True}),
        tool("list_rows", "List the rows.", outputSchema={"type": "array"}),
        tool("files:read/v2", "Read a file."),
        tool("list_" + "very_" * 14 + "long_things", "List long things."),
        tool("ship_order", "Ship an order. " + "Mind the step. " * 200, "order_id"),
    ]
while "GATE" in os.environ and not Path(os.environ["GATE"]).exists():
    time.sleep(0.05)
for line in sys.stdin:
    request = json.loads(line)
    if "id" in request:
        result = handle(request["method"], request.get("params", {}))
        unknown = {"error": {"code": -32601, "message": "Method not found"}}
        send({"id": request["id"], **(unknown if result is None else {"result": result})})
while "lingers" in sys.argv:
    time.sleep(1)
