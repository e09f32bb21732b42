"""The web page in Chromium. The memory is the player's, without the browser's."""

import shutil
import time

from chromium import chromium

from .case import PEAK, TIME, Case, Figures, Trial, Unavailable, expect
from .serving import SHAPES, WATCHED_S
from .wire import listening

# Notes when each picture is drawn, in ms from the start of navigation.
PROBE = """{
  window.drawn = [];
  const { drawImage } = CanvasRenderingContext2D.prototype;
  CanvasRenderingContext2D.prototype.drawImage = function (...all) {
    drawn.push(performance.now());
    return drawImage.apply(this, all);
  };
}"""
SHADES = """new Set(document.querySelector("canvas").getContext("2d").getImageData(0, 0, %d, %d).data).size"""


def first_picture(trial: Trial) -> Figures:
    trial.needs("serve", "the web page")
    if not shutil.which("chromedriver"):
        raise Unavailable("needs Chromium and ChromeDriver")
    width, height = SHAPES[trial.size]
    with chromium() as browser, listening(trial) as (port, memory):
        browser.devtools("Page.addScriptToEvaluateOnNewDocument", source=PROBE)
        browser.open(f"http://127.0.0.1:{port}/?size={width}x{height}")
        browser.awaits("drawn.length > 0")
        time.sleep(WATCHED_S)
        drawn, now_ms = browser.evaluate("[drawn, performance.now()]")
        expect(browser.evaluate(SHADES % (width, height)) > 20, "the canvas is blank")
    return {TIME: drawn[0], PEAK: memory.peak_mb, "pictures a second": 1000 * (len(drawn) - 1) / (now_ms - drawn[0])}


CASES = [Case("page", "to the first picture", first_picture, (*SHAPES,), "pixels")]
