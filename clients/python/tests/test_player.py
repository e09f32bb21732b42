"""The package against a live player."""

import asyncio
import os
import signal
import socket
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

from support import LONG, QUICK, RATE, PlayerTest, first, tone, until

import pml_player
from pml_player import ConnectionLost, Fact, PlayerError, Progress, State, XmlReply, pml

HOSTILE = 'a</text></speak><walk target="1 0 0"/> & "b" ]]> <!-- c'


async def pieces(*items):
    for item in items:
        yield item


def is_word(word):
    return lambda event: isinstance(event, Progress) and event.word == word


class Elements(unittest.TestCase):
    def test_any_string_comes_back_from_a_parser_as_text(self):
        for text, expected in [
            (HOSTILE, HOSTILE),
            ("tab\tline\nreturn\r😊", "tab\tline\nreturn\r😊"),
            ("nul\0bell\aescape\x1b", "nul bell escape "),
            ("\ud83d alone \ude0a \uffff", "\ufffd alone \ufffd \ufffd"),
            ("\ud83d\ude0a", "😊"),
        ]:
            parsed = ElementTree.fromstring(str(pml.element("a", text, b=text)).encode())
            self.assertEqual((parsed.text, parsed.get("b"), len(parsed)), (expected, expected, 0))

    def test_keywords_become_attributes(self):
        gesture = pml.gesture("point", target=(1, 0.5, 2.0), align_to="s", hold=True, begin=1500.125, dur=None)
        self.assertEqual(
            str(gesture),
            '<animate alignTo="s" hold="true" begin="1500.1250"><gesture refId="point" target="1 0.5 2"/></animate>',
        )

    def test_a_name_cannot_hold_markup(self):
        self.assertRaises(ValueError, pml.element, "a><b")
        self.assertRaises(ValueError, pml.element, "a", **{'b="" c': 1})


class Speaking(PlayerTest):
    async def words(self, start):
        events = self.player.events()
        self.player.subscribe("words")
        run, words = start(), []
        await run
        async for event in events:
            if isinstance(event, Progress) and event.word:
                words.append(event.word)
            elif isinstance(event, State) and (event.document, event.type) == (run.id, "finished"):
                return words

    async def test_a_string_is_said_and_its_cues_are_not(self):
        self.assertEqual(await self.words(lambda: self.player.say("[nod] Hi\0you\ud800.")), ["Hi", "you"])
        self.assertEqual(await self.words(lambda: self.player.say("[nod] Hi.", cues=False)), ["nod", "Hi"])
        outcome = await self.player.say("Yes.", character="Ben")
        self.assertEqual((outcome.interrupted, outcome.heard, outcome.heard_ms), (False, "Yes.", None))

    async def test_what_was_heard_to_the_end_has_no_cues(self):
        for source in ("[nod] Yes, [shrug] it is.", pieces("[no", "d] Yes, [shrug]", " it is.")):
            self.assertEqual((await self.player.say(source)).heard, "Yes, it is.")
        self.assertEqual((await self.player.say(tone(1), rate=RATE, text="[nod] One two.")).heard, "One two.")

    async def test_markup_in_a_text_is_no_markup(self):
        text = 'A</text></speak></character></actions><message><command type="reset"/></message> & B'
        for source in (text, pieces(*text)):
            events = self.player.events()
            run = self.player.say(source)
            await first(events, lambda event: isinstance(event, State) and event.type == "started")
            self.assertTrue((await run.interrupt()).interrupted)
            events.close()
            self.assertEqual([event.type async for event in events if isinstance(event, State)], ["stopped"])

    async def test_a_stream_of_text_may_be_cut_anywhere(self):
        stream = pieces("Fi", "", "sh", " ", "&", " chi", "ps \ud83d", "\ude0a", ".")
        events = self.player.events()
        words = await self.words(lambda: self.player.say(stream))
        self.assertEqual((words[0], words[-1]), ("Fish", "chips"))
        events.close()
        self.assertEqual([event async for event in events if isinstance(event, pml_player.DocumentWarning)], [])

    async def test_an_interruption_tells_what_was_heard_and_closes_the_stream(self):
        closed = []

        async def endless():
            try:
                yield LONG
                await asyncio.Event().wait()
            finally:
                await asyncio.sleep(0.01)
                closed.append(True)

        events = self.player.events()
        self.player.subscribe("words")
        speech, waiting = self.player.say(endless()), self.player.say("Never said.")
        await first(events, is_word("fairly"))
        outcome = await self.player.interrupt()
        self.assertTrue(outcome.heard.startswith("The first sentence is a") and LONG.startswith(outcome.heard))
        self.assertTrue(outcome.interrupted and outcome.heard_ms > 500 and len(outcome.heard) < len(LONG) - 50)
        self.assertEqual(await speech, outcome)
        self.assertEqual(((await waiting).interrupted, (await waiting).heard), (True, ""))
        await until(lambda: closed)
        self.assertIsNone(await self.player.interrupt())

    async def test_cancelling_the_wait_stops_the_speech(self):
        events, speech = self.player.events(), self.player.say(LONG)
        with self.assertRaises(TimeoutError):
            await asyncio.wait_for(speech, 0.05)
        await first(events, lambda event: isinstance(event, State) and event.type == "stopped")

    async def test_another_client_can_interrupt_a_character(self):
        events, speech = self.player.events(), self.player.say(LONG)
        await first(events, lambda event: isinstance(event, State) and event.type == "started")
        async with pml_player.connect(self.player.address) as other:
            self.assertIsNone(await other.interrupt("Ada"))
        self.assertTrue((await speech).interrupted)

    async def test_an_error_of_the_stream_is_raised_and_frees_the_character(self):
        async def broken():
            yield LONG
            raise KeyError("the model has gone")

        with self.assertRaisesRegex(KeyError, "the model has gone"):
            await self.player.say(broken())
        with self.assertRaisesRegex(TypeError, "not NoneType"):
            await self.player.say(pieces(None))
        with self.assertRaisesRegex(TypeError, "rate="):
            await self.player.say(pieces(b"\0\0"))
        self.assertFalse((await self.player.say("Next.")).interrupted)

    async def test_pcm_plays_for_its_length_however_it_is_cut(self):
        events, sound = self.player.events(), tone(1.2)
        self.player.subscribe("actions")
        await self.player.say(pieces(sound[:-1001], bytearray(sound[-1001:-2]), memoryview(sound[-2:])), rate=RATE)
        start, end = [await first(events, lambda event: isinstance(event, Progress)) for _ in range(2)]
        self.assertAlmostEqual(end.time_ms - start.time_ms, 1200, delta=2)

    async def test_a_transcript_whole_or_streamed_tells_the_words_heard(self):
        for text in ("One two three.", pieces("One tw", "o th", "ree.")):
            words = await self.words(lambda text=text: self.player.say(tone(1), rate=RATE, text=text))
            self.assertEqual(words, ["One", "two", "three"])

    async def test_sound_may_come_in_another_format(self):
        events = self.player.events()
        self.player.subscribe("actions")
        await self.player.say(b"\xff" * 4000, format="mulaw", rate=8000)
        start, end = [await first(events, lambda event: isinstance(event, Progress)) for _ in range(2)]
        self.assertAlmostEqual(end.time_ms - start.time_ms, 500, delta=2)

    async def test_the_players_reason_is_raised(self):
        with self.assertRaisesRegex(PlayerError, "`Nobody` is not defined"):
            await self.player.say(pieces("Hello."), character="Nobody")
        with self.assertRaisesRegex(PlayerError, "WAV"):
            await self.player.say(b"RIFF\0\0\0\0WAVEfmt " + bytes(4000), rate=RATE)
        with self.assertLogs("pml_player", "ERROR") as logs:
            unawaited = self.player.say("Hello.", character="Nobody")
            await until(lambda: unawaited.done)
        self.assertIn("`Nobody` is not defined", logs.output[0])
        with self.assertLogs("pml_player", "WARNING"):
            self.assertIn("Nowhere", (await self.player.say("[point Nowhere] Hi.")).warnings[0])


class Documents(PlayerTest):
    async def test_a_file_of_documents_is_followed_to_its_last_end(self):
        events = self.player.events()
        outcome = await self.player.send("""\ufeff<?xml version="1.0" encoding="ISO-8859-1"?>
            <!-- <actions> -->
            <pml>
              <definitions><target id="Tür" position="1 1 1"/></definitions>
              <Actions ID=" é " Start="yes"><character refId="Ada"><pause id="a>b" dur="300"/></character></Actions >
              <actions id="later" keep="true"><character refId="Ada"><pause dur="50"/></character></actions>
              <message><command type="ping"/></message><message/>
            </pml>""")
        end = await first(events, lambda event: isinstance(event, State) and event.type == "finished")
        self.assertEqual((end.document, end.time_ms), ("é", outcome.time_ms))
        await self.player.perform(pml.character("Ada", pml.gesture("gaze", target="Tür", dur=100)))
        await asyncio.gather(self.player.play("later"), self.player.play("later"))
        with self.assertRaisesRegex(PlayerError, "no document `never`"):
            await self.player.play("never")

    async def test_bad_documents_cost_only_themselves(self):
        playing = self.player.perform(pml.character("Ada", pml.speak(LONG)), id="live")
        for text, reason in [
            ("<actions>\n<!-- open", "line 2: malformed XML"),
            ("Hello", "text outside any document"),
            ("<actions>\ud800</actions>", "malformed XML"),
            ('<message><command type="ping"/><nonsense/></message>', "unknown element `<nonsense>`"),
            ("<nonsense/>", "no kind of document"),
            ('<actions id="live" start="true"/>', "`live`"),
        ]:
            with self.subTest(text), self.assertRaisesRegex(PlayerError, reason):
                await self.player.send(text)
        self.assertFalse(playing.done)
        self.assertTrue((await playing.interrupt()).interrupted)
        self.assertEqual(self.player._connection.runs, [])

    async def test_facts_and_other_replies_reach_every_stream(self):
        events, facts = self.player.events(), self.player.facts()
        self.player.subscribe("affect")
        await self.player.perform(pml.character("Ada"))
        self.player.set_fact("task.idleAllowance", 200)
        self.assertEqual((await first(facts, lambda _: True)).name, "task.idleExpired")
        self.assertIn("AffectOutput", (await first(events, lambda event: isinstance(event, XmlReply))).element.tag)
        await first(events, lambda event: isinstance(event, Fact))


class Connecting(PlayerTest):
    async def test_leaving_stops_what_plays_and_ends_the_streams(self):
        async with pml_player.connect(self.player.address) as guest:
            facts, speech = guest.facts(), guest.say(LONG)
        self.assertTrue((await speech).interrupted)
        self.assertEqual([fact async for fact in facts], [])
        self.assertRaises(ConnectionLost, guest.say, "Hello.")

    async def test_a_player_that_dies_fails_all_that_waits(self):
        facts, speech = self.player.facts(), self.player.say(LONG)
        os.kill(self.player.pid, signal.SIGKILL)
        for waiting in (speech, anext(facts)):
            with self.assertRaisesRegex(ConnectionLost, "has closed the connection"):
                await waiting


class Starting(unittest.IsolatedAsyncioTestCase):
    async def test_a_token_is_shown_and_the_process_ends(self):
        async with pml_player.start(headless=True, options=QUICK, token='s3"<cret') as player:
            await player.subscribe("words")
            with self.assertRaisesRegex(PlayerError, "token"):
                await self.enterAsyncContext(pml_player.connect(player.address, token="wrong"))
        self.assertRaises(ProcessLookupError, os.kill, player.pid, 0)

    async def test_the_player_does_not_outlive_a_program_that_is_killed(self):
        program = f"""import asyncio, pml_player
async def main():
    async with pml_player.start(headless=True, options={QUICK}) as player:
        print(player.address, flush=True)
        await asyncio.sleep(600)
asyncio.run(main())"""
        parent = await asyncio.create_subprocess_exec(sys.executable, "-c", program, stdout=asyncio.subprocess.PIPE)
        async with pml_player.connect((await parent.stdout.readline()).decode().strip()) as player:
            facts = player.facts()
            parent.kill()
            await parent.wait()
            with self.assertRaises(ConnectionLost):
                await first(facts, lambda _: False)

    async def test_a_player_that_does_not_start_says_why(self):
        stage = Path(self.enterContext(tempfile.TemporaryDirectory()), "stage.xml")
        stage.write_text("<definitions><charcter/></definitions>")
        for starting, reason in [
            (pml_player.start(stage, headless=True), "stage.xml:1:15: unknown element `<charcter>`"),
            (pml_player.start(headless=True, options=["--sise"]), "--sise"),
            (pml_player.start(executable=stage.with_name("missing")), "cannot find the program"),
        ]:
            with self.subTest(reason), self.assertRaisesRegex(PlayerError, reason):
                await self.enterAsyncContext(starting)

    async def test_a_port_without_a_player_is_named(self):
        silent = self.enterContext(socket.socket())
        silent.bind(("127.0.0.1", 0))
        with self.assertRaisesRegex(ConnectionLost, "cannot connect to 127.0.0.1.*refused"):
            await self.enterAsyncContext(pml_player.connect(f"127.0.0.1:{silent.getsockname()[1]}"))

        async def answer(reader, writer):
            await reader.read(1000)
            writer.write(b"HTTP/1.1 400 Bad Request\r\n")
            writer.close()

        other = await self.enterAsyncContext(await asyncio.start_server(answer, "127.0.0.1", 0))
        with self.assertRaisesRegex(ConnectionLost, "does not answer as a PML player"):
            await self.enterAsyncContext(pml_player.connect(str(other.sockets[0].getsockname()[1])))
