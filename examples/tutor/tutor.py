"""A tutor who keeps still during the hard step, and fidgets as advice draws near.

It needs the package in clients/python. Start `pml-player serve stage.xml`, then run: python3 tutor.py [PORT]

The engine only speaks and states facts. All that the tutor does in between is her own. Take your time over a question
to see it.
"""

import asyncio
import sys

import pml_player
from pml_player import pml

ALLOWANCE_MS = 30_000
# Each step's question, and its advice.
STEPS = {
    "leaves": ("Let us design a plant for the desert. First, its leaves.", "Which leaf loses the least water?"),
    "roots": ("Now the roots. This is the hard one, so take your time.", "Think about where the water is."),
    "stem": ("And last, the stem.", "Where could the plant keep what it has drunk?"),
}


async def teach(address: str) -> None:
    async with pml_player.connect(address) as player:

        def say(text: str, *controls: pml.Element) -> pml_player.Run:
            return player.perform(pml.character("Tutor", pml.speak(text)), pml.stage(*controls))

        facts = player.facts()
        player.subscribe("minds")
        player.set_fact("task.critical", "roots")
        player.set_fact("task.idleAllowance", ALLOWANCE_MS)
        for step, (question, advice) in STEPS.items():
            menu = f"{step}Menu"
            player.set_fact("task.focus", step)
            await player.perform(pml.stage(pml.set_value(menu, "")))
            say(question, pml.show(menu))
            async for fact in facts:
                print(fact.name, "=", fact.value, flush=True)
                if fact.name == "task.idleExpired":
                    say(advice)
                elif fact.name == menu:
                    player.set_fact("user", "acted")
                    if fact.value == "right":
                        break
                    say("That plant would go thirsty. Try again.")
            say("Yes, that will do well.", pml.hide(menu))
        player.set_fact("task.idleAllowance", 0)
        await say("Your plant is ready for the desert.")


if __name__ == "__main__":
    try:
        asyncio.run(teach(sys.argv[1] if len(sys.argv) > 1 else "4848"))
    except KeyboardInterrupt:
        pass
    except pml_player.PlayerError as error:
        sys.exit(f"{error}\nThe player must be serving stage.xml.")
