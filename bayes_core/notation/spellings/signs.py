"""Finds the signs in which an author writes events, so that the page can keep them."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable

from bayes_core.model.expressions import Name
from bayes_core.model.names import canonical
from bayes_core.notation.parsing.lines import masked
from bayes_core.notation.resolving.vocabulary import Vocabulary
from bayes_core.notation.syntax import LabelLine, Row, Statement
from bayes_core.options import Complement, EventSigns

_RAISED = re.compile(r"\^ ?\{?([cC])(?![\w(\[])")
_AFTER_TILDE = re.compile(r"(?:[(|,∩∪∧∨]|\b(?:and|or) ) *[~∼] *(\w+)")
_MARKED = re.compile(r"(\w+)(['′’]|[\u0304\u0305])")


def typed_text(statements: Iterable[Statement | Row]) -> str:
    """Without labels, quoted text or comments."""
    lines = dict.fromkeys(each.place.text for each in statements if not isinstance(each, LabelLine))
    return "\n".join(masked(line).partition("#")[0] for line in lines)


def signs_of(statements: Iterable[Statement], names: Vocabulary) -> EventSigns:
    text = typed_text(statements)
    complement = _complement(text, names)
    if complement in ("c", "C") or "∩" in text or "∪" in text or "△" in text:
        return EventSigns(are_sets=True, complement=complement or ("¬" if "¬" in text else "c"))
    return EventSigns(complement=complement or "¬")


def _complement(text: str, names: Vocabulary) -> Complement | None:
    if "ᶜ" in text:
        return "c"
    for letter in _RAISED.findall(text):
        # Beside a number C, this is a power.
        if not names.knows(letter) or _is_event(letter, names):
            return "C" if letter == "C" else "c"
    for base, mark in _MARKED.findall(unicodedata.normalize("NFD", text)):
        name, marked = (canonical(unicodedata.normalize("NFC", each)) for each in (base, base + mark))
        if _is_event(name, names) and not names.knows(marked):
            return "'" if mark in "'′’" else "bar"
    if re.search(r"\)['′’]", text):
        return "'"
    return "~" if any(_is_event(canonical(name), names) for name in _AFTER_TILDE.findall(text)) else None


def _is_event(name: str, names: Vocabulary) -> bool:
    states = names.states(Name(name))
    return states is not None and states.yes_no
