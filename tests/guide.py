"""Runs examples/guide against a stand-in for a language model's server: PML_PLAYER=PLAYER python3 tests/guide.py"""

import asyncio
import contextlib
import json
import os
import re
import sys
import unittest
from pathlib import Path

import pml_player
from pml_player import pml

GUIDE = Path(__file__).parent.parent / "examples/guide/guide.py"
ANSWER = "It is a jar of clay. " + "People kept their oil in it for many years. " * 30
WRITTEN = f"[nod] {ANSWER}"


class Guide(unittest.IsolatedAsyncioTestCase):
    async def answer(self, reader, writer):
        """Streams the answer as OpenAI's chat protocol does, and never ends it."""
        head = await reader.readuntil(b"\r\n\r\n")
        body = await reader.readexactly(int(re.search(rb"content-length: (\d+)", head, re.IGNORECASE)[1]))
        writer.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\n")
        for choices in [[], [{"delta": {"content": None}}], *([{"delta": {"content": sign}}] for sign in WRITTEN)]:
            writer.write(f"data: {json.dumps({'choices': choices})}\n\n".encode())
        self.requests.put_nowait(json.loads(body)["messages"])
        with contextlib.suppress(ConnectionError):
            await reader.read()
        self.hung_up.set()
        writer.close()

    async def test_a_question_shows_its_slide_and_the_next_interrupts(self):
        self.assertLess(len(GUIDE.read_text().splitlines()), 60)
        self.requests, self.hung_up = asyncio.Queue(), asyncio.Event()
        await self.enterAsyncContext(asyncio.timeout(180))
        server = await self.enterAsyncContext(await asyncio.start_server(self.answer, "127.0.0.1", 0))
        url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1"
        settings = {"OPENAI_BASE_URL": url, "OPENAI_API_KEY": "none", "NO_PROXY": "127.0.0.1", "PML_VOICES": ""}
        options = ["--headless", "--fps", "5", "--quality", "low", "--background", "blue"]
        guide = await asyncio.create_subprocess_exec(
            sys.executable, GUIDE, *options, stdout=asyncio.subprocess.PIPE, env=os.environ | settings
        )
        self.addAsyncCleanup(guide.wait)
        self.addCleanup(guide.terminate)
        address = re.search(r"http://(.*)/", (await guide.stdout.readline()).decode())[1]
        visitor = await self.enterAsyncContext(pml_player.connect(address))

        async def ask(question):
            await visitor.send(
                pml.element("message", pml.element("command", type="enter", ref_id="question", value=question))
            )
            return await self.requests.get()

        async def clay():
            data = (await visitor.picture(format="rgb", size=(160, 90), overlay=False)).data
            left = [data[at : at + 3] for at in range(0, len(data), 3) if at // 3 % 160 < 80]
            return sum(red > 170 and 90 < green < 140 and blue < 90 for red, green, blue in left)

        before = await clay()
        first = await ask("What is the <amphora>?")
        self.assertEqual([message["role"] for message in first], ["system", "user"])
        while await clay() < 2 * before:
            pass
        await visitor.perform(pml.stage(pml.element("pause", dur=2000)))
        _, question, heard, again = [message["content"] for message in await ask("And who made it?")]
        self.assertEqual((question, again), ("What is the <amphora>?", "And who made it?"))
        self.assertTrue(
            heard.startswith("It is a") and ANSWER.startswith(heard) and len(heard) < len(ANSWER) - 50, heard
        )
        await self.hung_up.wait()


if __name__ == "__main__":
    unittest.main()
