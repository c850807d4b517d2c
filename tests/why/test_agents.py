import os

import anyio
import pytest
from mcp import Client, StdioServerParameters

from archive.management.mcp_server import LONGEST_REPLY
from tests.checkouts import ADDED, AFTER, FILE, LINE
from tests.helpers import PULL, REPO, mbox_of


@pytest.mark.sqlite_is_enough
def test_an_agent_searches_reads_and_asks_why_and_sees_no_address(checkout, install):
    archive = install()
    long_ones = (PULL.tell("2024-03-07", "otto", "commented", f"Part {n}. " + "soot " * 2000, n) for n in range(1, 20))
    mail = mbox_of(
        PULL.tell("2024-03-05T08:00", "priya-n", "opened", "It smokes. Ask gwen.abara@people.example"),
        PULL.review("2024-03-05T09:00", "ines", 71, (FILE, ADDED, "Why six millimetres?")),
        *long_ones,
    )
    archive.run("import_mail", "-", input=mail)
    checkout.commit("Trim the wick (#7)", AFTER)
    calls = {
        "search": {"query": "why does it smoke"},
        "show": {"target": f"{REPO}#7"},
        "why": {"file": FILE, "line": 5},
        "why_diff": {"diff": f"--- a/{FILE}\n+++ b/{FILE}\n@@ -5 +5 @@\n-{LINE}\n+length = 7\n"},
        "history": {"repo": REPO, "path": FILE},
    }

    async def talk():
        program, *arguments = archive.program
        server = StdioServerParameters(command=program, args=[*arguments, "mcp"], env=os.environ | archive.environment)
        async with Client(server) as client:
            replies = {name: await client.call_tool(name, values) for name, values in calls.items()}
            return (await client.list_tools()).tools, replies, await client.call_tool("show", {"target": "a/b#1"})

    tools, replies, wrong = anyio.run(talk)
    assert {tool.name: tool.annotations.read_only_hint for tool in tools} == dict.fromkeys(calls, True)
    texts = {name: reply.content[0].text for name, reply in replies.items()}
    assert all(f"{REPO}/pull/7" in text and len(text) <= LONGEST_REPLY for text in texts.values())
    assert all("Why six millimetres?" in texts[name] for name in ("show", "why", "why_diff", "history"))
    assert "gw...@people.example" in texts["show"]
    assert "ask for page 2" in texts["show"]
    assert wrong.is_error
    assert "a/b#1" in wrong.content[0].text
