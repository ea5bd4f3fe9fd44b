"""The Bayesian Interchange Format, as bnlearn, JavaBayes, aGrUM and pgmpy write it."""

from __future__ import annotations

import re
from math import prod

from bayes_core import limits
from bayes_core.network.formats.blocks import Block, Source
from bayes_core.network.formats.draft import Draft, Labels

# After a colon, // is part of an address in a property.
_STRINGS_AND_COMMENTS = re.compile(r'"(?:[^"\\\n]++|\\.)*+"|/(?<!:/)/.*|/\*(?s:.*?)(?:\*/|\Z)')
_HEAD = re.compile(r"\b(?:variable\s++(?P<name>[^\s{}]++)|probability\s*+\((?P<family>[^(){}]*+)\))\s*+\{")
_TYPE = re.compile(r"(?:^|;)\s*+type\s++(\w++)\s*+(?:\[\s*+([0-9]{1,9})\s*+\])?\s*+(?:\{([^{}]*+)\})?")
_FUNCTION = re.compile(r"property\s++function[\s=]++(max|min|plus|or|and)\s*+", re.IGNORECASE)
_MOST_PROPERTIES = 1000


def read_bif(draft: Draft) -> None:
    plain = not any(mark in draft.text for mark in ('"', "//", "/*"))
    source = Source(draft, None if plain else _STRINGS_AND_COMMENTS)
    # The format ignores both signs wherever they stand.
    source.text = source.text.replace(",", " ").replace("|", " ")
    tables = []
    for block in source.blocks(_HEAD):
        if block.head["name"]:
            _variable(block, source, draft)
        else:
            tables.append(block)
            draft.check_count(len(tables), block.line)
    for block in tables:
        _table(block, source, draft)


def _variable(block: Block, source: Source, draft: Draft) -> None:
    (name,) = source.names(block.head["name"], 1)
    found = _TYPE.search(block.body)
    if found and found[1] != "discrete":
        raise draft.unsupported(block.line, name, found[1])
    if not found or found[3] is None:
        raise draft.error(block.line, f"{name} has no list of states", "Write type discrete [2] { yes, no };")
    states = source.names(found[3], limits.STATES)
    draft.declare(name, states, block.line)
    if found[2] and int(found[2]) != len(states):
        cause = f"{name} is said to have {found[2]} states but lists {len(states)}"
        raise draft.error(block.line, cause, "Mend the count, or put quotes around a state that holds a space.")


def _table(block: Block, source: Source, draft: Draft) -> None:
    child, *parents = source.names(block.head["family"], limits.PARENTS + 1) or [""]
    family = draft.family(child, parents, block.line)
    statements = block.statements(prod(family.shape[:-1]) + _MOST_PROPERTIES)
    labels: list[Labels | None] = []
    texts, numbers, lists = [], [], []
    names, most = source.names, len(parents)
    for number, statement in enumerate(statements):
        statement = statement.lstrip()
        if statement[:1] == "(":
            label, _, text = statement[1:].partition(")")
            labels.append(tuple(names(label, most)))
        elif statement.startswith("default"):
            text = statement.removeprefix("default")
            labels.append(None)
        else:
            if statement.startswith("table"):
                lists.append(number)
            elif function := _FUNCTION.fullmatch(statement):
                raise draft.unsupported(block.line_of(statements, number), child, f"noisy-{function[1].upper()}")
            elif statement and (not statement.startswith("property") or ";" in statement):
                hint = "A statement here is a row such as (yes) 0.9, 0.1; or starts with table, default or property."
                raise draft.error(block.line_of(statements, number), f"the table of {child} cannot be read", hint)
            continue
        texts.append(text)
        numbers.append(number)
    if not lists:
        draft.give_rows(family, labels, texts, lambda row: block.line_of(statements, numbers[row]))
        return
    line = block.line_of(statements, lists[-1])
    if len(lists) > 1 or any(label is not None for label in labels):
        raise draft.error(line, f"the rows of {child} are given twice", "Give one table statement, or labelled rows.")
    draft.give_list(family, statements[lists[0]].lstrip().removeprefix("table"), line, child_slowest=True)
