import itertools
import math
from random import Random

from hypothesis import given
from hypothesis import strategies as st

from support.explorer import graph_from, link, node, shop
from tooldeps.catalog import Effect
from tooldeps.explorer.layout import lay_out
from tooldeps.explorer.packing import pack_circles

SLACK = 1e-6


@st.composite
def graphs(draw):
    homes = draw(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from("xyz")), max_size=60))
    nodes = [node(f"t{place}", service, kit) for place, (kit, service) in enumerate(homes)]
    slugs = st.sampled_from([each.slug for each in nodes]) if nodes else st.nothing()
    pairs = draw(st.sets(st.tuples(slugs, slugs), max_size=120)) if nodes else ()
    return graph_from(nodes, [link(producer, consumer, "id") for producer, consumer in pairs])


def overlapping(discs):
    pairs = itertools.combinations(discs, 2)
    return [(a, b) for a, b in pairs if abs(a.centre - b.centre) < a.radius + b.radius - SLACK]


@given(graphs())
def test_nothing_overlaps_and_every_tool_lies_inside_its_service(graph):
    layout = lay_out(graph)
    assert layout.tools.keys() == graph.nodes.keys()
    assert overlapping(layout.tools.values()) == []
    assert overlapping(layout.services.values()) == []
    for slug, tool in layout.tools.items():
        service = layout.services[graph.nodes[slug].toolkit, graph.nodes[slug].service]
        assert abs(tool.centre - service.centre) + tool.radius < service.radius


@given(st.lists(st.floats(0.5, 80), min_size=1, max_size=60), st.floats(0.5, 2))
def test_packed_circles_keep_their_gap(radii, aspect):
    centres = pack_circles(radii, 2, Random(0), aspect)
    circles = list(zip(centres, radii, strict=True))
    for (a, radius_a), (b, radius_b) in itertools.combinations(circles, 2):
        assert abs(a - b) >= radius_a + radius_b + 2 - SLACK


def test_many_circles_pack_densely():
    radii = [Random(seed).uniform(2, 12) for seed in range(400)]
    centres = pack_circles(radii, 0, Random(0), 1)
    xs, ys = [point.real for point in centres], [point.imag for point in centres]
    box = (max(xs) - min(xs)) * (max(ys) - min(ys))
    assert sum(math.pi * radius**2 for radius in radii) / box > 0.55


def test_size_grows_with_the_number_of_dependents():
    tools = lay_out(shop()).tools
    assert tools["list_orders"].radius > tools["list_stores"].radius > tools["get_order"].radius


@given(graphs())
def test_edges_move_nothing(graph):
    linked, bare = lay_out(graph), lay_out(graph_from(list(graph.nodes.values())))
    assert linked.services == bare.services
    assert all(disc.centre == bare.tools[slug].centre for slug, disc in linked.tools.items())


def test_the_largest_dots_have_room():
    nodes = [node(f"t{place}") for place in range(150)]
    links = [link(a.slug, b.slug, "id") for a, b in itertools.permutations(nodes, 2)]
    assert overlapping(lay_out(graph_from(nodes, links)).tools.values()) == []


def test_lookups_sit_in_the_middle_of_their_service():
    writes = [node(f"edit_{place}", effect=Effect.UPDATE, inputs=["id"]) for place in range(20)]
    layout = lay_out(graph_from([*writes, node("list_tasks", inputs=["id"])]))
    middle = layout.services["kit", "main"].centre
    assert (
        min(layout.tools, key=lambda slug: abs(layout.tools[slug].centre - middle)) == "list_tasks"
    )


def test_many_toolkits_fill_a_frame_shaped_like_a_screen():
    nodes = [node(f"t{kit}_{n}", f"s{n % 5}", f"k{kit}") for kit in range(40) for n in range(kit)]
    centres = [disc.centre for disc in lay_out(graph_from(nodes)).services.values()]
    xs, ys = [point.real for point in centres], [point.imag for point in centres]
    assert abs(math.log((max(xs) - min(xs)) / (max(ys) - min(ys)) / 1.35)) < math.log(1.5)
