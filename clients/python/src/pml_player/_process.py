"""Starts a player, and ends it."""

import asyncio
import contextlib
import json
import logging
import os
from collections import deque
from collections.abc import AsyncIterator, Iterable
from subprocess import DEVNULL, PIPE

from ._errors import PlayerError
from ._player import Player, connect
from ._program import find_program

logger = logging.getLogger("pml_player.process")

_LISTENING = "listening on "
_LEVELS = {"error": logging.ERROR, "warning": logging.WARNING}
# A player that is ending completes its recordings.
_ENDING_SECONDS = 60


@contextlib.asynccontextmanager
async def start(
    *files: str | os.PathLike[str],
    headless: bool = False,
    listen: str = "127.0.0.1:0",
    token: str | None = None,
    options: Iterable[str | os.PathLike[str]] = (),
    executable: str | os.PathLike[str] | None = None,
) -> AsyncIterator[Player]:
    """Runs `pml-player serve` with these start-up files and further `options`, and connects. Leaving ends it.

    `executable` defaults to `PML_PLAYER`, then to the program that came with this package, and then to `pml-player` on
    the `PATH`. Its log goes to `logging`.
    """
    if isinstance(options, str):
        raise TypeError('options is a list of arguments, such as ["--quality", "low"]')
    program = find_program(executable)
    arguments = [
        "serve",
        "--end-with-stdin",
        "--log",
        "json",
        "--listen",
        listen,
        *(["--headless"] if headless else []),
    ]
    # Other users of the machine can read a command line, but not the environment.
    environment = os.environ | {"PML_TOKEN": token} if token else None
    process = await asyncio.create_subprocess_exec(
        program,
        *arguments,
        *options,
        "--",
        *files,
        stdin=PIPE,
        stdout=DEVNULL,
        stderr=PIPE,
        env=environment,
        limit=16 << 20,
    )
    assert process.stdin and process.stderr
    listening = asyncio.get_running_loop().create_future()
    logging_task = asyncio.create_task(_read_log(process.stderr, listening))
    try:
        async with connect(await listening, token=token) as player:
            player.pid = process.pid
            yield player
    finally:
        process.stdin.close()
        try:
            await asyncio.wait_for(process.wait(), _ENDING_SECONDS)
        except TimeoutError:
            process.kill()
            await process.wait()
        await logging_task


async def _read_log(log: asyncio.StreamReader, listening: asyncio.Future[str]) -> None:
    """Gives `listening` the player's address, or the reason why it has not started."""
    early: deque[tuple[int, str]] = deque(maxlen=200)
    async for line in log:
        level, message = _entry(line.decode(errors="replace").rstrip())
        if listening.done():
            logger.log(level, "%s", message)
        elif message.startswith(_LISTENING):
            address = message.removeprefix(_LISTENING)
            listening.set_result(address.replace("0.0.0.0:", "127.0.0.1:").replace("[::]:", "[::1]:"))
            for level, message in early:
                logger.log(level, "%s", message)
        else:
            early.append((level, message))
    if not listening.done():
        reason = "\n".join(message for _, message in early).strip() or "it gave no reason"
        listening.set_exception(PlayerError(f"the player has not started: {reason}"))


def _entry(line: str) -> tuple[int, str]:
    try:
        entry = json.loads(line)
        place = f"{entry['file']}:{entry['line']}:{entry['column']}: " if "file" in entry else ""
        advice = f" ({entry['help']})" if "help" in entry else ""
        return _LEVELS.get(entry["level"], logging.INFO), place + entry["message"] + advice
    except (ValueError, KeyError, TypeError):
        # Bad usage is answered in text, and graphics drivers write what they like.
        return logging.INFO, line
