"""A museum guide who answers with any OpenAI-compatible server. Run: python3 guide.py [OPTIONS OF THE PLAYER]"""

import asyncio
import contextlib
import os
import sys
from collections.abc import AsyncIterator
from pathlib import Path

import openai
import pml_player
from openai.types.chat import ChatCompletionMessageParam as Message

HERE = Path(__file__).parent
EXHIBITS = ("amphora", "astrolabe", "ammonite")
URL = os.getenv("OPENAI_BASE_URL", "http://127.0.0.1:8080/v1")
MODEL = os.getenv("OPENAI_MODEL", "default")
PROMPT: Message = {"role": "system", "content": (HERE / "prompt.txt").read_text("utf-8")}
llm = openai.AsyncOpenAI(base_url=URL, api_key=os.getenv("OPENAI_API_KEY", "none"))


async def answer(question: str, history: list[Message], written: list[str]) -> AsyncIterator[str]:
    """She thinks until the first words come. Cues among them, such as [happy] and [show amphora], are performed."""
    try:
        async with await llm.chat.completions.create(model=MODEL, messages=[PROMPT, *history], stream=True) as chunks:
            # A small model forgets its cues, so an exhibit that the visitor names is shown in any case.
            yield "".join(f"[show {name}] [point Screen] " for name in EXHIBITS if name in question.lower())
            async for chunk in chunks:
                written.append("".join(choice.delta.content or "" for choice in chunk.choices))
                yield written[-1]
    except openai.OpenAIError as error:
        print(f"{URL}: {error}", file=sys.stderr)
        yield "[sad] I am sorry, I [shrug] cannot answer just now."


async def main() -> None:
    async with pml_player.start(HERE / "stage.xml", options=sys.argv[1:]) as player:
        print(f"Ask in the window, or at http://{player.address}/", flush=True)
        history: list[Message] = []
        written: list[str] = []  # The model's last answer, with its cues.
        speech = player.say("[happy] [wave] Welcome to the museum! Which of these would you like to hear about?")
        async for question in (fact.value async for fact in player.facts() if fact.name == "question"):
            # The model is told only what was heard of an answer that was cut short. A whole one keeps its cues.
            try:
                outcome = await speech.interrupt()
                said = "".join(written) if any(written) and not outcome.interrupted else outcome.heard
            except pml_player.PlayerError:  # It has been logged.
                said = ""
            print(f"Guide: {said}\nVisitor: {question}", flush=True)
            if history:
                history.append({"role": "assistant", "content": said or "..."})
            history = [*history[-12:], {"role": "user", "content": question}]
            written = []
            speech = player.say(answer(question, history, written))


with contextlib.suppress(KeyboardInterrupt, pml_player.ConnectionLost):  # Closing the window ends the visit.
    asyncio.run(main())
