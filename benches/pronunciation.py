"""Compares how the player pronounces chat.txt with how misaki and espeak-ng do.

    pip install misaki spacy num2words phonemizer-fork espeakng-loader torch transformers
    python -m spacy download en_core_web_sm
    python benches/pronunciation.py target/release/pml-player

A written word agrees if its phonemes are those of either reference. Stress is not compared, the weak vowels count as
one, and so do the vowels of "cot" and "caught". chat-judged.tsv overrules that for the readings that it lists.
Each word that is not counted as right is printed. With --doubtful, so is each on which the references differ.
"""

import argparse
import importlib
import re
import subprocess
from collections import Counter
from itertools import pairwise
from pathlib import Path
from xml.sax.saxutils import escape

# Loaded by name, so that checking this file's types needs none of them.
misaki_en, misaki_espeak = map(importlib.import_module, ["misaki.en", "misaki.espeak"])

HERE = Path(__file__).parent
ARPABET = (
    "aa=ɑ ao=ɑ ae=æ ah=ə ax=ə ih=ə aw=W ay=I eh=ɛ er=əɹ ey=A iy=i ow=O oy=Y uh=ʊ uw=u ch=ʧ dh=ð g=ɡ hh=h jh=ʤ ng=ŋ r=ɹ"
    " sh=ʃ th=θ y=j zh=ʒ sil="
)
IPA = "aɪ=I aʊ=W eɪ=A oʊ=O ɔɪ=Y tʃ=ʧ dʒ=ʤ ɜːɹ=əɹ ɜː=əɹ ɚɹ=əɹ ɚ=əɹ n̩=ən ʔn=tən ɜ=ə ʌ=ə ɪ=ə ᵻ=ə ᵊ=ə ɐ=ə ɔ=ɑ o=ɑ ɾ=t T=t ʔ=t r=ɹ"
SOUNDS = set("ɑæəWIɛAiOYʊubʧdðfɡhʤklmnŋpɹsʃtθvwjzʒ")


def table(text: str) -> dict[str, str]:
    return dict(entry.split("=") for entry in text.split())


def plain(ipa: str) -> str:
    for old, new in table(IPA).items():
        ipa = ipa.replace(old, new)
    return "".join(sound for sound in ipa if sound in SOUNDS).replace("ɹɹ", "ɹ")


def spoken(player: str, sentences: list[str]) -> list[str]:
    group = '<actions><character refId="Ben"><speak><text>{}</text></speak></character></actions>'
    documents = "".join(group.format(escape(sentence)) for sentence in sentences)
    output = subprocess.check_output([player, "encode", "-", "--voice", "builtin"], input=documents, text=True)
    names = [re.findall(r'<phoneme refId="(\w+)"', audio) for audio in output.split("<audio")[1:]]
    return ["".join(table(ARPABET).get(name, name) for name in speech) for speech in names]


def places(text: str, other: str) -> list[int]:
    """For each place in `text`, its counterpart in `other`, by the least edits."""
    costs = [[row + column for column in range(len(other) + 1)] for row in range(len(text) + 1)]
    for row, a in enumerate(text):
        for column, b in enumerate(other):
            ways = costs[row][column] + (a != b), costs[row][column + 1] + 1, costs[row + 1][column] + 1
            costs[row + 1][column + 1] = min(ways)
    found, row, column = [0] * len(text) + [len(other)], len(text), len(other)
    while row:
        if column and costs[row][column] == costs[row][column - 1] + 1:
            column -= 1
            continue
        if column and costs[row][column] == costs[row - 1][column - 1] + (text[row - 1] != other[column - 1]):
            column -= 1
        row -= 1
        found[row] = column if row else 0
    return found


def cut_like(words: list[str], whole: str) -> list[str]:
    """`whole` in as many parts as `words`, each the counterpart of one."""
    ends = [len("".join(words[:count])) for count in range(len(words) + 1)]
    found = places("".join(words), whole)
    return [whole[found[begin] : found[end]] for begin, end in pairwise(ends)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("player")
    parser.add_argument("--sentences", type=Path, default=HERE / "chat.txt")
    parser.add_argument("--doubtful", action="store_true")
    options = parser.parse_args()
    sentences = options.sentences.read_text().splitlines()
    rows = (line.split("\t") for line in (HERE / "chat-judged.tsv").read_text().splitlines()[1:])
    judged = {(int(number), word, sounds): verdict for number, word, sounds, verdict in rows}
    misaki = misaki_en.G2P(fallback=misaki_espeak.EspeakFallback(british=False))
    counts: Counter[str] = Counter()
    for number, (sentence, own) in enumerate(zip(sentences, spoken(options.player, sentences), strict=True), 1):
        words, first = [""], [""]
        for token in misaki(sentence)[1]:
            words[-1] += token.text
            first[-1] += plain(token.phonemes or "")
            if token.whitespace:
                words, first = [*words, ""], [*first, ""]
        ours = cut_like(first, own)
        ipa = subprocess.check_output(["espeak-ng", "-q", "--ipa", "-v", "en-us"], input=sentence, text=True)
        for word, said, a, b in zip(words, ours, first, cut_like(ours, plain(ipa)), strict=True):
            if not said + a:
                continue
            agrees = "agrees" if said in (a, b) else "differs"
            verdict = judged.get((number, word, said), agrees)
            counts[f"{agrees}, judged {verdict}" if verdict != agrees else agrees] += 1
            if verdict not in ("agrees", "right") or (options.doubtful and a != b):
                print(number, word, said, verdict, f"misaki {a}", f"espeak {b}", sep="\t")
    right = counts["agrees"] + counts["differs, judged right"]
    print(f"{right} of {counts.total()} words, {right / counts.total():.2%}: {dict(counts)}")


if __name__ == "__main__":
    main()
