"""States the model as it was read: distributions, ranges, constants and data."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction

from bayes_core.model.expressions import Name, Number, State, Vector
from bayes_core.model.laws import is_discrete
from bayes_core.model.model import (
    Distribution,
    Integers,
    Interval,
    Kernel,
    Mixture,
    Plate,
    PointMass,
    Rivals,
    States,
    Table,
    Variable,
)
from bayes_core.model.series import Series
from bayes_core.model.spelling import SUM
from bayes_core.model.unroll import items_of
from bayes_core.records.block import Problem, has_only_marginals
from bayes_core.structs import replace
from mkdocs_bayes.document import Block, Formula, Inline, Line, Math, Paragraph, Translations, listed, say
from mkdocs_bayes.explain.equations import distributed_as, equal, equation, numeral, proportional
from mkdocs_bayes.explain.listing import LEFT_OUT, ends_of
from mkdocs_bayes.explain.symbols import on_plates, symbol
from mkdocs_bayes.explain.typed_laws import typed_law
from mkdocs_bayes.explain.typed_lines import as_linked, on_data, replaced_names, typed_lines, with_named_formulas
from mkdocs_bayes.explain.typeset import Typesetter

_MOST_ITEMS = 30
_ITEMS_KEPT = 6
_MOST_MEMBERS = 4


def statement(problem: Problem, tex: Typesetter) -> list[Block]:
    model, codes = problem.model, problem.names.typed.codes
    skipped = _left_out(problem)
    lines: list[Line] = []
    replaced = replaced_names(problem)
    for variable in model.variables.values():
        shown = replace(variable, law=None) if variable.name in replaced else with_named_formulas(variable, problem)
        own = typed_law(variable.name, variable.plates, _ranges(variable.name, variable.plates, tex), problem, tex)
        own = list(_variable_lines(shown, tex)) if own is None else [*_domain_lines(variable, tex), *own]
        if variable.name not in skipped:
            lines += own
        elif own and LEFT_OUT not in lines[-1:]:
            lines.append(LEFT_OUT)
    lines += typed_lines(problem, tex)
    skipped |= replaced
    for definition in problem.names.definitions.values():
        if definition.name not in skipped and definition.name not in model.named_tables:
            left = on_plates(definition.name, definition.plates)
            left, right = as_linked(definition.name, left, definition.expression, problem, tex)
            # Without brackets, a condition's own sign would run on from the definition's.
            whole, binding = tex.spelled(right)
            whole = tex.bracket(whole) if binding < SUM and not isinstance(right, Vector) else whole
            pieces = tex.summands(right) if definition.plates and whole == tex.expression(right) else [whole]
            ranges = _ranges(definition.name, definition.plates, tex)
            by_case = typed_law(definition.name, definition.plates, ranges, problem, tex)
            lines += by_case or equation(left, equal([*pieces, *ranges]))
    if model.markov and model.markov.potentials:
        from mkdocs_bayes.explain.potentials import potential_product

        joint = tex.conditional("P", ends_of([symbol(name) for name in model.variables], _ITEMS_KEPT))
        lines += equation(joint, proportional(potential_product(tex, model.markov.potentials)))
    lines += (
        line for name, value in model.constants.items() if name not in codes for line in _value_lines(name, value, tex)
    )
    lines += _data_lines(tex, {each.observed for each in problem.names.summaries.values()})
    formulas: list[Block] = [Formula(lines)] if lines else []
    return [*formulas, *_on_state_labels(tex), *on_data(problem), *_on_independence(problem)]


def _left_out(problem: Problem) -> set[str]:
    """The middle of each long plate that was written out, and the members that depend on it, save the last."""
    model = problem.model
    long = [members for members in model.members.values() if len(members) > _MOST_MEMBERS]
    middle = {name for members in long for name in members[2:-1]}
    early = (model.variables[name] for members in long for name in members[1:2] if name in model.variables)
    return middle | {each.name for each in early if middle.intersection(each.parents)}


def _on_state_labels(tex: Typesetter) -> Iterator[Paragraph]:
    """Formulas keep the typed names of states, which tables and figures replace by their labels."""
    labels = tex.model.labels
    for name, variable in tex.model.variables.items() if labels else ():
        if isinstance(variable.domain, States) and not variable.domain.yes_no and not isinstance(variable.law, Table):
            states = (state.label for state in variable.domain.states[:_MOST_ITEMS])
            named = {state: labels[key] for state in states if (key := f"{name}={state}") in labels}
            languages = range(max(map(len, named.values()), default=0))
            if any(keys := tuple(_key_to_states(name, named, language) for language in languages)):
                yield Paragraph(Translations(keys))


def _key_to_states(name: str, labels: Mapping[str, Sequence[str]], language: int) -> str:
    """A label that only repeats its state is left out."""
    shown = ((state, texts[language if language < len(texts) else 0]) for state, texts in labels.items())
    return ", ".join(f"{name} = {state}: {label}" for state, label in shown if label != state)


def _on_independence(problem: Problem) -> Iterator[Paragraph]:
    """What the author states, and what a network assumes of its tables that have no parents."""
    model = problem.model
    if model.diagram:
        yield Paragraph(say("markov.observed_tables"))
    for group in model.independent:
        yield Paragraph(say("block.stated_independent", names=_names(group)))
    roots = [name for name, each in model.variables.items() if isinstance(each.law, Table) and not each.parents]
    is_stated = any(set(roots) <= set(group) for group in model.independent)
    if len(roots) > 1 and not is_stated and not has_only_marginals(model, problem.names):
        yield Paragraph(say("block.independent_roots", names=_names(roots)))


def _names(names: Sequence[str]) -> Inline:
    shown = names if len(names) <= _ITEMS_KEPT else [*names[:_ITEMS_KEPT], ""]
    return listed(Math(symbol(name)) if name else "…" for name in shown)


def _ranges(name: str, plates: Sequence[Plate], tex: Typesetter) -> list[str]:
    def values(plate: Plate) -> Iterable[object]:
        if plate is plates[0] and (levels := tex.model.levels.get(name)):
            return ends_of([tex.state(State(each)) for each in levels], _MOST_MEMBERS)
        if plate.span and len(plate.span) < _MOST_MEMBERS:
            return plate.span
        return (tex.expression(plate.low), r"\ldots", tex.expression(plate.high))

    return [rf"\quad({symbol(plate.index)} = {', '.join(map(str, values(plate)))})" for plate in plates]


def _listed(items: Sequence[str], opening: str = "", closing: str = "") -> list[str]:
    """A piece for each item, so that a long list wraps."""
    last = len(items) - 1
    return [(opening if at == 0 else "") + item + (closing if at == last else r",\,") for at, item in enumerate(items)]


def _shortened(items: Sequence[str]) -> Sequence[str]:
    return items if len(items) <= _MOST_ITEMS else [*items[:_ITEMS_KEPT], r"\ldots", items[-1]]


def _domain_lines(variable: Variable, tex: Typesetter) -> Iterator[Line]:
    name = on_plates(variable.name, variable.plates)
    match variable.domain:
        case Integers(low, high):
            yield Line(name, r"\in", [rf"\{{{low}, \ldots, {high}\}}"])
        case Interval(low, high) if is_discrete(variable) and isinstance(low, Fraction):
            last = f", {high}" if isinstance(high, Fraction) else ""
            yield Line(name, r"\in", [rf"\{{{low}, {low + 1}, \ldots{last}\}}"])
        case Interval(low, high):
            ends = (
                tex.expression(Number(end)) if isinstance(end, Fraction) else tex.number(end) for end in (low, high)
            )
            yield Line(name, r"\in", [tex.bracket(", ".join(ends))])
        case States(states, yes_no=False):
            yield Line(name, r"\in", _listed(_shortened([tex.state(state) for state in states]), r"\{", r"\}"))


def _variable_lines(variable: Variable, tex: Typesetter) -> Iterator[Line]:
    name, law = on_plates(variable.name, variable.plates), variable.law
    law = None if variable.name in tex.model.without_prior else law
    if isinstance(law, Table):
        return
    ranges = _ranges(variable.name, variable.plates, tex)
    yield from _domain_lines(variable, tex)
    match law:
        case Distribution() | Mixture():
            yield from equation(name, distributed_as([*prior_pieces(law, tex), *ranges]))
        case Rivals(priors):
            for count, prior in enumerate(priors):
                left = rf"\text{{vs}}\quad {name}" if count else name
                yield from equation(left, distributed_as([*prior_pieces(prior, tex), *ranges]))
        case Kernel(expression, joint) if not joint or variable.name == _holder(joint, tex):
            subject = [on_plates(each, variable.plates) for each in joint] or [name]
            yield from equation(tex.conditional("p", subject), proportional([tex.expression(expression), *ranges]))


def _holder(joint: Sequence[str], tex: Typesetter) -> str:
    """The variable of a joint prior that holds its formula."""
    laws = ((name, tex.model.variables[name].law) for name in joint)
    return next(
        (name for name, law in laws if isinstance(law, Kernel) and not isinstance(law.expression, Number)), joint[-1]
    )


def prior_pieces(law: Distribution | Mixture | PointMass, tex: Typesetter) -> list[str]:
    if isinstance(law, PointMass):
        return [rf"\delta_{{{tex.expression(law.value)}}}"]
    if isinstance(law, Distribution):
        return _distribution_pieces(law, tex)
    terms = zip(law.weights, law.components, strict=True)
    return [
        rf"{'{}+' if at else ''}{tex.number(weight)}\,{tex.distribution(part)}"
        for at, (weight, part) in enumerate(terms)
    ]


def _distribution_pieces(law: Distribution, tex: Typesetter) -> list[str]:
    """A long sum in its first argument may wrap."""
    terms = tex.summands(law.arguments[0][1]) if law.arguments and law.family in ("Normal", "LogNormal") else []
    if len(terms) < _MOST_MEMBERS - 1:
        return [tex.distribution(law)]
    rest = replace(law, arguments=((law.arguments[0][0], Name("x")), *law.arguments[1:]))
    opening, _, closing = tex.distribution(rest).replace(r"\left(x", "(x", 1).partition("(x")
    closing = closing.removesuffix(")").removesuffix(r"\right")
    return [f"{opening}({terms[0]}", *terms[1:-1], f"{terms[-1]}{closing})"]


def _value_lines(name: str, value: Fraction | float | Series, tex: Typesetter) -> list[Line]:
    if isinstance(value, Fraction):
        return equation(symbol(name), equal(tex.expression(Number(value))))
    if not isinstance(value, Series):
        return equation(symbol(name), numeral(tex, value))
    variable = None if tex.counts(name) else tex.model.variables.get(name)
    count = len(value) if len(value) <= _MOST_ITEMS else _ITEMS_KEPT
    is_computed = value.exact is None and value.source is None and value.labels is None
    if value.labels and name in tex.model.constants:
        items = [tex.state(State(label)) for label in value.labels[:count]]
    elif is_computed:
        items = [tex.number(each) for each in value.floats[:count].tolist()]
    else:
        items = [tex.expression(item) for item in items_of(value.first(count), variable.domain if variable else None)]
    if count == len(value):
        return equation(symbol(name), equal(_listed(items, "(", ")"), is_exact=not is_computed))
    members = rf"{symbol(name, '1')}, \ldots, {symbol(name, str(len(value)))}"
    return equation(members, equal(_listed([*items, r"\ldots"]), is_exact=not is_computed))


def _data_lines(tex: Typesetter, summarised: Collection[str]) -> Iterator[Line]:
    model = tex.model
    single = {name: datum.value for name, datum in model.data.items() if not isinstance(datum.value, Series)}
    for base, members in model.members.items():
        if len(members) > 1 and all(member in single for member in members):
            items = [tex.expression(single.pop(member)) for member in members]
            yield from equation(symbol(base), equal(_listed(_shortened(items), "(", ")")))
    for name, datum in model.data.items():
        if name in summarised:
            continue
        if isinstance(datum.value, Series):
            yield from _value_lines(name, datum.value, tex)
        elif name in single and len(single) <= _MOST_ITEMS:
            yield from equation(symbol(name), equal(tex.expression(datum.value)))
    if len(single) > _MOST_ITEMS:
        yield Line("", "", _listed(_shortened([tex.assignment(name, value) for name, value in single.items()])))
