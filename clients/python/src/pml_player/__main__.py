"""`python -m pml_player` runs the player, also where its folder is not on the `PATH`."""

import os
import signal
import subprocess
import sys

from ._errors import PlayerError
from ._program import find_program


def main() -> None:
    try:
        command = [find_program(), *sys.argv[1:]]
    except PlayerError as error:
        sys.exit(f"error: {error}")
    if sys.platform == "win32":
        # Windows cannot replace a process. Ctrl-C reaches the player too, which then completes its recordings.
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)


if __name__ == "__main__":
    main()
