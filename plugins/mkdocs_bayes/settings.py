"""A site's configuration, read the same way for the plugin, the extension and the command."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from msgspec import Struct

from bayes_core import limits
from bayes_core.errors import BayesError, did_you_mean, raise_all
from bayes_core.messages import Message
from bayes_core.options import NUMBERS, PARTS, Numbers, Options, Part
from mkdocs_bayes.language.catalogue import BUILT_IN
from mkdocs_bayes.render.tex.macros import Macro

_CODE = re.compile(r"[a-z]{2,3}(?:-[A-Za-z0-9]+)*")
_USUAL = Options()


class SettingsError(BayesError):
    """A site's configuration or catalogue that cannot be used."""


class Settings(Struct, frozen=True):
    """`catalogues` pairs a language with its file, relative to the project's folder.

    `math` says whether formulas in prose are ours to typeset. None leaves them to a site that has its own typesetter.
    """

    languages: tuple[str, ...] = BUILT_IN
    language: str | None = None
    digits: int = _USUAL.digits
    numbers: Numbers = _USUAL.numbers
    show: tuple[Part, ...] = _USUAL.show
    catalogues: tuple[tuple[str, str], ...] = ()
    math: bool | None = None
    macros: tuple[tuple[str, Macro], ...] = ()
    cache: bool = True

    @classmethod
    def read(cls, options: Mapping[str, object]) -> Settings:
        values, errors = {}, []
        for key, value in options.items():
            try:
                _one_of(key, cls.__struct_fields__, Message("configuration.unknown", name=key))
                values[key] = _READERS[key](value)
            except SettingsError as error:
                errors.append(error)
        raise_all(errors)
        settings = cls(**values)
        settings._check_languages()
        return settings

    @property
    def defaults(self) -> Options:
        return Options(digits=self.digits, numbers=self.numbers, show=self.show)

    def language_for(self, locale: str) -> str:
        """The site's language that serves a locale such as en-GB or ko_KR; failing that, English or the first."""
        code = locale.replace("_", "-")
        choices = (code, code.partition("-")[0], "en")
        return next((each for each in choices if each in self.languages), self.languages[0])

    def _check_languages(self) -> None:
        catalogues = dict(self.catalogues)
        for code in self.languages:
            if code not in BUILT_IN and code not in catalogues:
                raise SettingsError("configuration.no_catalogue", code=code, built_in=BUILT_IN)
        for code in catalogues:
            _one_of(code, self.languages, Message("configuration.not_a_language", key="catalogues", code=code))
        if (chosen := self.language) is not None:
            _one_of(chosen, self.languages, Message("configuration.not_a_language", key="language", code=chosen))


def _one_of(value: object, known: Sequence[str], complaint: Message) -> str:
    if not isinstance(value, str) or value not in known:
        raise SettingsError(complaint, hint=did_you_mean(str(value), known))
    return value


def _words(key: str, value: object, example: str) -> list[str]:
    words = re.findall(r"[^,\s]+", value) if isinstance(value, str) else value
    if not (isinstance(words, list | tuple) and words and all(isinstance(word, str) for word in words)):
        raise SettingsError("configuration.not_a_list", key=key, value=repr(value), example=example)
    if len(set(words)) < len(words):
        raise SettingsError("configuration.repeated", key=key, words=words)
    return list(words)


def _languages(value: object) -> tuple[str, ...]:
    codes = _words("languages", value, "[ko, en]")
    for code in codes:
        if not _CODE.fullmatch(code):
            raise SettingsError("configuration.language_code", code=code)
    return tuple(codes)


def _digits(value: object) -> int:
    if type(value) is not int or not 1 <= value <= limits.DIGITS:
        raise SettingsError("configuration.digits", most=limits.DIGITS, value=repr(value))
    return value


def _show(value: object) -> tuple[str, ...]:
    parts = _words("show", value, "[steps, answer]")
    return tuple(_one_of(part, PARTS, Message("configuration.part", name=part)) for part in parts)


def _catalogues(value: object) -> tuple[tuple[str, str], ...]:
    if not (isinstance(value, Mapping) and all(isinstance(file, str) for file in value.values())):
        raise SettingsError("configuration.catalogues")
    return tuple(value.items())


def _math(value: object) -> bool | None:
    if not (isinstance(value, bool) or value == "auto"):
        raise SettingsError("configuration.math", value=repr(value))
    return value if isinstance(value, bool) else None


def _cache(value: object) -> bool:
    if not isinstance(value, bool):
        raise SettingsError("configuration.cache", value=repr(value))
    return value


def _macros(value: object) -> tuple[tuple[str, Macro], ...]:
    if not isinstance(value, Mapping):
        raise SettingsError("configuration.macro", name=repr(value))
    return tuple(_macro(str(name).removeprefix("\\"), meaning) for name, meaning in value.items())


def _macro(name: str, meaning: object) -> tuple[str, Macro]:
    """As in MathJax's configuration: the TeX, or a list of it, the number of arguments and the first one's default."""
    match [meaning] if isinstance(meaning, str) else meaning:
        case [str(body)]:
            macro = Macro.of(body)
        case [str(body), int(count)] if 0 <= count <= 9:
            macro = Macro.of(body, count)
        case [str(body), int(count), str(default)] if 1 <= count <= 9:
            macro = Macro.of(body, count, default)
        case _:
            raise SettingsError("configuration.macro", name=name)
    # In double quotes, YAML reads the start of \beta or \theta as a control character.
    if not re.fullmatch("[A-Za-z]+", name) or re.search("[\0-\t\v-\x1f]", body):
        raise SettingsError("configuration.macro", name=name)
    return f"\\{name}", macro


_READERS: Mapping[str, Callable[[object], Any]] = {
    "languages": _languages,
    "language": lambda value: value,
    "digits": _digits,
    "numbers": lambda value: _one_of(value, NUMBERS, Message("configuration.numbers", name=value)),
    "show": _show,
    "catalogues": _catalogues,
    "math": _math,
    "macros": _macros,
    "cache": _cache,
}
