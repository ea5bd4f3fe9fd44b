"""What every topic shares: the context that it explains in, and the parts that it contributes."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from functools import singledispatch
from importlib import import_module
from typing import Any

from msgspec import Struct, field

from bayes_core.answers.answer import Step
from bayes_core.model.model import Model
from bayes_core.model.questions import Query
from bayes_core.options import Options
from bayes_core.records import topic_of
from mkdocs_bayes.document import Block, Inline
from mkdocs_bayes.explain.typeset import Typesetter


class Working(Struct, frozen=True):
    """Blocks by the part of `show:` that they belong to.

    `result` is the headline, and `inline` the same in prose; without them both are made from the answer's value.
    `summary` follows the headline as part of the answer. `remarks` qualify the answer, and always go with it.
    `notices` are shown whatever the parts.
    """

    graph: Sequence[Block] = ()
    steps: Sequence[Block] = ()
    result: Sequence[Block] = ()
    remarks: Sequence[Block] = ()
    summary: Sequence[Block] = ()
    plot: Sequence[Block] = ()
    inline: Sequence[Inline] = ()
    notices: Sequence[Block] = ()

    @classmethod
    def joined(cls, parts: Iterable[Working]) -> Working:
        whole: dict[str, list[Any]] = {name: [] for name in cls.__struct_fields__}
        for part in parts:
            for name, items in whole.items():
                items += getattr(part, name)
        return cls(**whole)


class Context(Struct):
    """One question of one block. `shown` is shared by the block's questions."""

    model: Model
    options: Options
    tex: Typesetter
    query: Query
    shown: set[Hashable] = field(default_factory=set)
    outermost: Query | None = None
    # Those of the answer, where it is the place of a narrow distribution.
    digits: int = 0

    def __post_init__(self) -> None:
        self.outermost = self.outermost or self.query

    @property
    def is_inner(self) -> bool:
        """Whether this question is asked on the way to the author's own."""
        return self.query is not self.outermost

    def first_time(self, key: Hashable) -> bool:
        """True once in a block, so that later questions do not repeat a derivation or a plot."""
        is_new = key not in self.shown
        self.shown.add(key)
        return is_new


def unfinished(step: Step) -> Hashable:
    """In `Context.shown`, marks a derivation that an earlier question needed only part of."""
    return "unfinished", id(step)


def answered(query: Query) -> Hashable:
    """In `Context.shown`, marks a question that the working of one of its parts has answered in full."""
    return "answered", query


@singledispatch
def explain(step: Step, context: Context) -> Working:
    """Each topic registers the steps that it words, and is imported when the first of them comes."""
    import_module(f"mkdocs_bayes.explain.{topic_of(type(step).__module__)}")
    if explain.dispatch(type(step)) is explain.dispatch(Step):
        raise TypeError(f"nothing explains {type(step).__name__}")
    return explain(step, context)


def explain_all(steps: Iterable[Step], context: Context) -> Working:
    return Working.joined(explain(step, context) for step in steps)
