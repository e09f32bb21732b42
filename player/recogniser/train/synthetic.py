"""Speech from the player's own voices, in many languages, with the times of its phonemes."""

import random
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree
from xml.sax.saxutils import escape

import wordfreq

# By the first letter of a Kokoro voice. Italian is left out, so that a language remains to test on.
KOKORO_LANGUAGES = {"a": "en", "b": "en", "e": "es", "f": "fr", "h": "hi", "j": "ja", "p": "pt", "z": "zh"}
ESPEAK_LANGUAGES = ("de", "ru", "nl", "pl", "tr", "sv", "fi", "el", "cs", "hu", "id", "en")


@dataclass(frozen=True)
class Take:
    voice: str
    language: str
    sentences: int
    character: str = "Ada"

    @property
    def name(self) -> str:
        return f"{self.voice}-{self.language}-{self.character}".replace(":", "-")


def takes(voices: Path) -> list[Take]:
    kokoro = sorted(path.stem for path in (voices / "kokoro/voices").glob("*.bin"))
    return [
        *(Take(name, "en", 30) for name in ("ada", "ben")),
        *(Take("builtin", "en", 15, character) for character in ("Ada", "Ben")),
        *(Take("espeak", language, 6, character) for language in ESPEAK_LANGUAGES for character in ("Ada", "Ben")),
        *(Take(name, KOKORO_LANGUAGES[name[0]], 9) for name in kokoro if name[0] in KOKORO_LANGUAGES),
    ]


def text(language: str, sentences: int, rng: random.Random) -> str:
    """Common words in a random order: the sounds of a language, without its sense."""
    letters = "[\u3041-\u30fa\u30fc]+" if language == "ja" else r"[^\d\s.,'’°_-]+"
    words = [word for word in wordfreq.top_n_list(language, 12_000) if re.fullmatch(letters, word)]
    weights = [(rank + 8) ** -0.8 for rank in range(len(words))]
    space, ends = ("", "。。？！") if language in ("ja", "zh") else (" ", "..?!")
    clauses = (space.join(rng.choices(words, weights, k=rng.randint(4, 15))) for _ in range(sentences))
    return " ".join(clause.capitalize() + rng.choice(ends) for clause in clauses)


def speak(player: Path, voices: Path, take: Take, folder: Path) -> None:
    """Writes the take's FLAC and TSV files in the form of the corpus."""
    words = escape(text(take.language, take.sentences, random.Random(take.name)))
    speech = f'<speak voice="{take.voice}" lang="{take.language}"><text>{words}</text></speak>'
    with tempfile.TemporaryDirectory() as name:
        document, sound = Path(name) / "speech.xml", Path(name) / "speech.wav"
        document.write_text(f'<actions id="a" start="true"><character refId="{take.character}">{speech}</character></actions>', "utf-8")
        common = [str(document), "--voices", str(voices)]
        encoded = ElementTree.fromstring(subprocess.check_output([str(player), "encode", *common]))
        subprocess.run([str(player), "play", *common, "--headless", "--still", "--fps", "1", "--record", str(sound)], check=True, stdout=subprocess.DEVNULL)
        subprocess.run(["ffmpeg", "-v", "error", "-y", "-i", str(sound), "-ac", "1", "-ar", "16000", str(folder / f"{take.name}.flac")], check=True)
    rows, begin = ["begin_ms\tend_ms\tphone\tword"], 0
    for phoneme in encoded.iter("phoneme"):
        end = begin + int(phoneme.attrib["dur"])
        rows.append(f"{begin}\t{end}\t{phoneme.attrib['refId'].upper()}\t")
        begin = end
    (folder / f"{take.name}.tsv").write_text("\n".join(rows) + "\n", "utf-8")


def make(player: Path, voices: Path, folder: Path) -> None:
    """Speaks the takes that the folder lacks."""
    folder.mkdir(parents=True, exist_ok=True)
    for take in takes(voices):
        if not (folder / f"{take.name}.tsv").exists():
            speak(player, voices, take, folder)
