"""Drives the player's web pages in Chromium: python3 tests/pages.py PLAYER"""

import csv
import socket
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import quote
from xml.sax.saxutils import quoteattr

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "benches"))
from chromium import PATIENCE_S, Browser, chromium, server, until

TOKEN = "open <&> sesame+"
ENTER, ESCAPE, ALT, RIGHT = "\ue007", "\ue00c", "\ue00a", "\ue014"
SERVE = [sys.argv[1], "serve", "--headless", "--voice", "builtin", "--size", "160x90", "--quality", "low"]
STAGE = """<definitions id="stage">
  <character id="Ada"/>
  <menu id="menu" title="&lt;i&gt;Which?"><item value="a">&lt;img src=x&gt;</item><item value="b">B</item></menu>
  <slider id="slider" min="0" max="10" step="2" place="left"/>
  <textInput id="field" place="topRight"/>
  <label id="label" value="Nil"/>
</definitions>"""
# Notes the loudest sample that the page has handed to the loudspeaker.
LISTEN = """{
  window.loudest = 0;
  const start = AudioBufferSourceNode.prototype.start;
  AudioBufferSourceNode.prototype.start = function (when) {
    loudest = Math.max(loudest, ...this.buffer.getChannelData(0));
    start.call(this, when);
  };
}"""


class Engine:
    """Another client of the player."""

    def __init__(self, port: int) -> None:
        self.stream = socket.create_connection(("127.0.0.1", port), PATIENCE_S).makefile("rw", encoding="utf-8")

    def send(self, pml: str) -> None:
        self.stream.write(pml)
        self.stream.flush()

    def hears(self, words: str) -> None:
        assert any(words in line for line in self.stream), words


@contextmanager
def player(*options: str, port: int = 0) -> Iterator[int]:
    with server([*SERVE, "--listen", f"127.0.0.1:{port}", *options]) as (opened, _):
        yield opened


def pixel(x: float, y: float) -> str:
    """An expression for the canvas's red, green, blue and alpha at these shares of its sides."""
    return f"viewer.canvas.getContext('2d').getImageData({x} * viewer.canvas.width, {y} * viewer.canvas.height, 1, 1).data"


def shows_and_plays_the_stage(browser: Browser, engine: Engine) -> None:
    engine.send(STAGE)
    browser.awaits(f"{pixel(0.02, 0.5)}[2] > 240 && {pixel(0.5, 0.6)}[2] < 200")
    browser.click("#unmute")
    browser.awaits("byId('unmute').hidden && byId('sound').ariaPressed === 'true'")
    browser.type("#text", "Fish & chips, " + "and more " * 7 + ENTER)
    browser.shows(".subtitles", "Fish & chips")
    browser.awaits("loudest > 0.05")
    browser.type("#text", " ")
    browser.click("#sound")
    browser.awaits("!viewer.playout.isAudible && byId('unmute').hidden")


def controls_can_be_used(browser: Browser, engine: Engine) -> None:
    browser.shows("[data-control=menu]", "<i>Which?<img src=x>B")
    browser.click("[data-control=menu] button")
    engine.hears('<fact refId="menu" value="a"/>')
    browser.shows("[aria-pressed=true]", "<img src=x>")
    browser.press("[data-control=slider] input", RIGHT)
    engine.hears('<fact refId="slider" value="2"/>')

    browser.type("[data-control=field] input", "<b>Half")
    engine.send('<actions start="true"><object refId="label"><setValue refId="label" value="One"/></object></actions>')
    browser.shows("[data-control=label]", "One")
    assert browser.evaluate("document.activeElement.value") == "<b>Half"
    browser.press("[data-control=field] input", " done" + ENTER)
    engine.hears('<fact refId="field" value="&lt;b&gt;Half done"/>')
    browser.click("canvas")
    engine.hears('<fact refId="selection" value="Ada"/>')


def fits_a_phone(browser: Browser, engine: Engine) -> None:
    browser.resize(360, 740, is_phone=True)
    browser.awaits("viewer.canvas.height > viewer.canvas.width")
    box = "document.querySelector('{}').getBoundingClientRect()".format
    assert browser.evaluate(f"{box('canvas')}.bottom <= {box('[data-control=label]')}.top")
    assert browser.evaluate(f"document.documentElement.scrollWidth <= 360 && {box('#sound')}.bottom <= 740")
    browser.click("[data-control=menu] button:last-child")
    engine.hears('<fact refId="menu" value="b"/>')
    browser.resize(1000, 700)


def takes_a_theme(browser: Browser, engine: Engine) -> None:
    engine.send('<definitions><theme id="theme" background="#ffffff" colour="#102030"/></definitions>')
    style = "getComputedStyle(document.querySelector('[data-control=menu]'))"
    browser.awaits(f"{style}.backgroundColor === 'rgb(255, 255, 255)' && {style}.color === 'rgb(16, 32, 48)'")


def the_page(browser: Browser) -> None:
    with player("--background", "blue") as port:
        browser.open(f"http://127.0.0.1:{port}/?fps=5")
        engine = Engine(port)
        for part in (shows_and_plays_the_stage, controls_can_be_used, fits_a_phone, takes_a_theme):
            part(browser, engine)
    browser.shows("#status", "Reconnecting")
    with player("--background", "red", port=port):
        browser.awaits(f"{pixel(0.5, 0.5)}[0] > 240 && {pixel(0.5, 0.5)}[2] < 20 && !byId('controls').disabled")
        assert browser.evaluate("document.querySelector('.card')") is None
        browser.open(f"http://rebound.example:{port}/")
        browser.shows("body", "This Host is not local")


def the_bare_page(browser: Browser, folder: Path) -> None:
    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *_: object) -> None:
            pass

    site = ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=folder))
    threading.Thread(target=site.serve_forever, daemon=True).start()
    with player("--background", "transparent", "--allow-origin", f"http://lab.example:{site.server_port}") as port:
        Engine(port).send(STAGE)
        frame = f'<iframe src="http://127.0.0.1:{port}/bare?fps=5" width="120" height="150"></iframe>'
        (folder / "index.html").write_text(frame)
        for host in ("lab.example", "other.example"):
            browser.open(f"http://{host}:{site.server_port}/")
            browser.call("/frame", {"id": 0})
            if host == "other.example":
                assert browser.evaluate("document.querySelector('#stage')") is None
                continue
            browser.awaits(f"viewer.canvas.width === 120 && {pixel(0.5, 0.6)}[3] === 255 && {pixel(0, 0)}[3] === 0")
            assert browser.evaluate("getComputedStyle(document.body).backgroundColor") == "rgba(0, 0, 0, 0)"
            assert browser.evaluate("document.querySelector('footer').offsetHeight") == 0
    site.shutdown()


def play_the_wizard(browser: Browser) -> None:
    browser.type("#participant", "=P1\t")
    browser.type("#text", "Fish & <b>chips</b>." + ENTER)
    browser.shows("#log li", "Ada: “Fish & <b>chips</b>.”finished")
    browser.awaits(f"{pixel(0.02, 0.5)}[2] > 240 && {pixel(0.5, 0.6)}[2] < 200")

    browser.type("#text", "On and on. " * 9)
    browser.evaluate("byId('text').value = byId('text').value.repeat(20)")
    browser.press("#text", ENTER)
    browser.shows("#log li", "”started")
    browser.press("#text", ESCAPE)
    browser.shows("#log li.stopped", "On and on.")
    browser.press("#text", ALT + "4")
    browser.shows("#log li", "One moment, please.”finished")

    buttons = browser.evaluate("[...document.querySelectorAll('fieldset > div.row button')].map((it) => it.click()).length")
    browser.awaits(f"document.querySelectorAll('#log .finished').length === {buttons + 2}")
    browser.type("#character", "Nobody")
    browser.type("#text", "Hello." + ENTER)
    browser.shows("#log li.failed small", "Nobody")
    for marker in ('@SUM(1), "née";=2+2', "-3"):
        browser.type("#marker", marker + ENTER)


def the_console_starts_with_who_is_on_stage(browser: Browser) -> None:
    with player() as port:
        engine = Engine(port)
        engine.send('<definitions><character id="Ben"/></definitions>')
        browser.open(f"http://127.0.0.1:{port}/wizard")
        browser.awaits("byId('character').value === 'Ben'")
        browser.type("#character", "Mei")
        engine.send('<definitions><character id="Ada"/></definitions>')
        browser.awaits("onStage.length === 2")
        assert browser.evaluate("byId('character').value") == "Mei"


def the_console(browser: Browser, folder: Path) -> None:
    with player("--background", "blue", "--token", TOKEN) as port:
        browser.open(f"http://kiosk.example:{port}/wizard?token={quote('open')}")
        browser.awaits("!document.getElementById('wrong').hidden")
        browser.type("#token", TOKEN + ENTER)
        browser.shows("#status", "Connected")
        play_the_wizard(browser)
        listed = browser.evaluate("byId('log').innerText")
        browser.call("/refresh", {})
        browser.shows("#status", "Connected")
        assert browser.evaluate("[byId('log').innerText, byId('participant').value]") == [listed, "=P1"]
        browser.type("#character", "Ada")
        engine = Engine(port)
        engine.send(f'<message><command type="hello" token={quoteattr(TOKEN)}/></message>')
        engine.send('<actions start="true"><character refId="Ada"><pause dur="3600s"/></character></actions>')
        engine.hears('type="started"')
        browser.awaits("onStage.length > 0")
        browser.click("#stop")
        engine.hears('type="stopped"')
    browser.shows("#status", "Reconnecting")
    with player("--token", "another", port=port):
        browser.shows("#status", "refused the token")

    browser.devtools("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(folder))
    browser.click("#save")
    until(lambda: list(folder.glob("*.csv")), lambda: "nothing was saved")
    with next(folder.glob("*.csv")).open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert {row["participant"] for row in rows} == {"'=P1"} and "sesame" not in str(rows)
    assert [row["text"] for row in rows if row["event"] == "marker"] == ["'@SUM(1), \"née\";'=2+2", "-3"]
    said = [row for row in rows if row["document"] == rows[1]["document"]]
    assert [row["event"] for row in said] == ["say", "fetched", "started", "finished"]
    assert said[0]["text"] == "Fish & <b>chips</b>." and int(said[2]["stage_ms"]) < int(said[3]["stage_ms"])
    assert any('shift="true"><posture' in row["pml"] for row in rows)

    browser.click("#clear")
    browser.call("/alert/accept", {})
    browser.awaits("log.rows().length === 0 && byId('log').children.length === 0")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, chromium("--autoplay-policy=document-user-activation-required") as browser:
        browser.devtools("Page.addScriptToEvaluateOnNewDocument", source=LISTEN)
        browser.resize(1000, 700)
        the_page(browser)
        the_bare_page(browser, Path(folder))
        the_console_starts_with_who_is_on_stage(browser)
        the_console(browser, Path(folder))
        thrown = [it for it in browser.call("/se/log", {"type": "browser"}) if it["source"] == "javascript"]
        assert not thrown, thrown
    print("The page, the bare page and the Wizard-of-Oz console work.")


if __name__ == "__main__":
    main()
