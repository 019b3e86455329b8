"""Requests generated from the server's own OpenAPI document, sent to a real server."""

import asyncio
import os
import sys
from contextlib import closing
from pathlib import Path

import aiohttp
import pytest

from tests.cluster.nodes import HEADERS, KEY, Node, backends, write_roster

CHECKS = (
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_schema_conformance",
    "ignored_auth",
)


@pytest.mark.slow
async def test_no_request_gets_a_server_error_or_an_undocumented_answer(any_state, tmp_path):
    async with backends(lambda _: 0.0) as url, aiohttp.ClientSession(headers=HEADERS) as http:
        with closing(Node(write_roster(tmp_path, url), any_state)) as node:
            await node.ready(http)
            async with http.post(f"{node.url}/v1/run", json={"text": "refund order 1", "thread": "t"}) as response:
                known = {"FUZZ_DECISION": (await response.json())["decision"]["id"]}
            fuzzer = await asyncio.create_subprocess_exec(
                Path(sys.executable).with_name("schemathesis"),
                *("run", f"{node.url}/openapi.json", "--header", f"Authorization: Bearer {KEY}"),
                *("--checks", ",".join(CHECKS), "--phases", "examples,coverage,fuzzing", "--seed", "1"),
                *("--max-examples", os.environ.get("ROOTWAY_FUZZ_EXAMPLES", "40"), "--continue-on-failure"),
                *("--request-timeout", "60", "--suppress-health-check", "all", "--no-color"),
                cwd=tmp_path,
                env=os.environ | known | {"SCHEMATHESIS_HOOKS": str(Path(__file__).with_name("fuzz_hooks.py"))},
            )
            assert await fuzzer.wait() == 0
            await node.ready(http)
    # A row that the database refuses shows only in the log, as it is written off the path.
    assert not [line for line in node.log.read_text().splitlines() if '"stack"' in line or "refused a" in line]
