"""A block that the reader can vary: its controls, and the whole block again for each of their settings."""

from __future__ import annotations

from collections.abc import Sequence

from bayes_core.model.expressions import Number
from bayes_core.model.model import States
from bayes_core.model.spelling import spell
from bayes_core.records.block import Frame, Problem, Unanswered, VariedName, state_of
from bayes_core.structs import replace
from mkdocs_bayes.document import Control, Document, Inline, Notice, Paragraph, say
from mkdocs_bayes.explain.block import explain_block
from mkdocs_bayes.explain.typeset import Typesetter
from mkdocs_bayes.explain.working import Context, Working, explain


def with_frames(document: Document, problem: Problem, frames: Sequence[Frame]) -> Document:
    tex = Typesetter(problem.model, problem.options)
    return replace(
        document,
        controls=[_control(control, tex) for control in problem.controls],
        frames=[explain_block(frame.problem, frame.answers()).sections for frame in frames],
    )


def _control(control: VariedName, tex: Typesetter) -> Control:
    variable = tex.model.variables.get(control.name)
    values: list[Inline] = [spell(value) for value in control.values]
    if variable and isinstance(states := variable.domain, States):
        values = [tex.state_label(control.name, state_of(control.name, states, each).label) for each in control.values]
    is_scale = len(values) > 2 and all(isinstance(value, Number) for value in control.values)
    return Control(tex.label(control.name), values, control.initial, is_scale)


@explain.register
def _unanswered(step: Unanswered, context: Context) -> Working:
    kind = "impossible" if step.impossible else "unanswered"
    return Working(notices=[Notice("note", [Paragraph(say(f"block.{kind}"))])], inline=[say(f"block.{kind}_inline")])
