"""Other spellings of questions: `HPDI`, `MPE(e)`, `odds(H | D)`, `U[1:3]`, and a sample that was given in summary."""

from __future__ import annotations

from unicodedata import normalize

from bayes_core.errors import NotationError
from bayes_core.model.expressions import Binary, Compare, Expr, Index, Logic, Name, Not, Number, number, rewrite
from bayes_core.model.model import Integers, States
from bayes_core.model.names import family_name
from bayes_core.notation.parsing.member_ranges import with_ranges_listed
from bayes_core.notation.parsing.statements import PROBABILITY
from bayes_core.notation.resolving.functions import total
from bayes_core.notation.resolving.resolve import Resolver
from bayes_core.notation.resolving.states import listed_states
from bayes_core.notation.resolving.vocabulary import Vocabulary
from bayes_core.notation.syntax import Apply, Syntax

_MOST_TERMS = 12
_SYNONYMS = {
    "pi": "CI",
    "hpdi": "HDI",
    "hpd": "HDI",
    "v": "Var",
    "variance": "Var",
    "std": "SD",
    "σ": "SD",
    "prob": "P",
}


def plain_question(asked: Expr, names: Vocabulary) -> Expr:
    def rule(node: Expr) -> Expr:
        if isinstance(node, Index) and node.name in ("E", "Var", "V", "SD") and not names.knows(node.name):
            node = Apply(node.name, node.indices)
        if not isinstance(node, Apply) or node.function in (*names.tables, *names.parameters):
            return node
        match node.function.lower():
            case "mpe" if not node.given:
                return Apply("MAP", (Syntax("*"),), tuple(each for each in node.arguments if each != Syntax("*")))
            case "mpe":
                return Apply("MAP", node.arguments, node.given)
            case "odds" if node.arguments:
                event = node.arguments[0] if len(node.arguments) == 1 else Logic("and", node.arguments)
                return Binary("/", Apply("P", node.arguments, node.given), Apply("P", (Not(event),), node.given))
            case "e" if quantity := _centred_and_squared(node):
                return Apply("Var", (quantity,))
            case word if word in _SYNONYMS:
                node = Apply(_SYNONYMS[word], node.arguments, node.given)
        return _over_condition(node, names) or node

    plain = rewrite(with_ranges_listed(asked, Resolver(names).constant, names.lists), rule)
    return _with_samples(plain, names) if names.summaries else plain


def _centred_and_squared(mean: Apply) -> Expr | None:
    """The X of `E((X - E(X))^2)`."""
    match mean:
        case Apply(_, (Binary("^", Binary("-", quantity, Apply("E", (inner,), ())), Number(2)),), ()):
            return quantity if inner == quantity else None
    return None


def _over_condition(outer: Apply, names: Vocabulary) -> Expr | None:
    """`E(E(X | Y))`, `E(Var(X | Y))` and `Var(E(X | Y))`, as sums over the states of Y."""
    match outer:
        case Apply("E" | "Var", (Apply("E" | "Var", (_,), given) as inner,), known) if set(known) < set(given):
            condition, *others = (each for each in given if each not in known)
        case _:
            return None
    if others or not isinstance(condition, Name) or not (owner := names.owner(condition.name)):
        return None
    if condition.name in names.plates or inner.function == outer.function == "Var":
        return None
    mean, domain = Apply("E", inner.arguments, known), names.domains[owner]
    if isinstance(domain, Integers) and domain.high - domain.low < _MOST_TERMS:
        domain = listed_states(domain)
    if not isinstance(domain, States) or len(domain.states) > _MOST_TERMS:
        return mean if inner.function == outer.function else None
    terms = []
    for state in domain.states:
        case = Compare((condition, Name(state.label, state.label)), ("=",))
        value: Expr = Apply(inner.function, inner.arguments, (case, *known))
        value = value if outer.function == "E" else Binary("^", Binary("-", value, mean), number(2))
        terms.append(Binary("*", value, Apply("P", (case,), known)))
    return total(terms)


def _with_samples(node: Expr, names: Vocabulary) -> Expr:
    """A sample in summary is known as a whole, after the bar or in `P(y)`, and by the statistics that were given."""

    def whole(term: Expr) -> Expr:
        name = term.name if isinstance(term, Name) else ""
        summary = names.summaries.get(name if name in names.summaries or names.knows(name) else name.upper())
        # Where the mean alone is sufficient, to know ȳ is to know the sample.
        unbarred = names.summaries.get(normalize("NFD", name).removesuffix("\u0304"))
        if not (summary or names.knows(name)) and unbarred and unbarred.statistics.keys().isdisjoint(("sd", "var")):
            summary = unbarred
        return Name(summary.observed) if summary else _with_samples(term, names)

    match node:
        case Apply(function, (Name(name),), ()) if (
            name in names.summaries and function in names.summaries[name].statistics
        ):
            return names.summaries[name].statistics[function]
        case Apply(function, arguments, given):
            is_evidence = function in PROBABILITY
            subject = (whole(each) if is_evidence else _with_samples(each, names) for each in arguments)
            return Apply(function, tuple(subject), tuple(map(whole, given)))
        case Name(name) | Index(name):
            if sample := next((each for each in (name, family_name(name)) if each in names.summaries), None):
                raise NotationError("spellings.member_of_summary", name=sample)
    return node.with_children(tuple(_with_samples(each, names) for each in node.children()))
