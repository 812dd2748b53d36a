import itertools
import math
from random import Random

from hypothesis import given
from hypothesis import strategies as st

from support.explorer import graph_from, link, node, shop
from tooldeps.explorer.layout import lay_out
from tooldeps.explorer.packing import enclose, pack_circles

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


def star(hub, size):
    nodes = [node(hub), *(node(f"{hub}_{n}") for n in range(size))]
    return nodes, [link(hub, each.slug, "id") for each in nodes[1:]]


@given(graphs())
def test_nothing_overlaps_and_every_tool_lies_inside_its_service(graph):
    layout = lay_out(graph)
    assert layout.tools.keys() == graph.nodes.keys()
    assert overlapping(layout.tools.values()) == []
    assert overlapping(layout.services.values()) == []
    for slug, tool in layout.tools.items():
        service = layout.services[graph.nodes[slug].toolkit, graph.nodes[slug].service]
        assert abs(tool.centre - service.centre) + tool.radius < service.radius


@given(st.lists(st.floats(0.5, 80), min_size=1, max_size=60), st.none() | st.floats(0.5, 2))
def test_packed_circles_keep_their_gap_inside_the_enclosing_circle(radii, aspect):
    centres = pack_circles(radii, 2, Random(0), aspect=aspect)
    circles = list(zip(centres, radii, strict=True))
    for (a, radius_a), (b, radius_b) in itertools.combinations(circles, 2):
        assert abs(a - b) >= radius_a + radius_b + 2 - SLACK
    middle, reach = enclose(centres, radii)
    assert all(abs(centre - middle) + radius <= reach + SLACK for centre, radius in circles)


def test_many_circles_pack_densely():
    radii = [Random(seed).uniform(2, 12) for seed in range(400)]
    _, reach = enclose(pack_circles(radii, 0, Random(0)), radii)
    assert sum(radius**2 for radius in radii) / reach**2 > 0.55


def test_size_grows_with_the_number_of_dependents():
    tools = lay_out(shop()).tools
    assert tools["list_orders"].radius > tools["list_stores"].radius > tools["get_order"].radius


def test_consumers_gather_around_their_own_producer():
    (first, first_links), (second, second_links) = star("a", 12), star("b", 12)
    tools = lay_out(graph_from(first + second, first_links + second_links)).tools
    for each in first_links:
        place = tools[each.consumer].centre
        assert abs(place - tools["a"].centre) < abs(place - tools["b"].centre)


def test_many_toolkits_fill_a_frame_shaped_like_a_screen():
    nodes = [node(f"t{kit}_{n}", f"s{n % 5}", f"k{kit}") for kit in range(40) for n in range(kit)]
    centres = [disc.centre for disc in lay_out(graph_from(nodes)).services.values()]
    xs, ys = [point.real for point in centres], [point.imag for point in centres]
    assert abs(math.log((max(xs) - min(xs)) / (max(ys) - min(ys)) / 1.35)) < math.log(1.5)
