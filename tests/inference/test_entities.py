"""One small catalog for each kind of edge that names and descriptions must yield."""

import pytest

import tooldeps
from support.catalogs import tool
from support.inference import array, described, producers, record, resolution
from tooldeps.builder.assemble import build_graph
from tooldeps.catalog import Effect
from tooldeps.graph.names import ToolNames
from tooldeps.inference.actions.habits import Habits
from tooldeps.sources import parse_catalog


@pytest.mark.parametrize(
    ("lister", "consumer", "name"),
    [
        ("list_invoices", "void_invoice", "invoice_id"),
        ("listInvoices", "voidInvoice", "invoiceId"),
        ("ListInvoice", "DeleteInvoice", "Sid"),
        ("DescribeInvoices", "DeleteInvoice", "InvoiceArn"),
        ("billing.invoices.list", "billing.invoices.send", "id"),
        ("invoices.index", "invoices.update", "invoice"),
        ("invoice_list", "invoice_delete", "invoice_key"),
        ("acme_billing_get_invoices", "acme_billing_pay_invoice", "invoice_gid"),
        ("search-invoices", "get-invoice", "invoiceUrl"),
        ("get_all_invoices", "get_invoice", "idInvoice"),
        ("list_invoices", "get_invoice", "invoice_barcode"),
        ("post_list", "post_delete", "post_id"),
        ("list_task_lists", "get_task_list", "tasklist_id"),
        ("list_organizations", "get_usage", "org_id"),
    ],
)
def test_naming_habits_and_words_for_a_key(infer, lister, consumer, name):
    graph = infer(lister, f"{consumer} {name}")
    assert producers(graph, consumer, name) == [lister]


def test_echoes_and_deleters_never_produce(infer):
    graph = infer(
        "get_order order_id", "delete_orders", "list_order_items order_id", "pay order_id"
    )
    assert producers(graph, "pay", "order_id") == []
    assert resolution(graph, "pay", "order_id") == "tool"


@pytest.mark.parametrize("write", ["release_all_sessions", "session_close", "toggle_session_mode"])
def test_a_write_that_changes_what_exists_is_no_way_to_find_it(infer, write):
    assert producers(infer(write, "get_log session_id"), "get_log", "session_id") == []


def test_a_write_that_may_make_the_thing_or_that_the_text_names_still_is(infer):
    assert producers(infer("run_job", "get_log job_id"), "get_log", "job_id") == ["run_job"]
    key = {"type": "string", "description": "The id returned by stop_trace."}
    graph = infer("stop_trace", tool("get_insight", "trace_id", trace_id=key))
    assert producers(graph, "get_insight", "trace_id") == ["stop_trace"]


def test_listers_rank_above_creators_and_deprecated_tools(infer):
    old = tool("search_orders", description="DEPRECATED: finds orders.")
    graph = infer("create_order item", old, "list_orders", "pay_order order_id")
    ranked = producers(graph, "pay_order", "order_id")
    assert ranked[0] == "list_orders"


def test_homonyms_are_told_apart_by_the_words_around_them(infer):
    graph = infer(
        "list_issue_comments issue_id",
        "list_commit_comments commit_id",
        "delete_issue_comment comment_id",
        "delete_commit_comment comment_id",
    )
    assert producers(graph, "delete_issue_comment", "comment_id") == ["list_issue_comments"]
    assert producers(graph, "delete_commit_comment", "comment_id") == ["list_commit_comments"]


def test_scope_tells_two_listers_apart_and_gets_no_edge(infer):
    graph = infer(
        "list_repo_runners owner repo",
        "list_org_runners org",
        "list_repos",
        "list_orgs",
        "delete_runner org runner_id",
    )
    assert producers(graph, "delete_runner", "runner_id") == ["list_org_runners"]
    assert {link.input for link in graph.links} == {"runner_id"}
    assert resolution(graph, "delete_runner", "org") == "user"


def test_a_name_is_chosen_on_creation_and_looked_up_afterwards(infer):
    graph = infer("list_labels", "create_label name", "rename_label name new_name")
    assert resolution(graph, "create_label", "name") == "user"
    assert resolution(graph, "rename_label", "new_name") == "user"
    assert resolution(graph, "rename_label", "name") == "tool_or_user"
    assert [(k.producer, k.match_type) for k in graph.links] == [("list_labels", "context")]


def test_a_name_beside_the_id_is_the_new_name(infer):
    graph = infer("list_boards", "update_board board_id name")
    assert resolution(graph, "update_board", "name") == "user"


def test_a_mask_and_a_field_that_the_service_sets_are_not_looked_up(infer):
    mask = described("patch_course", updateMask="Mask that identifies which fields of a course.")
    creator = {"type": "string", "description": "The user that made it. Read-only."}
    graph = infer("list_courses", "list_users", mask, tool("add_course", creatorUserId=creator))
    assert graph.links == ()
    assert resolution(graph, "patch_course", "updateMask") == "user"


def test_a_task_list_is_no_task(infer):
    graph = infer("list_task_lists", "create_task_list title", "list_tasks", "close_task task_id")
    assert producers(graph, "close_task", "task_id") == ["list_tasks"]


def test_a_description_gives_the_entity_of_a_vague_name(infer):
    shortcut = described("create_shortcut", target_id="The ID of the file or folder to point at.")
    graph = infer("find_files", "find_folders", "list_users", shortcut)
    assert producers(graph, "create_shortcut", "target_id") == ["find_files", "find_folders"]


def test_a_composite_name_needs_its_last_entity(infer):
    reader = described("get_stats", name="Format: shelves/{shelf}/books/{book}")
    graph = infer("list_shelves", "list_books", reader)
    assert producers(graph, "get_stats", "name") == ["list_books"]


def test_a_verb_makes_its_noun(infer):
    graph = infer("book_flight seat", "cancel_booking booking_id")
    assert producers(graph, "cancel_booking", "booking_id") == ["book_flight"]


def test_a_role_is_played_by_a_person(infer):
    graph = infer("search_contacts query", "list_users", "notify recipient_email assignee_id")
    assert producers(graph, "notify", "assignee_id") == ["list_users"]
    assert "search_contacts" in producers(graph, "notify", "recipient_email")
    assert resolution(graph, "notify", "recipient_email") == "tool_or_user"


def test_nested_and_optional_inputs(infer):
    item = {**record("id", "title"), "required": ["id"]}
    update = described("update_tasks", tasks=array(item))
    search = tool("find_tasks", labelIds=array({"type": "string"}), page_token={"type": "string"})
    graph = infer(update, search, "list_labels", "list_pages")
    assert [(k.producer, k.input, k.input_path) for k in graph.links] == [
        ("list_labels", "labelIds", None),
        ("find_tasks", "tasks", "$.tasks[*].id"),
    ]
    assert resolution(graph, "update_tasks", "tasks") == "tool"


def test_at_least_one_of_keeps_the_order_of_the_text_or_the_schema(infer):
    text = {"type": "string"}
    told = tool(
        "send", description="Needs at least one of `to`, `cc` or `bcc`.", bcc=text, cc=text, to=text
    )
    declared = tool("locate", code=text, city=text)
    declared["inputSchema"]["anyOf"] = [{"required": ["code"]}, {"required": ["city"]}]
    graph = infer(told, declared)
    assert [group.params for group in graph.preconditions["send"].groups] == [("to", "cc", "bcc")]
    assert [group.params for group in graph.preconditions["locate"].groups] == [("code", "city")]


@pytest.mark.parametrize(
    ("name", "reads"),
    [
        ("list_books", True),
        ("books.get", True),
        ("order_details", True),
        ("return_book", False),
        ("check_in_guest", False),
        ("find_and_replace", False),
        ("get_or_create_user", False),
        ("get_draft_and_delete_it", False),
        ("query sql", False),
        ("frobnicate", False),
    ],
)
def test_only_a_sure_read_counts_as_one(infer, name, reads):
    (node,) = infer(name).nodes.values()
    assert (node.effect is Effect.READ) == reads


def test_edges_stay_inside_a_toolkit():
    first = parse_catalog({"tools": [tool("list_tickets")]}, "one")
    second = parse_catalog({"tools": [tool("close_ticket", "ticket_id")]}, "two")
    assert build_graph([*first.tools, *second.tools]).links == ()


def test_a_crowded_entity_still_finds_the_lister_of_its_own_kind(infer):
    kinds = [
        a + b + "ix" for a in "bdfgkmnprt" for b in ("al", "em", "or", "un", "ip", "az", "ov", "ug")
    ]
    graph = infer(*(f"list_{k}_notes" for k in kinds), *(f"delete_{k}_note note_id" for k in kinds))
    for kind in kinds:
        assert producers(graph, f"delete_{kind}_note", "note_id") == [f"list_{kind}_notes"]


@pytest.mark.parametrize(
    ("lister", "consumer"),
    [("store_list_orders", "store_refund_order"), ("order_list_open", "order_refund_fully")],
)
def test_a_shared_first_word_is_a_prefix_unless_it_is_the_entity(infer, lister, consumer):
    assert producers(infer(lister, f"{consumer} order_id"), consumer, "order_id") == [lister]


def test_a_reader_of_any_kind_yields_the_kinds_that_it_gives_as_examples(infer):
    reader = described("farmctl_list", resourceType="What to list (e.g., barns, silos, etc.)")
    graph = infer(reader, described("delete_silo", name="Name of the silo"), "list_crops")
    assert producers(graph, "delete_silo", "name") == ["farmctl_list"]


def test_a_compound_is_joined_before_its_key_too(infer):
    graph = infer("list_lists", "list_playlists", "delete_track playListId")
    assert producers(graph, "delete_track", "playListId") == ["list_playlists"]


def test_a_list_of_ids_is_not_the_id_of_a_list(infer):
    remover = described("remove_songs", ids="A comma-separated list of the IDs.")
    graph = infer("get_a_list_of_stations", "list_songs", "create_list title", remover)
    assert producers(graph, "remove_songs", "ids") == ["list_songs"]
    graph = infer("get_a_list_of_stations", "delete_station station_id")
    assert producers(graph, "delete_station", "station_id") == ["get_a_list_of_stations"]


def test_a_deprecated_lister_beats_a_guess_at_a_holder(infer):
    lister = described("list_debate_remarks", "Deprecated. Lists remarks.", debate_id="")
    holder = described("get_debate", "Returns a debate and its number of remarks.", debate_id="")
    graph = infer(lister, holder, "get_remark debate_id remark_id")
    assert producers(graph, "get_remark", "remark_id") == ["list_debate_remarks"]


def test_names_and_inference_find_the_same_prefix():
    names = [f"AcmeController_{verb}Parcels" for verb in ("list", "ship", "count")]
    paths = {f"/{name}": {"get": {"operationId": name}} for name in names}
    tools = parse_catalog({"openapi": "3.0.0", "info": {"title": "Post"}, "paths": paths}).tools
    assert list(ToolNames(tools).prefixes.values()) == [Habits.of(tools).prefix] == [("acme",)]


@pytest.mark.parametrize("consumer", ["get_kiln", "update_kiln"])
def test_a_unique_id_is_looked_up_unless_the_call_makes_the_record(infer, consumer):
    text = "A unique ID that can be used to refer to a kiln."
    graph = infer("list_kilns", described(consumer, kiln_id=text))
    assert producers(graph, consumer, "kiln_id") == ["list_kilns"]
    assert [each.kind for each in graph.preconditions[consumer].readings] == ["opaque"]


def test_a_tool_that_is_named_for_an_input_yields_it_from_another_key(infer):
    graph = infer("get_region_code region_name", "get_census region_code", "list_surveys")
    assert producers(graph, "get_census", "region_code") == ["get_region_code"]


def test_a_list_within_the_consumers_own_scope_is_no_narrower_for_it(infer):
    graph = infer(
        "list_repo_issues owner repo",
        "list_issues_assigned_to_me",
        "update_issue owner repo issue_number",
    )
    assert producers(graph, "update_issue", "issue_number")[0] == "list_repo_issues"


def test_a_noun_that_ends_like_an_adjective_is_still_the_subject(infer):
    graph = infer("list_tables", "create_scores_table table_name", "drop_table table_name")
    assert producers(graph, "drop_table", "table_name") == ["list_tables"]
    assert producers(graph, "create_scores_table", "table_name") == []


def test_the_tool_that_is_named_for_the_source_stays_beside_a_likelier_one(shared):
    graph = tooldeps.build(shared / "catalogs/mcp/playwright.json", bundled_rules=False)
    assert "browser_snapshot" in producers(graph, "browser_click", "target")


def test_names_in_another_language_are_linked_by_the_words_that_they_share(infer):
    graph = infer(
        "listar_pedidos",
        "buscar_productos texto",
        "cancelar_pedido pedido_id",
        "ver_producto id",
    )
    assert producers(graph, "cancelar_pedido", "pedido_id") == ["listar_pedidos"]
    assert producers(graph, "ver_producto", "id") == ["buscar_productos"]


@pytest.mark.parametrize("consumer", ["refund locator", "brew flavour", "charge voucher"])
def test_a_tiny_catalog_does_not_make_an_unrelated_read_a_producer(infer, consumer):
    graph = infer("list_tickets", "close_ticket ticket_id", "whoami", consumer)
    assert producers(graph, *consumer.split()) == []
