"""The back-door and front-door formulas, derived line by line."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec import Struct

from bayes_core.records.structure import Paths
from mkdocs_bayes.document import Block, Formula, Inline, Joined, Line, Math, Paragraph, say
from mkdocs_bayes.explain.equations import Side, equal
from mkdocs_bayes.explain.listing import ends_of, names, over, set_pieces
from mkdocs_bayes.explain.structure.paths import spelled
from mkdocs_bayes.explain.symbols import symbol
from mkdocs_bayes.explain.working import Context


def doing(settings: Sequence[str]) -> list[str]:
    return [rf"\mathrm{{do}}({each})" for each in settings]


class Identity(Struct, frozen=True):
    """P(subject | do(settings), strata), from TeX. `causes` and `through` are names."""

    context: Context
    subject: Sequence[str]
    settings: Sequence[str]
    strata: Sequence[str]
    causes: Sequence[str]
    through: Sequence[str]

    def p(self, subject: Sequence[str], *given: Sequence[str]) -> str:
        conditions = [each for part in (*given, self.strata) for each in ends_of(part, 6)]
        return self.context.tex.conditional("P", ends_of(subject, 6), conditions)

    @property
    def left(self) -> str:
        return self.p(self.subject, doing(self.settings))

    def unaffected(self) -> list[Side]:
        return [equal([self.p(self.subject)], say("causality.not_descendants"))]

    def back_door(self) -> list[Side]:
        y, x, z = self.subject, self.settings, [symbol(name) for name in self.through]
        if not z:
            return [equal([self.p(y, x)], say("causality.no_open_back_door"))]
        total = over(r"\sum", z)
        return [
            equal([*total, self.p(y, doing(x), z), self.p(z, doing(x))], say("causality.total")),
            equal([*total, self.p(y, x, z), self.p(z, doing(x))], say("causality.no_open_back_door")),
            equal([*total, self.p(y, x, z), self.p(z)], say("causality.not_descendants")),
        ]

    def front_door(self) -> list[Side]:
        y, x, m = self.subject, self.settings, [symbol(name) for name in self.through]
        other, total = [symbol(self._primed(name)) for name in self.causes], over(r"\sum", m)
        *outer, innermost = over(r"\sum", other)
        averaged = [*outer, f"{innermost} {self.p(y, other, m)}", self.p(other)]
        return [
            equal([*total, self.p(m, doing(x)), self.p(y, doing(x), m)], say("causality.total")),
            equal([*total, self.p(m, x), self.p(y, doing(x), m)], say("causality.by_second")),
            equal([*total, self.p(m, x), self.p(y, doing(m))], say("causality.by_first_and_third")),
            equal([*total, self.p(m, x), *averaged], say("causality.by_third")),
        ]

    def _primed(self, name: str) -> str:
        while name in self.context.model.variables:
            name += "'"
        return name


def front_door_conditions(causes: Sequence[str], mediators: Sequence[str], effects: Sequence[str]) -> list[Block]:
    cause, mediator, effect = names(causes), names(mediators), names(effects)
    as_set = Joined(tuple(map(Math, set_pieces(mediators))), "")
    return [
        Paragraph(say("causality.front_first", cause=cause, mediators=as_set, effect=effect)),
        Paragraph(say("causality.front_second", cause=cause, mediators=mediator)),
        Paragraph(say("causality.front_third", cause=cause, mediators=mediator, effect=effect)),
    ]


def path_lines(paths: Paths) -> list[Block]:
    """Each path on one line, with the node that blocks it."""
    lines = []
    for path in paths.listed:
        block = next((junction for junction in path.junctions if not junction.is_open), None)
        reason: Inline = say("causality.stays_open")
        if block:
            key = "causality.blocked_by_collider" if block.kind == "collider" else "causality.blocked_by_given"
            reason = say(key, name=Math(symbol(block.node)))
        lines.append(Line("", "", spelled(path), reason))
    blocks: list[Block] = [Formula(lines)] if lines else []
    return blocks if paths.complete else [*blocks, Paragraph(say("causality.some_paths"))]
