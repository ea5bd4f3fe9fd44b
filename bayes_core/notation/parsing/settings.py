"""Reads the `key: value` lines of a block."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any, TypeVar

from msgspec import Struct, field

from bayes_core import limits
from bayes_core.errors import NotationError, at, did_you_mean
from bayes_core.messages import Message
from bayes_core.model.expressions import Expr
from bayes_core.notation.data.data_syntax import DataLine
from bayes_core.notation.files import Origin
from bayes_core.notation.parsing.learn_line import read_learn_line
from bayes_core.notation.parsing.lines import KEYS, OptionLine
from bayes_core.notation.parsing.number_lists import refuse_ambiguous_commas
from bayes_core.notation.parsing.parser import parse_list
from bayes_core.notation.questions.decisions import DecisionLine
from bayes_core.notation.syntax import LabelLine, NamesLine, Statement
from bayes_core.options import METHODS, NUMBERS, PARTS, Options
from bayes_core.structs import replace

_WITH_TARGET = {"label": "label B: Burglary", "vary": "vary X: 0..10"}
_METHOD_NAMES = dict.fromkeys(("clique tree", "junction tree", "belief propagation", "sum product"), "clique tree")
_Choice = TypeVar("_Choice", bound=str)


class Settings(Struct):
    """`statements` are the options that belong to the model, and go with it to a block that uses it."""

    options: Options
    lines: dict[str, OptionLine] = field(default_factory=dict)
    statements: list[Statement] = field(default_factory=list)
    varied: list[OptionLine] = field(default_factory=list)


def read_settings(lines: Sequence[OptionLine], defaults: Options, origin: Origin) -> Settings:
    settings = Settings(defaults)
    for line in lines:
        with at(line.place):
            _require_well_formed(line, settings)
            if line.key == "label":
                label = LabelLine(place=line.place, target=parse_one(line.target), translations=_split(line.value))
                settings.statements.append(label)
            elif line.key in ("independent", "disjoint", "partition"):
                settings.statements.append(NamesLine(place=line.place, key=line.key, names=parse_list(line.value)))
            elif line.key == "decision":
                settings.statements.append(DecisionLine(place=line.place, names=parse_list(line.value)))
            elif line.key == "vary":
                settings.varied.append(line)
            else:
                settings.lines[line.key] = line
                if line.key in ("symbols", "unobserved"):
                    settings.statements.append(NamesLine(place=line.place, key=line.key, names=parse_list(line.value)))
                elif line.key == "learn":
                    settings.statements.append(read_learn_line(line.value, line.place))
                elif line.key in ("data", "where", "missing"):
                    settings.statements.append(_data_line(line, origin))
                elif line.key not in ("use", "order"):
                    settings.options = replace(settings.options, **{line.key: _value(line)})
    return settings


def _data_line(line: OptionLine, origin: Origin) -> DataLine:
    if line.key == "missing" and line.value.lower() != "drop":
        raise NotationError("rows.missing_choice", word=line.value)
    conditions = parse_list(line.value) if line.key == "where" else ()
    return DataLine(place=line.place, key=line.key, text=line.value, origin=origin, conditions=conditions)


def parse_one(text: str) -> Expr:
    items = parse_list(text)
    if len(items) != 1:
        raise NotationError("notation.one_name", text=text)
    return items[0]


def _require_well_formed(line: OptionLine, settings: Settings) -> None:
    if line.key not in KEYS:
        raise NotationError("notation.unknown_option", key=line.key, hint=did_you_mean(line.key, KEYS))
    if line.key in _WITH_TARGET and not line.target:
        raise NotationError("notation.option_needs_name", key=line.key, example=_WITH_TARGET[line.key])
    if line.target and line.key not in _WITH_TARGET:
        raise NotationError("notation.option_takes_no_name", key=line.key, value=line.value)
    if not line.value:
        raise NotationError("notation.empty_option", key=line.key)
    if line.key in settings.lines:
        raise NotationError("notation.option_twice", key=line.key, line=settings.lines[line.key].place.line)


def _split(text: str) -> tuple[str, ...]:
    return tuple(part.strip().replace(" \\// ", " // ") for part in re.split(r"\s//\s", text))


def _value(line: OptionLine) -> Any:
    words = [word.strip() for word in line.value.split(",")]
    match line.key:
        case "title":
            return _split(line.value)
        case "show":
            return tuple(dict.fromkeys(_choice(word, PARTS, Message("notation.a_part")) for word in words))
        case "method":
            return _choice(
                _METHOD_NAMES.get(line.value.lower().replace("-", " "), line.value),
                METHODS,
                Message("notation.a_method"),
            )
        case "numbers":
            return _choice(line.value, NUMBERS, Message("notation.a_number_style"))
        case "digits":
            return _whole(line.value, 1, limits.DIGITS, Message("notation.digits"))
        case "after":
            refuse_ambiguous_commas(line.value)
            counts = sorted({_whole(word, 0, limits.PLATE_LENGTH, Message("notation.after_count")) for word in words})
            if len(counts) > limits.STAGES:
                raise NotationError("notation.many_stages", limit=limits.STAGES)
            return tuple(counts)
    return line.value


def _choice(word: str, choices: tuple[_Choice, ...], what: Message) -> _Choice:
    for choice in choices:
        if choice == word.lower():
            return choice
    raise NotationError("notation.not_a_choice", word=word, what=what, choices=list(choices))


def _whole(word: str, least: int, most: int, what: Message) -> int:
    if not (re.fullmatch("0|[1-9][0-9]{0,11}", word) and least <= int(word) <= most):
        raise NotationError("notation.not_whole", what=what, least=least, most=f"{most:,}", word=word)
    return int(word)
