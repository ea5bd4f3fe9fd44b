"""What can be wrong with a problem, and where the author typed it."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable, Sequence
from typing import Self

from msgspec import Struct

from bayes_core import limits
from bayes_core.messages import Message

_LONGEST_QUOTE = 160


class Place(Struct, frozen=True):
    """A line of a file, with the text that stands there."""

    file: str
    line: int
    text: str = ""


class BayesError(Exception):
    """A fault in the input: its cause in the author's names, and a hint that says how to mend it.

    `key` names an entry of `bayes_core.messages`. A `hint` takes the place of that entry's own.
    """

    def __init__(
        self, key: str | Message, /, *, hint: Message | None = None, place: Place | None = None, **slots: object
    ) -> None:
        super().__init__(key)
        self.message = key if isinstance(key, Message) else Message(key, **slots)
        self.mend = hint
        self.place = place
        self.others: list[BayesError] = []

    @property
    def cause(self) -> str:
        return self.cause_in("en")

    @property
    def hint(self) -> str | None:
        return self.hint_in("en")

    def cause_in(self, language: str) -> str:
        return self.message.text(language)

    def hint_in(self, language: str) -> str | None:
        return self.mend.text(language) if self.mend else self.message.hint(language)

    def within(self, key: str, /, **slots: object) -> None:
        """Puts the cause into the slot `cause` of another message, and keeps the hint."""
        self.mend = self.mend or self.message.hint_message()
        self.message = Message(key, cause=self.message, **slots)

    def copy(self) -> BayesError:
        """The same fault, to be raised at another place."""
        return type(self)(self.message, hint=self.mend)

    def with_others(self, others: Sequence[BayesError]) -> Self:
        """Carries further errors of the same input, so that one run reports them all."""
        self.others.extend(others)
        return self

    def each(self) -> list[BayesError]:
        return [self, *(error for other in self.others for error in other.each())]

    def locate(self, place: Place) -> None:
        """Gives this place to each error that has none yet."""
        for each in self.each():
            each.place = each.place or place

    def __str__(self) -> str:
        return self.text("en")

    def text(self, language: str) -> str:
        cause = self.cause_in(language)
        lines = [f"{self.place.file}:{self.place.line}: {cause}" if self.place else cause]
        if self.place and self.place.text:
            text = self.place.text
            lines.append("    " + (text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + " …"))
        if hint := self.hint_in(language):
            lines.append(f"  {hint}")
        return "\n".join(lines)


class NotationError(BayesError):
    """Text that cannot be read, or that could be read in two ways."""


class ModelError(BayesError):
    """Statements that can be read but describe no probability model."""


class ImpossibleEvidenceError(BayesError):
    """A condition that has probability zero under the model."""


class NoAnswerError(BayesError):
    """A question whose answer does not exist, or cannot be computed to the digits shown."""


class CheckError(BayesError):
    """An answer that differs from the value that the author expected."""


class FileError(BayesError):
    """A data or network file that is missing, out of reach or malformed."""


class LimitError(BayesError):
    """Input past one of the limits in `bayes_core.limits`."""


class at:
    """Gives this place to any error from inside that has none yet."""

    __slots__ = ("_place",)

    def __init__(self, place: Place) -> None:
        self._place = place

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, BayesError):
            error.locate(self._place)


def raise_all(errors: Sequence[BayesError]) -> None:
    if errors:
        raise errors[0].with_others(errors[1:])


class noting:
    """Notes an error from inside and carries on, so that later lines are checked too."""

    __slots__ = ("_errors", "_place")

    def __init__(self, errors: list[BayesError], place: Place) -> None:
        self._errors, self._place = errors, place

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        if not isinstance(error, BayesError):
            return False
        error.locate(self._place)
        if isinstance(error, LimitError):
            raise_all([*self._errors, error])
        if not any((error.place, error.cause) == (other.place, other.cause) for other in self._errors):
            self._errors.append(error)
        if len(self._errors) >= limits.REPORTED_ERRORS:
            raise_all(self._errors)
        return True


def did_you_mean(word: str, known: Iterable[str]) -> Message | None:
    """A hint that names the known word of which this is a likely typo, or else lists a few."""
    known = list(known)
    if nearest := likely_typo_of(word, known):
        return Message("hints.nearest", name=nearest)
    if known:
        return Message("hints.known", names=abridged(known, 12))
    return None


def likely_typo_of(word: str, known: Iterable[str]) -> str | None:
    """Another case, a word cut short, or one slip of the fingers; two in a long word. Short words differ by design."""
    from difflib import SequenceMatcher, get_close_matches

    by_lower_case, typed = {_keystrokes(name): name for name in known}, _keystrokes(word)
    for name in get_close_matches(typed, by_lower_case, n=5, cutoff=0.5):
        shorter, longer = sorted((len(typed), len(name)))
        slips = longer - sum(block.size for block in SequenceMatcher(None, typed, name).get_matching_blocks())
        allowed = 2 if shorter >= 7 else shorter >= 4 or (shorter == 3 and (longer == 4 or set(typed) == set(name)))
        has_same_digits = list(filter(str.isdigit, typed)) == list(filter(str.isdigit, name))
        is_cut_short = len(typed) >= 4 and typed in name
        if has_same_digits and (slips <= allowed or is_cut_short):
            return by_lower_case[name]
    return None


def _keystrokes(word: str) -> str:
    """A Hangul syllable is typed as two or three letters."""
    return unicodedata.normalize("NFD", word.lower())


def abridged(items: Sequence[str], most: int = 6) -> list[str]:
    """The start of a long list, for a message."""
    return [*items[:most], "…"] if len(items) > most else list(items)
