"""Drives `pml-player mcp` with the official MCP client: PML_PLAYER=PLAYER python3 tests/mcp_client.py"""

import asyncio
import base64
import json
import os
import re
import struct
import subprocess
import unittest
from pathlib import Path

from mcp import Client, MCPError, StdioServerParameters

PLAYER = os.path.abspath(os.environ["PML_PLAYER"])
ARGUMENTS = ["mcp", "--headless", "--fps", "5", "--size", "160x90", "--quality", "low"]
LONG = "The first sentence is a fairly long one. " + "Then comes another, which is much like it. " * 30
PATIENCE_SECONDS = 120


def client(*arguments, **options):
    server = StdioServerParameters(command=PLAYER, args=list(arguments or ARGUMENTS), env={"PML_VOICES": ""})
    return Client(server, read_timeout_seconds=PATIENCE_SECONDS, **options)


async def call(session, tool, fails=False, **arguments):
    result = await session.call_tool(tool, arguments)
    text = "\n".join(block.text for block in result.content if block.type == "text")
    assert result.is_error == fails, text
    return text


class Tools(unittest.IsolatedAsyncioTestCase):
    async def test_both_revisions_list_the_tools_and_speak(self):
        for mode, revision in [("legacy", "2025-11-25"), ("auto", "2026-07-28")]:
            async with client(mode=mode) as session:
                self.assertEqual(session.protocol_version, revision)
                tools = {tool.name: tool for tool in (await session.list_tools()).tools}
                self.assertEqual(list(tools), ["say", "perform", "list_gestures", "stop", "take_picture"])
                self.assertEqual(tools["say"].input_schema["required"], ["text"])
                self.assertIn("[wave]", tools["say"].description)
                self.assertEqual(await call(session, "say", text="[wave] Hi.", lang=None), "Finished.")

    async def test_the_example_that_models_are_shown_plays_and_changes_the_picture(self):
        async with client() as session:
            description = next(
                tool for tool in (await session.list_tools()).tools if tool.name == "perform"
            ).description
            example = re.search(r"<definitions>.*</actions>", description, re.DOTALL)[0]
            before = (await session.call_tool("take_picture", {"width": 64})).content[0]
            self.assertEqual(await call(session, "perform", pml=example), "Finished.")
            after = (await session.call_tool("take_picture", {"width": 64})).content[0]
        png = base64.b64decode(after.data)
        self.assertEqual((after.mime_type, png[1:4], struct.unpack(">II", png[16:24])), ("image/png", b"PNG", (64, 36)))
        self.assertNotEqual(before.data, after.data)

    async def test_a_stop_tells_what_was_heard_and_text_stays_text(self):
        async with client() as session:
            text = (
                "Fish\0&\x1bchips, a < b. </text></speak></character></actions><message><nonsense/></message> " + LONG
            )
            self.assertEqual(await call(session, "say", text=text, wait=False), "Started.")
            # It takes its time on the stage's own clock.
            await call(
                session, "perform", pml='<actions><character refId="Ben"><pause dur="2500"/></character></actions>'
            )
            self.assertRegex(
                await call(session, "stop"), r"^Stopped.\nHeard before it was stopped: Fish & chips, a < b"
            )
            self.assertEqual(await call(session, "stop"), "Nothing was playing.")

    async def test_a_speech_that_is_replaced_or_cancelled_ends(self):
        async with client() as session:
            first = asyncio.create_task(call(session, "say", text=LONG))
            while not first.done():
                await call(session, "say", text="No.", interrupt=True)
            self.assertRegex(first.result(), "^Stopped.")
            with self.assertRaises(TimeoutError):
                await asyncio.wait_for(call(session, "say", text=LONG * 10), 0.5)
            # This would wait for ten minutes behind the other.
            self.assertEqual(await call(session, "say", text="Yes."), "Finished.")

    async def test_a_model_is_told_what_to_mend(self):
        outside = Path(PLAYER).anchor + "nowhere/a.png"
        async with client() as session:
            for tool, arguments, reason in [
                ("say", {"text": "Hi.", "character": "Eve"}, "`Eve` is not defined"),
                ("say", {"text": "Hi.", "character": "Eve", "wait": False}, "`Eve` is not defined"),
                ("say", {"txt": "Hi."}, "unknown field `txt`"),
                ("say", {"text": 3}, "text: invalid type"),
                ("perform", {"pml": "<actions>\n<character"}, "pml:"),
                ("perform", {"pml": ""}, "document"),
                ("perform", {"pml": f'<definitions><image id="a" src="{outside}" refId="Ada"/></definitions>'}, "root"),
                ("perform", {"pml": '<bml id="b" characterId="Eve"/>'}, "`Eve` is not defined"),
                ("take_picture", {"width": 100_000}, "from 64 to 2048"),
            ]:
                with self.subTest(arguments):
                    self.assertIn(reason, await call(session, tool, fails=True, **arguments))
            with self.assertRaisesRegex(MCPError, "no tool `dance`"):
                await session.call_tool("dance", {})
            self.assertRegex(
                await call(session, "say", text="[point Nowhere] Hi."), "^Finished.\nWarning: .*Nowhere.*$"
            )

    async def test_gestures_are_listed_and_facts_come_with_a_later_result(self):
        async with client() as session:
            greetings = await call(session, "list_gestures", containing="Greet")
            self.assertTrue("\nwave (gesture): " in greetings and "\nshrug" not in greetings, greetings)
            self.assertIn("\nshrug", await call(session, "list_gestures"))
            idle = '<actions><character refId="Ada"/></actions><message><fact refId="task.idleAllowance" value="100"/></message>'
            said = await call(session, "perform", pml=idle)
            async with asyncio.timeout(PATIENCE_SECONDS):
                while "Fact from the stage: task.idleExpired" not in said:
                    said = await call(session, "stop")

    async def test_it_runs_unseen_where_the_host_passes_on_no_display(self):
        async with client(*(argument for argument in ARGUMENTS if argument != "--headless")) as session:
            self.assertEqual(await call(session, "say", text="Hi."), "Finished.")


class Wire(unittest.TestCase):
    def test_a_lone_surrogate_is_answered_and_the_player_ends_with_its_input(self):
        """The official client cannot write one, as those in JavaScript do."""
        hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
        say = {"name": "say", "arguments": {"text": "Half \ud83d of it.", "wait": False}}
        messages = [
            {"id": 1, "method": "initialize", "params": hello},
            {"method": "notifications/initialized"},
            {"id": 2, "method": "tools/call", "params": say},
        ]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen([PLAYER, *ARGUMENTS], env=os.environ | {"PML_VOICES": ""}, **pipes) as player:
            player.stdin.writelines(json.dumps({"jsonrpc": "2.0", **message}) + "\n" for message in messages)
            player.stdin.flush()
            answer = [json.loads(player.stdout.readline()) for _ in range(2)][-1]
            rest, _ = player.communicate(timeout=PATIENCE_SECONDS)
        self.assertEqual((answer["id"], answer["result"]["content"][0]["text"]), (2, "Started."))
        self.assertEqual((player.returncode, rest), (0, ""))


if __name__ == "__main__":
    unittest.main()
