"""Runs a page of `web` in Chromium, and returns what it reports."""

import base64
import json
import mimetypes
import os
import queue
import signal
import subprocess
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from take import Json

WEB = Path(__file__).parent / "web"
TIMEOUT_S = 600
# ANGLE on OpenGL draws with Mesa, as the other contestants do, and not with Chromium's slower SwiftShader.
FLAGS = """--use-angle=gl --ignore-gpu-blocklist --disable-gpu-watchdog --kiosk --window-position=0,0 --no-first-run
    --disable-background-networking --disable-component-update --disable-sync --disable-quic""".split()  # noqa: SIM905


def files(modules: Path, model: Path, take: Path) -> dict[str, Path]:
    """All that is served, by its path in a URL."""
    head = modules / "@met4citizen/talkinghead"
    folders = {"": WEB, "/three": modules / "three", "/head": head, "/head-three": head / "node_modules/three"}
    served = {
        f"{prefix}/{file.relative_to(folder).as_posix()}": file
        for prefix, folder in folders.items()
        for file in folder.rglob("*.*")
    }
    return served | {"/model.glb": model, "/take.json": take}


def run_page(page: str, served: dict[str, Path], size: list[int], picture: Path) -> Json:
    results: queue.Queue[Json] = queue.Queue()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if self.path not in served:
                self.send_error(404)
                return
            self.send_response(200)
            self.send_header("Content-Type", mimetypes.guess_type(self.path)[0] or "application/octet-stream")
            self.end_headers()
            self.wfile.write(served[self.path].read_bytes())

        def do_POST(self) -> None:
            result = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(204)
            self.end_headers()
            results.put(result)

        def log_message(self, format: str, *args: object) -> None:
            pass

    with (
        ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server,
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile,
    ):
        threading.Thread(target=server.serve_forever, daemon=True).start()
        command = ["chromium", *FLAGS, f"--user-data-dir={profile}", f"--window-size={size[0]},{size[1]}"]
        if os.geteuid() == 0:
            command.append("--no-sandbox")
        command.append(f"http://127.0.0.1:{server.server_port}/{page}")
        chromium = subprocess.Popen(command, stderr=subprocess.DEVNULL, start_new_session=True)
        try:
            result = results.get(timeout=TIMEOUT_S)
        except queue.Empty:
            result = {"error": f"no result within {TIMEOUT_S} s"}
        finally:
            os.killpg(chromium.pid, signal.SIGKILL)
            chromium.wait()
            server.shutdown()
    if "error" in result:
        raise SystemExit(f"{page} failed: {result['error']}")
    picture.write_bytes(base64.b64decode(result.pop("picture").partition(",")[2]))
    return result
