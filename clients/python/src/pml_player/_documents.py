"""Finds the documents in a text of XML, so that each can be told by its id in the replies."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from xml.parsers import expat

from ._errors import PlayerError
from .pml import escape

# The text is sent as UTF-8, whatever its file was in.
_DECLARATION = re.compile(r"(?:^|(?<=>))[\ufeff\s]*<\?xml\s[^>]*\?>")
_START_TAG = re.compile(rb"""<[^\s/>]+(?P<attributes>(?:[^>"']|"[^"]*"|'[^']*')*?)(?P<empty>/?)>""")
_OUTER_TAG = "<pml>"


@dataclass
class Document:
    id: str
    xml: str
    plays: bool = False
    """Whether it starts at once, and so will have a final state."""
    pings: int = 0


def split(text: str, new_id: Callable[[], str]) -> list[Document]:
    """Each document keeps its own spelling, and gains an id if it has none.

    Malformed XML is refused here, since an unclosed tag or comment would swallow what is sent after it.
    """
    body = _DECLARATION.sub(lambda found: "\n" * found[0].count("\n"), text).lstrip("\ufeff")
    source = f"{_OUTER_TAG}{body}</pml>".encode(errors="surrogatepass")
    parser = expat.ParserCreate("utf-8")
    documents: list[Document] = []
    depth = rest_at = 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth, rest_at
        name = tag.rpartition(":")[2].lower()
        values = {key.lower(): value.strip() for key, value in attributes.items()}
        if depth == 0:
            found = _START_TAG.match(source, parser.CurrentByteIndex)
            if name == "pml" or not found:
                return
            document = Document(values.get("id") or new_id(), "")
            rest_at = found.start("attributes")
            document.xml = source[found.start() : rest_at].decode()
            if "id" not in values:
                document.xml += f' id="{escape(document.id)}"'
            elif not values["id"]:
                raise PlayerError(f"line {parser.CurrentLineNumber}: the id of <{tag}> is empty")
            if found["empty"]:
                document.xml += source[rest_at : found.end()].decode()
                rest_at = 0
            starts = values.get("start", "").lower() in ("true", "yes", "on", "1")
            document.plays = name == "affectscript" or (name == "actions" and starts)
            documents.append(document)
        elif depth == 1 and name == "command" and values.get("type", "").lower() == "ping":
            documents[-1].pings += 1
        depth += 1

    def end(_tag: str) -> None:
        nonlocal depth
        if depth == 1 and rest_at:
            documents[-1].xml += source[rest_at : source.index(b">", parser.CurrentByteIndex) + 1].decode()
        depth = max(depth - 1, 0)

    def refuse_text(data: str) -> None:
        if depth == 0 and data.strip():
            raise PlayerError(f"line {parser.CurrentLineNumber}: there is text outside any document")

    parser.StartElementHandler = start
    parser.EndElementHandler = end
    parser.CharacterDataHandler = refuse_text
    try:
        parser.Parse(source, True)
    except expat.ExpatError as error:
        raise PlayerError(f"line {error.lineno}: malformed XML: {expat.ErrorString(error.code)}") from None
    return documents
