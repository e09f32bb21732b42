"""Follows the manual's recipes in empty folders: PML_PLAYER=PLAYER python3 tests/recipes.py [CLASS...]

A block after "Save this as `NAME`:" is that file, and the blocks of shell after a page's section "Install" are its commands.
`scripts/test-python` runs `Pipecat` and `LiveKit` in environments that have those frameworks.
"""

import asyncio
import contextlib
import csv
import json
import os
import re
import runpy
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import unittest
from array import array
from pathlib import Path
from unittest import mock

import pml_player
from pml_player import pml

TOP = Path(__file__).parent.parent
PLAYER = shutil.which(os.environ.get("PML_PLAYER", "pml-player"))
PATIENCE_SECONDS = 300
# Stands in for `pml-player` on the PATH, and runs the same command without a window and with few, small pictures.
SMALL = f"""#!{sys.executable}
import os, sys
command, *rest = sys.argv[1:]
if command in ("say", "play", "present", "serve") and "--pml" not in rest:
    for option, length in ("--size", 2), ("--fps", 2), ("--headless", 1), ("--kiosk", 1):
        if option in rest:
            del rest[rest.index(option):rest.index(option) + length]
    rest = ["--headless", "--size", "96x54", "--fps", "2", "--quality", "low", *rest]
os.execv({PLAYER!r}, ["pml-player", command, *rest])
"""


class Recipe(unittest.IsolatedAsyncioTestCase):
    async def asyncSetUp(self):
        asyncio.get_running_loop().set_debug(False)

    async def follow(self, name):
        """Saves the page's files, in a folder that is the working directory from then on."""
        await self.enterAsyncContext(asyncio.timeout(PATIENCE_SECONDS))
        self.page = (TOP / "docs" / name).read_text().split("\n## Install\n")[1].split("\n## ", 1)[1]
        self.enterContext(contextlib.chdir(self.enterContext(tempfile.TemporaryDirectory())))
        saved = re.findall(r"Save\sthis\sas\s`([^`]+)`:\n\n```\w+\n(.*?)^```", self.page, re.DOTALL | re.MULTILINE)
        self.files = dict(saved)
        for file, text in saved:
            Path(file).write_text(text)
        self.commands = self.blocks("sh")
        tools = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (tools / "pml-player").write_text(SMALL)
        (tools / "pml-player").chmod(0o755)
        path = os.pathsep.join([str(tools), str(Path(sys.executable).parent), os.environ["PATH"]])
        settings = {"PATH": path, "PML_PLAYER": "pml-player", "PML_VOICES": "", "NO_PROXY": "127.0.0.1"}
        self.enterContext(mock.patch.dict(os.environ, settings))

    def blocks(self, language):
        return re.findall(rf"^```{language}\n(.*?)^```", self.page, re.DOTALL | re.MULTILINE)

    def assert_printed_from(self, folder, *files):
        for file in files:
            self.assertEqual(self.files[file], (TOP / folder / file).read_text(), file)

    def shell(self, *blocks):
        done = subprocess.run(["bash", "-ec", "".join(blocks)], capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertNotIn("warning", done.stderr)
        return done.stdout

    async def launch(self, block, ready):
        """Starts a block whose last command runs until Ctrl-C, and returns it with the match of `ready` in its output."""
        *first, last = block.splitlines()
        process = await asyncio.create_subprocess_exec(
            "bash", "-ec", "\n".join([*first, f"exec {last}"]), stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
        self.addAsyncCleanup(self.interrupt, process)
        output = ""
        while not (found := re.search(ready, output)):
            line = await process.stdout.readline()
            self.assertTrue(line, output)
            output += line.decode()
        return process, found

    async def interrupt(self, process):
        if process.returncode is None:
            process.send_signal(signal.SIGINT)
            try:
                await asyncio.wait_for(process.communicate(), 60)
            except TimeoutError:
                process.kill()
                raise
        return process.returncode

    def seconds(self, video):
        return float(self.shell(f"ffprobe -v error -show_entries format=duration -of csv=p=0 {video}"))

    async def openai(self):
        """Serves a stand-in for OpenAI's API, whose voice is a tone. Returns the requests that it gets."""
        requests = asyncio.Queue()

        async def answer(reader, writer):
            head = await reader.readuntil(b"\r\n\r\n")
            length = re.search(rb"content-length: (\d+)", head, re.IGNORECASE)
            body = await reader.readexactly(int(length[1]) if length else 0)
            kind, reply = "text/plain", b""
            if b"/audio/speech" in head:
                wanted = json.loads(body).get("response_format", "mp3").replace("pcm", "s16le")
                tone = f"ffmpeg -v error -f lavfi -i sine=300:r=24000:d=3 -f {wanted} -"
                kind, reply = "audio/basic", await asyncio.to_thread(subprocess.check_output, tone.split())
            elif b"/chat/completions" in head:
                chunk = {"choices": [{"delta": {"content": "[nod] It is a jar of clay."}}]}
                kind, reply = "text/event-stream", f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n".encode()
            writer.write(f"HTTP/1.1 200 OK\r\nContent-Type: {kind}\r\nConnection: close\r\n\r\n".encode() + reply)
            writer.close()
            if reply:
                requests.put_nowait(json.loads(body))

        server = await self.enterAsyncContext(await asyncio.start_server(answer, "127.0.0.1", 0))
        url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1"
        os.environ.update(OPENAI_BASE_URL=url, OPENAI_API_KEY="none")
        return requests


async def enter(visitor, control, value):
    await visitor.send(pml.element("message", pml.element("command", type="enter", ref_id=control, value=value)))


async def until_noted(text):
    """Waits until the player has written `text` to the journal that the test has asked for."""
    while text not in Path("test.jsonl").read_text():
        await asyncio.sleep(0.05)


class WithoutFrameworks(Recipe):
    async def test_a_video_from_slides(self):
        await self.follow("lessons.md")
        page = "<</Type/Page/Parent 2 0 R/MediaBox[0 0 160 90]>>"
        parts = ["<</Type/Catalog/Pages 2 0 R>>", "<</Type/Pages/Kids[3 0 R 4 0 R]/Count 2>>", page, page]
        objects = "".join(f"{number} 0 obj {part} endobj\n" for number, part in enumerate(parts, 1))
        Path("deck.pdf").write_text(f"%PDF-1.4\n{objects}trailer <</Root 1 0 R>>\n")
        self.shell(*self.commands)
        self.assertIn("Ben: And what do the roots do?", Path("lesson.srt").read_text())
        self.assertGreater(self.seconds("lesson.mp4"), 10)
        self.assertAlmostEqual(self.seconds("edited.mp4"), self.seconds("lesson.mp4"), delta=1)
        self.assertGreater(self.seconds("talk.mp4"), 5)

    async def test_stimuli(self):
        await self.follow("experiments.md")
        self.assert_printed_from("examples/stimuli", "conditions.csv", "make.py")
        self.shell(self.commands[0])
        rows = csv.DictReader(Path("stimuli/onsets.csv").read_text("utf-8-sig").splitlines())
        times = [(row["point"], row["time_ms"]) for row in rows if row["document"] == "ben-fear"]
        self.assertLessEqual({("start", "1000"), ("ready", "1500"), ("relax", "2500"), ("end", "3000")}, set(times))
        self.assertEqual(len(list(Path("stimuli").glob("*.webm"))), 6)

    async def test_a_wizard_of_oz_session(self):
        await self.follow("experiments.md")
        _, serve, replay = self.commands
        player, address = await self.launch(serve.replace("0.0.0.0:4848", "127.0.0.1:0"), r"listening on (\S+)")
        async with pml_player.connect(address[1], token=re.search(r"PML_TOKEN=(\S+)", serve)[1]) as wizard:
            facts = wizard.facts()
            await wizard.send(self.blocks("xml")[1])
            await wizard.say("[nod] Take the stairs.")
            await enter(wizard, "trust", 4)
            await anext(facts)
        self.assertEqual(await self.interrupt(player), 0)
        rows = csv.DictReader(Path("p01.csv").read_text("utf-8-sig").splitlines())
        self.assertIn(("fact", "trust", "4"), [(row["kind"], row["point"], row["text"]) for row in rows])
        self.shell(replay)
        self.assertGreater(self.seconds("p01.mp4"), 1)

    async def test_a_kiosk(self):
        await self.follow("kiosk.md")
        self.assert_printed_from("examples/kiosk", "stage.xml", "kiosk.py")
        check, trial, _ = self.commands
        self.shell(check)
        engine, _ = await self.launch(trial, "http://")
        self.assertEqual(await self.interrupt(engine), 0)

        Path("kiosk.py").write_text(self.files["kiosk.py"].replace("60_000", "1000"))
        unit = re.search(r"ExecStart=%h/kiosk/.venv/bin/(.*)", self.files["kiosk.service"])[1]
        engine, address = await self.launch(f"{unit} --journal test.jsonl", "http://(.*)/")
        async with pml_player.connect(address[1]) as visitor:
            for control, value, answer in ("topic", "tours", "full hour"), ("question", "Any COFFEE?", "apple cake"):
                await enter(visitor, control, value)
                await until_noted(answer)
            await until_noted("<setValue")

    async def test_your_own_avatar(self):
        await self.follow("own-avatar.md")
        shutil.copy(TOP / "characters/cast/mei/mei.glb", "guest.glb")
        # The player tells a file's kind by its content.
        Path("Standing Greeting.fbx").write_text(take())
        printed = self.shell(*self.commands)
        self.assertRegex(printed, "lips +works")
        self.assertTrue(Path("sheet.png").exists())
        self.assertIn('type="finished" refId="meeting"', printed)
        self.assertAlmostEqual(self.seconds("scene.mp4"), 6, delta=1)
        self.shell("pml-player play scene.xml --trace trace.jsonl")
        self.assertIn("Standing Greeting", Path("trace.jsonl").read_text())


def take():
    """A BVH take of a figure that bends its spine for a second."""

    def chain(*joints, children=""):
        for name, offset in reversed(joints):
            end = children or "End Site\n{\nOFFSET 0 0 5\n}\n"
            children = f"JOINT {name}\n{{\nOFFSET {offset}\nCHANNELS 3 Zrotation Xrotation Yrotation\n{end}}}\n"
        return children

    arms = legs = ""
    for side, x in ("Left", 1), ("Right", -1):
        arms += chain((f"{side}Arm", f"{18 * x} 35 0"), (f"{side}ForeArm", f"{28 * x} 0 0"), (f"{side}Hand", f"{25 * x} 0 0"))
        legs += chain((f"{side}UpLeg", f"{9 * x} 0 0"), (f"{side}Leg", "0 -44 0"), (f"{side}Foot", "0 -44 0"))
    body = chain(("Hips", "0 95 0"), children=chain(("Spine", "0 10 0"), children=chain(("Head", "0 50 0")) + arms) + legs)
    frames = "".join(f"0 0 0 0 {bend} 0{' 0' * 39}\n" for bend in (5, 20, 5))
    return f"HIERARCHY\n{body.replace('JOINT', 'ROOT', 1)}MOTION\nFrames: 3\nFrame Time: 0.5\n{frames}"


class Guide(Recipe):
    async def test_a_question_goes_to_the_model_and_its_answer_to_the_stage(self):
        await self.follow("guide.md")
        self.assert_printed_from("examples/guide", "guide.py", "prompt.txt")
        requests = await self.openai()
        *checks, start = self.commands
        self.assertIn("[thumbsUp]", self.shell(*checks))
        _, address = await self.launch(f"{start.strip()} --strict --journal test.jsonl", "http://(.*)/")
        async with pml_player.connect(address[1]) as visitor:
            await enter(visitor, "question", "What is the amphora?")
            sent = [message["content"] for message in (await requests.get())["messages"]]
            self.assertEqual(sent, [self.files["prompt.txt"], "What is the amphora?"])
            await until_noted("[show amphora]")
            await until_noted("It is a jar of clay.")
            await visitor.say("Thank you.")  # This waits for the answer's end.
            await enter(visitor, "question", "Who made it?")
            sent = [message["content"] for message in (await requests.get())["messages"]]
            self.assertEqual(sent[1:], ["What is the amphora?", "[nod] It is a jar of clay.", "Who made it?"])
        self.assertNotRegex(Path("test.jsonl").read_text(), 'type=."failed')


def is_loud(sound):
    return max(array("h", bytes(sound)), default=0) > 1000


class VoiceAgent(Recipe):
    def assert_typed(self, file):
        os.environ["MYPYPATH"] = str(TOP / "clients/python/src")
        self.shell(f"mypy --strict --cache-dir {sys.prefix}/mypy {file} >&2")


class Pipecat(VoiceAgent):
    async def test_a_caller_sees_and_hears_the_greeting_over_webrtc(self):
        await self.follow("voice-agents.md")
        self.assert_typed("bot.py")
        await self.assert_greeted()

    async def test_the_avatar_takes_a_stage_from_a_file(self):
        await self.follow("voice-agents.md")
        bot, count = re.subn(r"AvatarService\(.*\)", self.blocks("python")[-1].strip(), self.files["bot.py"])
        self.assertEqual(count, 1)
        Path("bot.py").write_text("import pml_player\n" + bot)
        await self.assert_greeted()

    async def assert_greeted(self):
        import aiohttp
        from aiortc import RTCConfiguration, RTCPeerConnection, RTCSessionDescription

        requests = await self.openai()
        start, _, check = self.commands
        self.shell(check)
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        await self.launch(f"{start.strip()} --host 127.0.0.1 --port {port}", "Uvicorn running")

        caller = RTCPeerConnection(RTCConfiguration(iceServers=[]))
        self.addAsyncCleanup(caller.close)
        sound, video = (caller.addTransceiver(kind) for kind in ("audio", "video"))
        await caller.setLocalDescription(await caller.createOffer())
        offer = {"sdp": caller.localDescription.sdp, "type": "offer"}
        async with aiohttp.request("POST", f"http://127.0.0.1:{port}/api/offer", json=offer) as response:
            await caller.setRemoteDescription(RTCSessionDescription((await response.json())["sdp"], "answer"))
        self.assertEqual((await requests.get())["input"], "Hello! What can I do for you?")
        while not is_loud((await sound.receiver.track.recv()).to_ndarray().tobytes()):
            pass
        while (picture := (await video.receiver.track.recv()).to_ndarray(format="rgb24")).std() < 20:
            pass
        self.assertEqual(picture.shape, (512, 512, 3))


class LiveKit(VoiceAgent):
    async def test_the_greeting_is_published_with_pictures(self):
        from livekit import rtc
        from livekit.agents import AgentSession
        from pml_player.livekit import AvatarSession

        await self.follow("voice-agents.md")
        self.assert_typed("agent.py")
        requests = await self.openai()
        self.enterContext(mock.patch.object(sys, "path", [str(TOP / "clients/python/tests"), *sys.path]))
        from test_livekit import Room

        room, frames, start = Room(), [], AgentSession.start
        room.subscribed.set()

        async def push(_, frame):
            frames.append(frame)

        async def start_without_a_microphone(session, agent, room):
            self.addAsyncCleanup(session.aclose)
            session.input.set_audio_enabled(False)
            await start(session, agent, record=False)

        def avatar_that_is_closed(**settings):
            avatar = AvatarSession(**settings)
            self.addAsyncCleanup(avatar.aclose)  # In a real job, its end does this.
            return avatar

        self.enterContext(mock.patch("pml_player.livekit.AvatarSession", avatar_that_is_closed))
        self.enterContext(mock.patch.object(rtc.AVSynchronizer, "push", push))
        self.enterContext(mock.patch.object(AgentSession, "start", start_without_a_microphone))
        await runpy.run_path("agent.py")["call"](mock.Mock(room=room, connect=mock.AsyncMock()))
        self.assertEqual((await requests.get())["input"], "Hello! What can I do for you?")
        self.assertTrue(any(is_loud(frame.data) for frame in frames if isinstance(frame, rtc.AudioFrame)))
        self.assertEqual({frame.width for frame in frames if isinstance(frame, rtc.VideoFrame)}, {512})


if __name__ == "__main__":
    # A shell that starts this in the background has it ignore Ctrl-C, and the recipes would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    unittest.main()
