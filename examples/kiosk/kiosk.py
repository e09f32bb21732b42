"""Runs the kiosk and answers its visitors: python3 kiosk.py [OPTIONS OF THE PLAYER]"""

import asyncio
import contextlib
import logging
import sys
from pathlib import Path

import pml_player
from pml_player import pml

IDLE_MS = 60_000
ANSWERS = {
    "tickets": "[smile] A ticket costs €12, and children [welcome] come in for free.",
    "tours": "A guided tour starts on every full hour, [nod] right here in the hall.",
    "cafe": "[happy] The café is on the first floor. Do try the apple cake!",
}
KEYWORDS = {"ticket": "tickets", "price": "tickets", "tour": "tours", "caf": "cafe", "coffee": "cafe"}


def answer(question: str) -> str:
    """Put your own search or language model here."""
    topics = (topic for word, topic in KEYWORDS.items() if word in question.lower())
    return ANSWERS.get(next(topics, ""), "[shrug] I am sorry, I do not know. Please ask at the desk.")


async def main() -> None:
    async with pml_player.start(Path(__file__).parent / "stage.xml", options=sys.argv[1:]) as player:
        print(f"The kiosk is also at http://{player.address}/", flush=True)
        facts = player.facts()
        player.set_fact("task.idleAllowance", IDLE_MS)
        async for fact in facts:
            if fact.name == "topic":
                player.say(ANSWERS[fact.value], character="Mei", mode="replace")
            elif fact.name == "question":
                player.say(answer(fact.value), character="Mei", mode="replace")
            elif fact.name == "selection":
                player.say("[happy] [wave] Hello! How can I help you?", character="Mei", mode="replace")
            elif fact.name == "task.idleExpired":  # The visitor has left, so clear the screen for the next one.
                player.perform(pml.stage(pml.set_value("topic", ""), pml.set_value("question", "")))


logging.basicConfig(level=logging.INFO)
with contextlib.suppress(KeyboardInterrupt, pml_player.ConnectionLost):  # It ends when the player does.
    asyncio.run(main())
