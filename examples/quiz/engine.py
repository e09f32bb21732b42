"""A dialogue engine for a football quiz, after Klesen and Gebhard (2007). It needs the package in clients/python.

Start `pml-player serve stage.xml`, then run: python3 engine.py [PORT]

The engine decides who says what, and what it means to them. How they feel about it, and how that shows, is up to the
player. It prints the dialogue, and each fact that it hears.
"""

import asyncio
import sys
from itertools import count

import pml_player
from pml_player import Player, Run, pml
from pml_player.pml import Element, character, element, gesture, set_camera, stage

HINTS = {"Ben": "Look at that run-up. It is going in.", "Mei": "The keeper has guessed the corner. I think."}


def line(who: str, text: str, *actions: Element, feels: str = "", about: str = "") -> Element:
    """What someone says and does. `feels` lists how they appraise the matter `about` while saying it."""
    print(f"{who}: {text}", flush=True)
    appraisals = (element("appraisal", tag=tag, elicitor=about) for tag in feels.split())
    return character(who, pml.speak(text, *appraisals, begin=300), *actions)


def shot(player: Player, camera: str, *groups: Element) -> Run:
    return player.perform(stage(set_camera(camera)), *groups)


async def ask(player: Player, menu: str, hints: dict[str, str]) -> str:
    """Shows a menu until the user has chosen. Meanwhile a click on a character gets their hint."""
    facts = player.facts()
    await player.perform(stage(pml.set_value(menu, ""), pml.show(menu)))
    while True:
        fact = await anext(facts)
        print(f"fact {fact.name} = {fact.value}", flush=True)
        if fact.name == menu:
            await player.interrupt()
            player.perform(stage(pml.hide(menu, begin=700)))
            return fact.value
        if fact.name == "selection" and fact.value in hints:
            player.perform(line(fact.value, hints[fact.value]))


async def pose_the_question(player: Player) -> None:
    welcome = "Welcome to Stop the Ball! Here is a penalty. Watch closely."
    await player.perform(
        stage(pml.show("kick"), set_camera("onHost", dur=2000)),
        line("Ada", welcome, gesture("point", target="Screen", begin=2200)),
        character("Ben", element("sit", target="BensChair"), pml.posture("handsClasped", dur=2000, hold=True)),
        character("Mei", element("sit", target="MeisChair")),
    )
    await player.perform(
        stage(set_camera("onScreen", dur=700), element("startVideo", ref_id="kick")),
        character("Ada", element("turn", begin=900, target=(0, 0, 3.4))),
    )
    await shot(player, "onQuestion", line("Ada", "Stop! What happens next? Ben, you first."))
    await shot(player, "onBen", line("Ben", "A goal. I am never wrong.", feels="GoodActSelf", about="his guess"))
    await shot(player, "onMei", line("Mei", "I say the keeper saves it."))
    doubt = "Oh dear. Was that a silly answer?"
    await player.perform(line("Mei", doubt, element("pause", dur=3200), feels="BadActSelf", about="her guess"))
    await shot(player, "onAll", line("Ada", "Now, what is your guess? Click an expert for a hint."))


async def react_to(guess: str, player: Player) -> None:
    if guess == "goal":
        await player.perform(line("Ada", "So you side with Ben."))
        protest = "With Ben? He has never kicked a ball in his life!"
        await shot(player, "onMei", line("Mei", protest, feels="BadEvent BadActOther", about="the guess"))
        await shot(player, "onDesk", line("Ben", "Some of us don't need to.", feels="GoodActSelf", about="the guess"))
    elif guess == "save":
        await player.perform(line("Ada", "So you side with Mei."))
        await shot(player, "onMei", line("Mei", "Thank you! That is kind.", feels="GoodEvent", about="the guess"))
    else:
        await player.perform(
            line("Ada", "So you trust neither of them."), character("Ben", gesture("shrug", begin=900))
        )


async def reveal(guess: str, player: Player) -> None:
    await shot(player, "onScreen", line("Ada", "Let's find out."))
    await player.perform(
        stage(element("startVideo", ref_id="goal")),
        character("Ben", element("release", type="posture"), element("stand", begin=1000)),
    )
    triumph = line("Ben", "Yes! What did I tell you?", gesture("cheer"), feels="GoodEvent", about="the goal")
    await shot(player, "onWinner", triumph)
    pause = element("pause", dur=3000)
    sulk = line("Mei", "Oh, sit down, you show-off!", pause, feels="BadEvent BadActOther", about="the goal")
    await shot(player, "onMei", sulk)
    verdict = "You were right. Well done!" if guess == "goal" else "Bad luck. It was a goal."
    await shot(player, "onAll", line("Ada", verdict))


async def host(address: str) -> None:
    async with pml_player.connect(address) as player:
        score = 0
        for rounds in count(1):
            await player.reset()
            await player.perform(stage(pml.set_value("score", f"{score} of {rounds - 1}")))
            await pose_the_question(player)
            guess = await ask(player, "guess", HINTS)
            await react_to(guess, player)
            await reveal(guess, player)
            score += guess == "goal"
            await player.perform(stage(pml.set_value("score", f"{score} of {rounds}")))
            if await ask(player, "again", {}) == "no":
                break
        await player.perform(line("Ada", "Thank you for playing. Good night!", gesture("wave", begin=1200)))


if __name__ == "__main__":
    try:
        asyncio.run(host(sys.argv[1] if len(sys.argv) > 1 else "4848"))
    except pml_player.PlayerError as error:
        sys.exit(f"{error}\nThe player must be serving stage.xml.")
    except KeyboardInterrupt:
        pass
