"""Makes a transparent video for each row of a CSV file, and one table of onsets: make.py conditions.csv FOLDER"""

import csv
import subprocess
import sys
from html import escape
from pathlib import Path

PML = """<pml>
  <definitions>
    <character id="{character}"/>
    <lighting id="light" look="flat"/>
    <camera id="view" shot="closeUp" lookAt="{character}"/>
  </definitions>
  <actions id="{name}" start="true">
    <character refId="{character}">
      <animate shift="true" onset="0"><face refId="Neutral"/></animate>
      <animate id="face" begin="1000" dur="2000" onset="500" offset="500">
        <face refId="{emotion}" intensity="{intensity}"/>
      </animate>
    </character>
  </actions>
</pml>"""
PLAY = "pml-player play - --headless --still --strict --duration 3500 --size 720x720 --fps 30 --background transparent"

conditions, folder = Path(sys.argv[1]).read_text("utf-8-sig").splitlines(), Path(sys.argv[2])
folder.mkdir(parents=True, exist_ok=True)
delimiter = max(",;\t", key=conditions[0].count)  # Spreadsheets differ in this.
onsets: list[str] = []
for row in csv.DictReader(conditions, delimiter=delimiter):
    video, events = (folder / f"{row['name']}.{kind}" for kind in ("webm", "csv"))
    pml = PML.format_map({column: escape(value) for column, value in row.items()}).encode()
    command = [*PLAY.split(), "--record", str(video), "--events", str(events)]
    subprocess.run(command, input=pml, check=True, stdout=subprocess.DEVNULL)
    print(video, flush=True)
    header, *lines = events.read_text("utf-8-sig").splitlines()
    onsets += [line for line in lines if ',"face","face",' in line]
(folder / "onsets.csv").write_text("\n".join([header, *onsets, ""]), "utf-8-sig")
