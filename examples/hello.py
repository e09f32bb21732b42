"""Makes Ada speak. Start `pml-player serve`, then run: python3 hello.py [TEXT] [PORT]"""

import socket
import sys
from xml.etree.ElementTree import fromstring
from xml.sax.saxutils import escape

text = sys.argv[1] if len(sys.argv) > 1 else "Hello, my name is Ada."
port = int(sys.argv[2]) if len(sys.argv) > 2 else 4848
speak = f'<speak gestures="auto"><text>{escape(text)}</text></speak>'
document = f'<actions id="hello" start="true"><character refId="Ada">{speak}</character></actions>'

with socket.create_connection(("127.0.0.1", port)) as player:
    player.sendall(document.encode())
    for line in player.makefile(encoding="utf-8"):  # One message a line.
        for state in fromstring(line).iter("state"):
            print(state.get("type"), state.text or "", flush=True)
            if state.get("type") in ("finished", "failed", "stopped"):
                sys.exit(state.get("type") != "finished")
sys.exit("the player closed the connection")
