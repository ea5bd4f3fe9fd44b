"""Events and questions as TeX, in the letters and signs that the author uses."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from bayes_core.model import questions as q
from bayes_core.model.expressions import (
    Expr,
    Is,
    Logic,
    Name,
    Not,
    State,
    conjuncts,
)
from bayes_core.model.facts import event_of
from bayes_core.model.laws import is_discrete
from bayes_core.model.model import Distribution, Model, States
from bayes_core.model.names import split_name
from bayes_core.model.scope import owner
from bayes_core.model.series import Series
from bayes_core.model.spelling import AND, ATOM, OR, POWER, SUM
from bayes_core.options import EventSigns
from bayes_core.structs import replace
from mkdocs_bayes.document import Inline, Math, Translations, say
from mkdocs_bayes.explain.formula_typesetter import FormulaTypesetter
from mkdocs_bayes.explain.symbols import symbol, text

_LONE_FRACTION = re.compile(r"(^|[<>=] |\\[lg]e )\\frac\{(\d+)\}\{(\d+)\}(?=$| [<>=]| \\[lg]e )")
_OF_A_RANGE = re.compile(r"[<>]|\\(?:[lgn]e|in|vee|cup)\b")
_CAPITAL = re.compile("[A-Z][0-9,]*'*")
_FEWEST_GATHERED = 4
_USUAL_SIGNS = EventSigns()


def _flattened(tex: str) -> str:
    """Inside P(…), a fraction that stands alone reads better on one line: θ > 1/2."""
    return _LONE_FRACTION.sub(r"\1\2/\3", tex) if r"\frac" in tex else tex


class Typesetter(FormulaTypesetter):
    """Sets all of one block's mathematics."""

    def label(self, name: str) -> Inline:
        """What readers see for a variable, outside formulas."""
        labels = self.model.labels.get(name)
        return Translations(labels) if labels else Math(self.name(name))

    def state_label(self, variable: str, state: str) -> Inline:
        """What readers see for a state, outside formulas."""
        labels = self.model.labels.get(f"{variable}={state}")
        if labels:
            return Translations(labels)
        if state not in ("true", "false"):
            return state
        word = self._truth(variable, holds=state == "true")
        return say(f"block.{state}") if word in (None, state) else word

    def _truth(self, name: str, *, holds: bool) -> str | None:
        """The word that the author sets this yes/no variable equal to, if any."""
        if not self.options.style.truths:
            return None
        base = split_name(name).base.removesuffix("_")
        return next((words[not holds] for each, words in self.options.style.truths if each == base), None)

    def _typed_state(self, name: str, state: State) -> State:
        if state.label not in ("true", "false"):
            return state
        word = self._truth(name, holds=state.label == "true")
        return replace(state, label=word or state.label)

    def shorthand(self, name: str) -> str | None:
        """`j` for a yes/no `J`, as textbooks write it, unless something else is called `j`."""
        variable = self.model.variables.get(name)
        if variable is None or not (isinstance(variable.domain, States) and variable.domain.yes_no):
            return None
        lower = name.lower()
        if self.is_event(name) or self._truth(name, holds=True):
            return None
        if _CAPITAL.fullmatch(name) and not self._is_taken(lower):
            return symbol(lower)
        return None

    def is_event(self, name: str) -> bool:
        """Whether the author writes this yes/no variable as an event, by its name alone."""
        if not (self.model.facts or self.options.signs != _USUAL_SIGNS or self.options.wants_tree):
            return False
        domain = self.model.variables[name].domain if name in self.model.variables else None
        return isinstance(domain, States) and domain.yes_no and not self._truth(name, holds=True)

    def _complement(self, event: str) -> str:
        match self.options.signs.complement:
            case "¬":
                return rf"\neg {event}"
            case "~":
                return rf"{{\sim}}{event}"
            case "bar":
                return rf"\overline{{{event}}}"
            case mark:
                base = f"{{{event}}}" if "^" in event and not event.endswith(")") else event
                return base + (r"^{\prime}" if mark == "'" else f"^{{{mark}}}")

    def spelled(self, node: Expr) -> tuple[str, int]:
        match node:
            case Is(Name(name), (_,)) if self.is_event(name):
                return self.membership(node), POWER
            case Not(operand) if self.options.signs.complement != "¬":
                is_covered = self.options.signs.complement == "bar"
                return self._complement(self.expression(operand, OR if is_covered else ATOM)), POWER
            case Logic(connective, operands, written=None) if self.options.signs.are_sets:
                sign, binding = (r" \cup ", OR) if connective == "or" else (r" \cap ", AND)
                return sign.join(self.expression(each, POWER) for each in operands), binding
        return super().spelled(node)

    def _side(self, terms: q.Terms) -> list[str]:
        """An author who writes sets has ∩ in place of commas."""
        are_events = len(terms.items) > 1 and len(terms.items) == len(terms.events) + len(terms.fixed)
        if not (self.options.signs.are_sets and are_events and all(self.is_event(each.name) for each in terms.fixed)):
            return self.terms(terms)
        return [r" \cap ".join(self.expression(each, POWER) for each in conjuncts(event_of(terms)))]

    def counts(self, name: str) -> bool:
        """Whether this is a Bernoulli trial under a parameter, whose outcomes formulas add up as 1 and 0."""
        variable = self.model.variables.get(name)
        if variable is None or not isinstance(variable.law, Distribution) or variable.law.family != "Bernoulli":
            return False
        domains = (self.model.variables[parent].domain for parent in variable.parents)
        return not all(isinstance(domain, States) and domain.yes_no for domain in domains)

    def assignment(self, name: str, value: Expr | Series) -> str:
        """A variable at one value, as it stands inside P(…)."""
        if isinstance(value, Series):
            steps = self.model.rolled.chain.steps_of(name) if self.model.rolled else ()
            return symbol(name, f"{steps[0]}:{steps[len(value) - 1]}" if steps else "")
        if isinstance(value, State) and name == "+":
            return "{+}" if value.number else "{-}"
        if isinstance(value, State) and self.counts(name):
            return f"{symbol(name)}{{=}}{value.number}"
        if isinstance(value, State) and self.is_event(name):
            return symbol(name) if value.number else self._complement(symbol(name))
        if isinstance(value, State) and (short := self.shorthand(name)):
            if self.options.style.has_signed_values:
                return ("{+}" if value.number else "{-}") + short
            return short if value.number else rf"\neg {short}"
        value = self._typed_state(name, value) if isinstance(value, State) else value
        return f"{symbol(name)}{{=}}{_flattened(self.expression(value))}"

    def term(self, term: q.Term) -> str:
        match term:
            case q.Free(name):
                return self.name(name)
            case q.Fixed(name, value):
                return self.assignment(name, value)
            case q.Do(conditioned):
                return rf"\mathrm{{do}}({self.term(conditioned)})"
        return _flattened(self.expression(term.condition))

    def before_law(self, given: q.Terms) -> list[str]:
        """What is given, as it stands in `θ | y ∼ …`."""
        return self.terms(given)

    def terms(self, terms: q.Terms) -> list[str]:
        """A long run of observations keeps its ends."""
        items = self._gathered(terms.items)
        if len(items) > 8:
            return [*map(self.term, items[:3]), r"\ldots", self.term(items[-1])]
        return [self.term(term) for term in items]

    def _gathered(self, items: Sequence[q.Term]) -> Sequence[q.Term]:
        """`y` for all the data of a long plate that was written out."""
        data = self.model.data
        for base, members in self.model.members.items():
            if _FEWEST_GATHERED <= len(members) <= len(items) and all(member in data for member in members):
                whole = {q.Fixed(member, data[member].value) for member in members}
                if whole.issubset(items):
                    items = list(dict.fromkeys(q.Free(base) if item in whole else item for item in items))
        return items

    def unused(self, *letters: str) -> str:
        """The first of these letters that is no name of the author's."""
        return next((each for each in letters if not self._is_taken(each)), rf"\tilde{{{letters[0]}}}")

    def _is_taken(self, name: str) -> bool:
        model = self.model
        return name in model.variables or name in model.constants or name in model.derived or name in model.symbols

    @property
    def density(self) -> str:
        """The author's letter for a density, or else p, which gives way to a parameter of that name."""
        return symbol(own) if (own := self.options.style.density) else self.unused("p", "f")

    def _probability(self, subject: str) -> str:
        """An author who writes only f or π means by it a variable's masses, and never the probability of a range."""
        style = self.options.style
        if style.probability == "Pr":
            return r"\mathrm{Pr}"
        return style.probability or (self.density if style.density and not _OF_A_RANGE.search(subject) else "P")

    def conditional(self, function: str, subject: Iterable[str], given: Iterable[str] = ()) -> str:
        """`P(a, b | c)`, from parts that are TeX already."""
        asked, condition = ", ".join(subject), ", ".join(given)
        function = self.density if function == "p" else self._probability(asked) if function == "P" else function
        return f"{function}({asked}" + (rf" \mid {condition})" if condition else ")")

    def query(self, query: q.Query) -> str:
        match query:
            case q.Probability(subject, given):
                return self.conditional("P", self._side(subject), self._side(given))
            case q.Summary(statistic, quantity, given, level):
                function = "E" if statistic == "E" else rf"\mathrm{{{statistic}}}"
                function += "" if level is None else f"_{{{self.percent(level)}}}"
                return self.conditional(function, [self.expression(quantity, SUM)], self.terms(given))
            case q.BayesFactor(hypothesis, given):
                return self.conditional(r"\mathrm{BF}", self.terms(hypothesis), self.terms(given))
            case q.Marginals(names, given) | q.MostProbable(names, given):
                function = r"\mathrm{MAP}" if isinstance(query, q.MostProbable) else r"\mathrm{marginals}"
                asked = self.terms(q.Terms(tuple(map(q.Free, names))))
                return self.conditional(function, asked or ["{*}"], self.terms(given))
            case q.Separation(left, right, names):
                sides = [", ".join(map(symbol, side)) for side in (left, right, names)]
                return rf"{sides[0]} \perp {sides[1]}" + (rf" \mid {sides[2]}" if names else "")
            case q.Blanket(name):
                return rf"\mathrm{{MB}}({symbol(name)})"
            case q.Adjust(causes, effect):
                cause = symbol(causes[0]) if len(causes) == 1 else rf"\{{{', '.join(map(symbol, causes))}\}}"
                return rf"\mathrm{{adjust}}({cause} \to {symbol(effect)})"
            case q.Relatives(relation, name):
                return rf"\mathrm{{{relation}}}({symbol(name)})"
            case q.Moralize():
                return r"\mathrm{moralize}"
            case q.Repeated(index, values, pattern):
                shown = values if len(values) < _FEWEST_GATHERED else (values[0], r"\ldots", values[-1])
                return rf"{self.expression(pattern)}\quad({symbol(index)} = {', '.join(map(str, shown))})"
            case q.Composite(function, quantities, given):
                asked = list(map(self.expression, quantities)) or ["{*}"]
                return self.conditional(
                    function if function == "P" else rf"\mathrm{{{function}}}", asked, self.terms(given)
                )
            case q.BestAction(function, decision, expected):
                return rf"\operatorname{{{function}}}_{{{symbol(decision)}}} {self.query(expected)}"
            case q.Stationary(name):
                return rf"\mathrm{{stationary}}({symbol(name)})"
            case q.Arithmetic(expression):
                return self.expression(expression)
        names = tuple(self.model.variables)
        return self.conditional("P", self.terms(q.Terms(tuple(map(q.Free, names)))))

    def membership(self, node: Is) -> str:
        if len(node.states) == 1 and isinstance(node.variable, Name):
            return self.assignment(node.variable.name, node.states[0])
        variable, states = self.expression(node.variable, POWER), list(map(self.state, node.states))
        return f"{variable}{{=}}{states[0]}" if len(states) == 1 else self.in_set(variable, states)

    def leaf(self, node: Expr) -> str:
        if isinstance(node, q.Asked):
            return self.query(node.query)
        return self._pattern(node) if isinstance(node, q.Pattern) else super().leaf(node)

    def _pattern(self, node: q.Pattern) -> str:
        head, items = node.head, list(map(self.expression, node.items))
        if head == "⊥":
            left, right, given = (", ".join(map(self.expression, side.children())) for side in node.items)
            return rf"{left} \perp {right}" + (rf" \mid {given}" if given else "")
        if head[0] in "([{":
            return head[0].replace("{", r"\{") + ", ".join(items) + head[1].replace("}", r"\}")
        if sign := {":": "{:}", "in": r" \in ", "->": r" \to ", "*": "{*}"}.get(head):
            return sign.join(items) or sign
        function = symbol(head) if len(head) == 1 else text(head)
        return self.conditional("P" if head == "p" else function, items, map(self.expression, node.given))


def letter_for(model: Model, terms: q.Terms) -> str:
    """`p` where a continuous variable is held at a value, since that has a density and no probability."""
    held = (name for term in terms.fixed if (name := owner(model, term.name)))
    return "P" if all(is_discrete(model.variables[name]) or not model.variables[name].law for name in held) else "p"
