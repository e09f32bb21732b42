"""Builds PML elements. Keyword arguments are attributes, as `align_to=` for `alignTo`, and `None` leaves one out.

Strings are always text, and never markup.
"""

import re
from dataclasses import dataclass
from typing import TypeAlias

Value: TypeAlias = str | bool | float | tuple[float, ...] | None
"""A time is in milliseconds, and a point is `(x, y, z)`."""

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
_ESCAPES = {
    # XML cannot hold these controls, and a reader would turn the three that it can hold into others.
    **{code: " " for code in range(32)},
    **{ord(control): f"&#{ord(control)};" for control in "\t\n\r"},
    **{ord(sign): entity for sign, entity in zip('&<>"', ["&amp;", "&lt;", "&gt;", "&quot;"], strict=True)},
    0xFFFE: "\ufffd",
    0xFFFF: "\ufffd",
}


@dataclass(frozen=True)
class Element:
    """`str` gives its XML."""

    tag: str
    attributes: dict[str, str]
    children: tuple["Element | str", ...]

    def __str__(self) -> str:
        attributes = "".join(f' {name}="{escape(value)}"' for name, value in self.attributes.items())
        content = "".join(escape(child) if isinstance(child, str) else str(child) for child in self.children)
        return f"<{self.tag}{attributes}>{content}</{self.tag}>" if content else f"<{self.tag}{attributes}/>"


def escape(text: str) -> str:
    """Makes any string fit for XML. Control characters become spaces, and lone surrogates U+FFFD."""
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace").translate(_ESCAPES)


def element(tag: str, /, *children: Element | str, **attributes: Value) -> Element:
    """Any element of the language, as in `element("sit", target="Chair")`."""
    for name in (tag, *attributes):
        if not _NAME.fullmatch(name):
            raise ValueError(f"{name!r} is no name of an element or attribute")
    for child in children:
        if not isinstance(child, Element | str):
            raise TypeError(f"<{tag}> can hold elements and strings, but not {type(child).__name__}")
    written = {_camel_case(name): _text(value) for name, value in attributes.items() if value is not None}
    return Element(tag, written, children)


def character(name: str, /, *actions: Element) -> Element:
    """The group of one character's actions."""
    return element("character", *actions, ref_id=name)


def stage(*actions: Element, object: str = "camera") -> Element:
    """The group of an object's actions. The default serves for cameras, pictures, videos and controls."""
    return element("object", *actions, ref_id=object)


def speak(text: str, /, *children: Element, gestures: Value = "auto", **attributes: Value) -> Element:
    """Says the text. `children` are such as `appraisal`."""
    return element("speak", element("text", text), *children, gestures=gestures, **attributes)


def gesture(name: str, /, **attributes: Value) -> Element:
    """Plays a gesture. It takes the attributes of both `animate` and `gesture`."""
    return _animate("gesture", name, attributes)


def face(name: str, /, **attributes: Value) -> Element:
    """Shows a face. It takes the attributes of both `animate` and `face`."""
    return _animate("face", name, attributes)


def posture(name: str, /, **attributes: Value) -> Element:
    """Takes a posture. It takes the attributes of both `animate` and `posture`."""
    return _animate("posture", name, attributes)


def show(name: str, /, **attributes: Value) -> Element:
    """Shows a picture, a video or a control."""
    return element("show", ref_id=name, **attributes)


def hide(name: str, /, **attributes: Value) -> Element:
    """Hides a picture, a video or a control."""
    return element("hide", ref_id=name, **attributes)


def set_value(name: str, value: Value, /, **attributes: Value) -> Element:
    """Changes a control."""
    return element("setValue", ref_id=name, value=value, **attributes)


def set_camera(name: str, /, **attributes: Value) -> Element:
    """Cuts to a camera, or moves to it over `dur`."""
    return element("setCamera", ref_id=name, **attributes)


def _animate(tag: str, name: str, attributes: dict[str, Value]) -> Element:
    own = {key: attributes.pop(key, None) for key in ("target", "hand", "intensity", "influence", "yaw", "pitch")}
    return element("animate", element(tag, ref_id=name, **own), **attributes)


def _camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.capitalize() for word in rest)


def _text(value: Value) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, tuple):
        return " ".join(map(_text, value))
    if isinstance(value, float):
        # The player takes a time with exactly three decimals, such as 1.125, for a misplaced thousands separator.
        return str(int(value)) if value.is_integer() else re.sub(r"(\.\d{3})$", r"\g<1>0", str(value))
    return str(value)
