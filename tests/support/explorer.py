"""A small graph for the explorer's tests, and the page as a user sees it."""

from playwright.sync_api import expect

from tooldeps.catalog import Effect, Tool
from tooldeps.graph.model import (
    Graph,
    Input,
    InputGroup,
    Link,
    Node,
    Ordering,
    Precondition,
    Requirement,
    Support,
)

# Notes what each canvas last wrote, so that tests can read the map.
RECORD_TEXT = """
const { clearRect, fillText } = CanvasRenderingContext2D.prototype;
CanvasRenderingContext2D.prototype.clearRect = function (...area) {
  this.canvas.written = [];
  clearRect.apply(this, area);
};
CanvasRenderingContext2D.prototype.fillText = function (text, x, y) {
  const width = this.measureText(text).width;
  (this.canvas.written ??= []).push({ text: String(text), x, y, width });
  fillText.call(this, text, x, y);
};
"""


def node(slug, service="main", toolkit="kit", effect=Effect.READ, inputs=(), **fields):
    entries = tuple(Input(name.rstrip("?"), "string", not name.endswith("?")) for name in inputs)
    return Node(slug, slug, toolkit, service, effect, entries, **fields)


def link(producer, consumer, name, confidence=0.8, matcher="heuristic", rank=1, **fields):
    fields.setdefault("reason", f"{producer} yields it")
    return Link(producer, consumer, name, rank, confidence, matcher, **fields)


def graph_from(nodes, links=(), *, either=(), groups=(), orderings=(), descriptions=None):
    """A required input comes from a tool if a link feeds it, and else from the user."""

    def requirement(slug, name):
        producers = tuple(x.producer for x in links if (x.consumer, x.input) == (slug, name))
        resolution = "tool_or_user" if name in either else "tool" if producers else "user"
        return Requirement(name, "string", resolution, f"why {name}", producers)

    def tool(each):
        text = descriptions[each.slug]
        properties = {entry.name: {"description": f"{text} (input)"} for entry in each.inputs}
        schema = {"type": "object", "properties": properties, "required": []}
        return Tool(each.slug, each.slug, each.toolkit, "mcp", schema, description=text)

    preconditions = [
        Precondition(
            each.slug,
            tuple(requirement(each.slug, entry.name) for entry in each.inputs if entry.required),
            tuple(InputGroup(names) for slug, names in groups if slug == each.slug),
        )
        for each in nodes
    ]
    tools = [tool(each) for each in nodes if each.slug in (descriptions or {})]
    return Graph(nodes, links, preconditions, orderings, (), lambda: tools)


def shop():
    """Ten tools in two toolkits, with every kind of input and edge."""
    write = Effect.UPDATE
    nodes = [
        node("list_stores", "stores", "shop"),
        node("list_orders", "orders", "shop", inputs=["store_id"]),
        node("searchOldOrders", "orders", "shop", deprecated=True),
        node("get_order", "orders", "shop", inputs=["order_id"], operation="GET /purchases/{id}"),
        node("refund_order", "orders", "shop", write, ["order_id", "email", "note", "coupon?"]),
        node("find_customer", "customers", "shop", inputs=["name?", "phone?"]),
        node("list_coupons", "customers", "shop"),
        node("get_time", "stores", "shop"),
        node("sign_in", "chat", "chat", write),
        node("post_message", "chat", "chat", write, ["text"]),
    ]
    links = [
        link("list_stores", "list_orders", "store_id", 0.9, "schema", output_path="$.stores[*].id"),
        link("list_orders", "get_order", "order_id", 0.7),
        link(
            *("list_orders", "refund_order", "order_id", 0.95, "description"),
            support=(Support("schema", 0.9, "its output declares the id"),),
        ),
        link("searchOldOrders", "refund_order", "order_id", 0.6, rank=2),
        link("find_customer", "refund_order", "email", 0.8, "context"),
        link("list_coupons", "refund_order", "coupon", 0.65),
    ]
    return graph_from(
        nodes,
        links,
        either=["email"],
        groups=[("find_customer", ("name", "phone"))],
        orderings=[Ordering("sign_in", "post_message", 0.85, "a session must exist")],
        descriptions={"refund_order": "Gives the money back."},
    )


class Explorer:
    """One open page. It notes every request, error and pop-up in `problems`."""

    def __init__(self, page, address):
        self.page = page
        self.problems = []
        own = address.partition("#")[0]
        page.on("console", lambda message: self._note(message.type == "error", message.text))
        page.on("pageerror", lambda error: self._note(True, error))
        page.on("dialog", lambda dialog: self._note(True, dialog.message) or dialog.dismiss())
        page.on("request", lambda sent: self._note(sent.url.partition("#")[0] != own, sent.url))
        page.add_init_script(RECORD_TEXT)
        page.goto(address)
        page.wait_for_selector("body[data-ready]")
        self.panel = page.get_by_role("complementary")
        self.heading = self.panel.get_by_role("heading", level=2)
        self.status = page.locator("#status")
        self.results = page.get_by_role("listbox").get_by_role("option")

    def _note(self, is_problem, what):
        if is_problem:
            self.problems.append(str(what))

    def search(self, query):
        """Type a query, and return the names that it finds."""
        self.page.keyboard.press("Control+k")
        self.page.get_by_role("combobox", name="Tool name").fill(query)
        return self.results.locator("code").all_text_contents()

    def select(self, slug):
        self.search(slug)
        self.page.keyboard.press("Enter")
        expect(self.heading).to_have_text(slug)

    def back(self):
        self.page.evaluate("history.back()")

    def section(self, title):
        return self.panel.get_by_role("region", name=title)

    def tools_in(self, title):
        return self.section(title).get_by_role("link").all_text_contents()

    def input(self, name):
        return self.panel.get_by_role("article", name=name, exact=True)

    def settle(self):
        self.page.evaluate(
            "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
        )

    def labels(self):
        """What is written on the map, by text: its centre and width."""
        self.settle()
        written = self.page.locator("canvas.sigma-labels").evaluate("(canvas) => canvas.written")
        return {label["text"]: label for label in written}

    def place_of(self, text):
        """Where in the window the map has written a text."""
        label, box = self.labels()[text], self.page.locator("#map").bounding_box()
        return box["x"] + label["x"], box["y"] + label["y"]

    def map_middle(self):
        """Where a search leaves its tool: in the middle, a little below the status line."""
        self.settle()
        box = self.page.locator("#map").bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2 + 6
