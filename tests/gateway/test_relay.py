"""What servers say reaches clients whole, in each pairing of the protocol's revisions."""

import asyncio

import pytest
from mcp import MCPError, types
from mcp.shared.subscriptions import ResourceUpdated, ToolsListChanged

from support.gateway import (
    ERAS,
    PATIENCE,
    config,
    entry,
    eventually,
    http_gateway,
    over_http,
    over_stdio,
    person,
    said,
    text_of,
    tools_of,
)

pytestmark = [pytest.mark.anyio, pytest.mark.filterwarnings("ignore::mcp.MCPDeprecationWarning")]
eras = pytest.mark.parametrize("mode", ERAS)
servers = pytest.mark.parametrize("server", ["old", "new"])


def both(folder):
    return config(folder, old=entry("rich_server.py", "old"), new=entry("rich_server.py", "new"))


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    folder = tmp_path_factory.mktemp("relay")
    with http_gateway(folder, both(folder)) as gateway:
        yield gateway.url


async def state_of(client, server):
    return (await client.call_tool(f"{server}_state")).structured_content


@eras
@servers
async def test_images_structured_content_and_metadata_arrive_as_they_were_sent(url, mode, server):
    async with over_http(url, mode=mode) as client:
        result = await client.call_tool(f"{server}_whole")
    blocks = [each.model_dump(by_alias=True, exclude_none=True) for each in result.content]
    assert blocks == [
        {"type": "text", "text": "é\u2028", "annotations": {"audience": ["user"], "priority": 0.5}},
        {"type": "image", "data": "iVBORw0KGgo=", "mimeType": "image/png"},
        {"type": "audio", "data": "UklGRg==", "mimeType": "audio/wav"},
        {"type": "resource", "resource": {"uri": "blob://a", "blob": "AAE="}},
        {"type": "resource_link", "uri": f"unlisted://{server}", "name": "unlisted"},
    ]
    assert result.structured_content == {
        "nothing": None,
        "big": 2**62,
        "list": [1.5, {"deep": None}],
    }
    assert result.meta["vendor/trace"] == "abc"


@eras
@servers
async def test_errors_of_tools_and_of_the_protocol_keep_their_kind(url, mode, server):
    async with over_http(url, mode=mode) as client:
        failed = await client.call_tool(f"{server}_fail")
        with pytest.raises(MCPError) as raised:
            await client.call_tool(f"{server}_refuse")
    assert (failed.is_error, text_of(failed)) == (True, "It broke.")
    assert raised.value.args == (-32050, "Over quota", {"retryAfter": 3})


async def test_a_result_that_is_no_object_reaches_an_old_client_as_text(url):
    async with over_http(url, mode="legacy") as old, over_http(url) as new:
        assert (await tools_of(old))["new_array"].output_schema is None
        assert (await tools_of(new))["new_array"].output_schema == {"type": "array"}
        assert await said(old, "new_array") == "[1]"
        assert (await new.call_tool("new_array")).structured_content == [1]


@eras
@servers
async def test_progress_and_log_messages_arrive_in_order(url, mode, server):
    steps, logs = [], []

    async def on_progress(*step):
        steps.append(step)

    async def on_log(message):
        logs.append(message.data)

    async with over_http(url, mode=mode, logging_callback=on_log, log_level="info") as client:
        await client.call_tool(f"{server}_work", progress_callback=on_progress)
    assert steps == [(step, 3, f"step {step}") for step in (1, 2, 3)]
    assert logs == ["working"]


@eras
@servers
async def test_cancelling_a_call_stops_it_at_the_server(url, mode, server):
    async with over_http(url, mode=mode) as client:

        async def hanging(count):
            return (await state_of(client, server))["hanging"] == count

        before = (await state_of(client, server))["cancelled"]
        call = asyncio.create_task(client.call_tool(f"{server}_hang"))
        await eventually(lambda: hanging(1))
        call.cancel()
        await eventually(lambda: hanging(0))
        assert (await state_of(client, server))["cancelled"] == before + 1


@eras
@servers
async def test_a_question_reaches_the_person_and_the_tool_finishes_once(url, mode, server):
    asker = person(colour="teal")
    async with over_http(url, mode=mode, elicitation_callback=asker) as client:
        before = (await state_of(client, server))["finished"]
        assert await said(client, f"{server}_ask") == "teal"
        assert (await state_of(client, server))["finished"] == before + 1
    assert asker.asked == ["Which colour?"]


@eras
@servers
async def test_sampling_is_relayed(url, mode, server):
    async def sample(*_):
        content = types.TextContent(text="sampled")
        return types.CreateMessageResult(role="assistant", content=content, model="m")

    async with over_http(url, mode=mode, sampling_callback=sample) as client:
        assert await said(client, f"{server}_sample") == "sampled"


async def test_a_waiting_call_resumes_once_and_only_for_its_own_client(url):
    answers = {"question": types.ElicitResult(action="accept", content={"colour": "red"})}

    def call(client, name="old_ask", **again):
        return client.session.call_tool(name, allow_input_required=True, **again)

    async with over_http(url, elicitation_callback=person()) as client, over_http(url) as other:
        first = await call(client)
        second = await call(client, request_state=first.request_state)
        assert second.input_requests == first.input_requests  # it came without the answer
        again = {"request_state": second.request_state, "input_responses": answers}
        for wrong in (call(other, **again), call(client, "old_work", **again)):
            with pytest.raises(MCPError, match="Nothing was sent"):
                await wrong
        assert text_of(await call(client, **again)) == "red"
        with pytest.raises(MCPError, match="Nothing was sent"):
            await call(client, **again)


async def test_an_old_servers_question_never_goes_to_another_client(url):
    mine, theirs = person(colour="a"), person(colour="b")
    async with (
        over_http(url, elicitation_callback=mine) as client,
        over_http(url, elicitation_callback=theirs) as other,
    ):

        async def hanging(count):
            return (await state_of(client, "old"))["hanging"] == count

        busy = asyncio.create_task(other.call_tool("old_hang"))
        await eventually(lambda: hanging(1))
        with pytest.raises(MCPError, match="cannot tell which client"):
            await client.call_tool("old_ask")
        busy.cancel()
        await eventually(lambda: hanging(0))
    assert mine.asked == theirs.asked == []


@eras
async def test_prompts_resources_and_instructions_of_every_server_are_there(url, mode):
    async with over_http(url, mode=mode) as client:
        prompts = [each.name for each in (await client.list_prompts()).prompts]
        assert prompts == ["old_greet", "old-only", "new_greet", "new-only"]
        prompt = await client.get_prompt("new_greet", {"who": "Ada"})
        assert prompt.messages[0].content.text == "new greet Ada"
        reference = types.PromptReference(name="old_greet")
        completed = await client.complete(reference, {"name": "who", "value": ""})
        assert completed.completion.values == ["old greet"]
        listed = [each.uri for each in (await client.list_resources()).resources]
        assert listed == ["note://old/today", "note://new/today"]
        assert len((await client.list_resource_templates()).resource_templates) == 2
        for server in ("old", "new"):
            for uri in (f"note://{server}/today", f"day://{server}/3", f"unlisted://{server}"):
                assert (await client.read_resource(uri)).contents[0].text == f"from {server}"
        with pytest.raises(MCPError, match="Resource not found"):
            await client.read_resource("note://nowhere")
    async with over_http(url, mode=mode) as client:
        assert "Mind the old rules." in client.instructions
        assert "Mind the new rules." in client.instructions


@servers
async def test_a_new_client_hears_of_changes(url, server):
    note = f"note://{server}/today"
    async with (
        asyncio.timeout(PATIENCE),
        over_http(url) as client,
        client.listen(tools_list_changed=True, resource_subscriptions=[note]) as events,
    ):
        await client.call_tool(f"{server}_touch")
        assert await anext(events) == ResourceUpdated(note)
        await client.call_tool(f"{server}_grow", {"name": f"sprout_{server}"})
        assert await anext(events) == ToolsListChanged()
        assert f"sprout_{server}" in await tools_of(client)


async def test_an_old_client_on_stdio_hears_of_changes_and_is_asked(tmp_path):
    heard = []

    async def hear(notice):
        heard.append(notice.method)

    options = {"message_handler": hear, "elicitation_callback": person(colour="teal")}
    async with over_stdio(tmp_path, both(tmp_path), **options) as client:
        for server in ("old", "new"):
            heard.clear()
            assert await said(client, f"{server}_ask") == "teal"
            await client.subscribe_resource(f"note://{server}/today")
            await client.call_tool(f"{server}_touch")
            await eventually(lambda: "notifications/resources/updated" in heard)
            await client.call_tool(f"{server}_grow", {"name": f"sprout_{server}"})
            await eventually(lambda: "notifications/tools/list_changed" in heard)
            assert await said(client, f"sprout_{server}") == "done"


async def test_a_new_client_on_stdio_is_asked_and_its_own_metadata_is_passed_on(tmp_path):
    options = {"mode": "2026-07-28", "elicitation_callback": person(colour="teal")}
    async with over_stdio(tmp_path, both(tmp_path), **options) as client:
        assert [await said(client, f"{server}_ask") for server in ("old", "new")] == ["teal"] * 2
        result = await client.call_tool("old_state", meta={"vendor/user": "7"})
    assert result.structured_content["meta"] == {"vendor/user": "7"}
