"""Finds the chains on a page, and holds each side against the nearest one before it that has a value."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from bayes_core.model.model import Mixture, Table
from bayes_core.structs import replace
from lines import families
from lines.evaluation import TRIALS, Evaluator
from lines.integration import Scope
from lines.joint import key_of
from lines.tex import UnreadableError, parse, parse_terms, walk
from mkdocs_bayes import document as d

APPROX, PROPTO, SIM, ROUGHLY_SIM = r"\approx", r"\propto", r"\sim", r"\mathrel{\dot{\sim}}"
_SIGNS = ("=", APPROX, PROPTO, SIM, ROUGHLY_SIM)
_PR = r"\mathrm{Pr}"
_RUN_ON = re.compile(r"\{\}(=|\\approx) ")


@dataclass
class Chain:
    """`sides` are (sign, TeX); the first has no sign. `place` is the path of sections, folds and steps down to it."""

    place: tuple
    sides: list
    reasons: list = field(default_factory=list)
    implied: tuple = ()
    derivation: int = 0


@dataclass
class Verdict:
    checked: int = 0
    definitions: int = 0
    unread: Counter = field(default_factory=Counter)
    false: list = field(default_factory=list)


def _tree(tex):
    try:
        return parse(tex)
    except UnreadableError:
        return None


def _with_states(tex):
    """On a page of sets, a capital is an event, and a raised c makes its complement."""

    def spelled(event):
        return rf"{event[1]}{{=}}\text{{{'false' if event[2] else 'true'}}}"

    return re.sub(r"(?<![\w\\{])([A-OQ-Z](?:_\{\d+\})?)(\^\{[cC]\})?", spelled, tex)


def _phrases(text):
    if isinstance(text, d.Phrase):
        yield text.key, dict(text.slots)
    for item in getattr(text, "items", ()):
        yield from _phrases(item)


class Page:
    def __init__(self, problem, document):
        self.chains, self.definitions, self.derivation = [], [], 0
        self.has_sets = problem.options.signs.are_sets
        for at, section in enumerate(document.sections):
            self._read(section.body, (at,), ())
        self.tolerance = 5 * 10.0 ** (1 - problem.options.digits)
        self.is_laplace = problem.options.method == "laplace"
        laws = [each.law for each in problem.model.variables.values()]
        has_symbolic_cells = any(isinstance(law, Table) and law.symbolic for law in laws)
        self.evaluator = Evaluator(problem, self._ranges() | {None: (0.1, 0.4) if has_symbolic_cells else (1.5, 3.0)})
        self.has_statement = document.sections[0].heading is None and (
            len(document.sections) > 1 or not problem.questions
        )
        if any(isinstance(law, Mixture) for law in laws):
            self._define("one component", (0,), True)

    def _define(self, key, place, meaning):
        self.definitions.append((key, place, self.derivation, meaning))

    def _read(self, blocks, place, implied):
        for at, block in enumerate(blocks):
            # Each closed form has letters of its own.
            self.derivation += getattr(getattr(block, "title", None), "key", None) == "conjugate.prior_title"
            if isinstance(block, d.Formula):
                self._read_formula(block, place, implied)
            for key, slots in _phrases(getattr(block, "text", None)):
                if key == "network.evidence" and all(terms := [_tree(each.tex) for each in slots["terms"].items]):
                    self._define(slots["letter"].tex + ",", place, terms)
                if (
                    key == "quadrature.call_it"
                    and (own := _tree(slots["f"].tex))
                    and (product := _tree(self.chains[-1].sides[-1][1]))
                ):
                    self._define_function(own, product, place)
                if key == "beliefs.narrowed":
                    implied += (parse(slots["event"].tex),)
            # A fold that is headed by a hypothesis is worked under it.
            case = isinstance(getattr(block, "summary", None), d.Math) and _tree(block.summary.tex)
            inner = (*implied, case) if case and case[0] in ("compare", "not", "symbol") else implied
            self._read(getattr(block, "body", ()), (*place, at), inner)

    def _read_formula(self, formula, place, implied):
        for line in formula.lines:
            text = " ".join(getattr(each, "tex", each) for each in line.pieces)
            if (
                not line.left
                and not line.relation
                and (givens := re.findall(r"(\S+?(?:\\prime \})?) (=|\\approx) (.*?)(?:,\\ +|$)", text))
            ):
                for name, sign, value in givens:
                    self._define_symbol(name, sign, value, place)
            text, line = text.replace(_PR, "P"), replace(line, left=line.left.replace(_PR, "P"))
            if self.has_sets:
                text, line = _with_states(text), replace(line, left=_with_states(line.left))
            first, *rest = _RUN_ON.split(text)
            if line.left or not line.relation:
                self.chains.append(
                    Chain(place, [("", line.left)] if line.left else [], implied=implied, derivation=self.derivation)
                )
            chain = self.chains[-1]
            chain.sides += [(line.relation, first), *zip(rest[::2], rest[1::2], strict=True)]
            chain.reasons += _phrases(line.reason)
            if line.left and line.relation in ("=", APPROX):
                self._define_symbol(line.left, line.relation, first, place)
        # A new factor is the sum that is underlined in the line before it appears.
        underlined = [
            [each.tex for each in line.pieces if getattr(each, "underlined", False)] for line in formula.lines
        ]
        if len(underlined) == 2 and all(underlined) and (meaning := _tree(" ".join(underlined[0]))):
            self._define_function(parse(underlined[1][0]), meaning, place)

    def _define_symbol(self, left, sign, right, place):
        own, meaning = _tree(left), _tree(right)
        if own and own[0] == "apply" and key_of(own[1]) in ("f", "g", "h") and meaning:
            self._define_function(own, meaning, place)
        elif own and own[0] != "number" and (key := key_of(own)):
            if meaning:
                self._define(key, place, (meaning, sign == APPROX, place == (0,)))
            elif re.fullmatch(r"\([^()]*\)", right.strip()) and "dots" not in right:
                for k, part in enumerate(parse_terms(right.strip()[1:-1])[0], 1):
                    self._define(f"{key}_{k}", place, (part, sign == APPROX, False))

    def _define_function(self, own, meaning, place):
        if own[0] == "apply":
            self._define(key_of(own[1]) + "()", place, partial(self._called, meaning))
        else:
            self._define(key_of(own), place, (meaning, False, False))

    def _called(self, meaning, terms, scope):
        return self.evaluator.value(meaning, scope.given(self.evaluator.conditions(terms, scope)[0]))

    def _ranges(self):
        """Where a symbol with no value is drawn from, by the part that it plays."""
        ranges = {}
        for tree in (each for chain in self.chains for _, tex in chain.sides for each in walk(_tree(tex))):
            if tree[:2] == ("call", "binom"):
                ranges |= {key_of(tree[2][0]): (20, 30), key_of(tree[2][1]): (2, 9)}
            if tree[0] == "integral" and tree[2]:
                ranges |= {key_of(tree[2][0]): (0.1, 0.4), key_of(tree[2][1]): (0.6, 0.9)}
        return ranges

    def _meaning(self, chain, local, key):
        """The chain's own, or else the first definition in the nearest fold, derivation or question."""
        if key in local:
            return local[key]
        if key == self.evaluator.joint.tex.density + "()":
            return None
        is_factor = re.fullmatch(r"(f|g|\\tau|\\psi)_\d+(\(\))?", key)

        def distance(place, derivation):
            shared = next(
                (k for k, (a, b) in enumerate(zip(place, chain.place, strict=False)) if a != b),
                min(len(place), len(chain.place)),
            )
            if is_factor:
                return place > chain.place, -shared, [-each for each in place]
            return -min(shared, max(len(place) - 1, 1)), abs(derivation - chain.derivation), -place[0]

        found = [each[1:] for each in self.definitions if each[0] == key and each[1][0] <= chain.place[0]]
        return min(found, key=lambda each: distance(*each[:2]))[2] if found else None

    def _local(self, chain):
        """The letters that a chain's reasons introduce, and the normalising constant."""
        left, local, evaluator = _tree(chain.sides[0][1]), {}, self.evaluator
        given = left[3] if left and left[0] in ("apply", "call") else ()

        def cdf(quantity, terms, scope):
            if evaluator.variables_in(terms[0], scope):
                scope = scope.given({"bound": evaluator.value(terms[0], scope)})
                terms = [("symbol", "bound", ())]
            return evaluator.probability([("compare", r"\le", quantity, terms[0])], given, scope, is_density=False)

        def named_cdf(law, terms, scope):
            family, *parameters = families.scipy_family(*evaluator.law(law, scope))
            if (value := family.cdf(evaluator.value(terms[0], scope), *parameters)) > 1 - 1e-9:
                raise UnreadableError("beyond a float's range")
            return value

        for key, slots in chain.reasons:
            if key == "events.cdf":
                local[slots["cdf"].tex + "()"] = partial(cdf, parse(slots["quantity"].tex))
            if key == "events.cdfs":
                heads = (each[1] for each in walk(parse(chain.sides[1][1])) if each[0] == "apply" and each[1][2])
                local |= {key_of(head) + "()": partial(cdf, head[2][0]) for head in heads}
            if key == "conjugate.cdf":
                local[slots["function"].tex + "()"] = partial(named_cdf, parse(slots["law"].tex))
            if key.endswith("_of") and "law" in slots:
                local |= self._parameters(chain, parse(slots["law"].tex), left)
        if left and left[0] == "apply" and key_of(left[1]) == "P" and given:
            for _, tex in chain.sides:
                if letter := re.match(r"\{(\\alpha|\\eta|\\kappa)\}\\, ", tex):
                    local[letter[1]] = (("/", ("number", 1.0), ("apply", left[1], given, ())), False, False)
        return local

    def _parameters(self, chain, law, left):
        """The letters of a family's formula stand for the parameters that were last stated for the quantity."""
        for earlier in reversed(self.chains[: next(k for k, each in enumerate(self.chains) if each is chain)]):
            if (
                left
                and earlier.sides[1:]
                and earlier.sides[1][0] in (SIM, ROUGHLY_SIM)
                and (stated := _tree(earlier.sides[-1][1]))
            ):
                subject, given = parse_terms(earlier.sides[0][1])
                if (subject, bool(given), stated[:2]) == (left[2], bool(left[3]), law[:2]):
                    pairs = zip(
                        *([each[2] if each[0] == "keyword" else each for each in tree[2]] for tree in (law, stated)),
                        strict=True,
                    )
                    return {key_of(letter): (value, "." in earlier.sides[-1][1], False) for letter, value in pairs}
        return {}

    def _value(self, function, values):
        """The side's value in each trial, and what it rests on."""
        evaluator = self.evaluator
        evaluator.notes = set()
        value = np.broadcast_to(function(Scope(values)), TRIALS)
        notes = set(evaluator.notes)
        if "numerical" in notes and not (
            value.any()
            and np.allclose(
                value,
                function(Scope(values, is_fine=False)),
                2e-5,
                1e-9 * np.nan_to_num(abs(value)).max(),
                equal_nan=True,
            )
        ):
            raise UnreadableError("too sharp or too heavy-tailed for the test's own quadrature")
        if not np.isfinite(value).any() or ("point" not in values and evaluator.varied and not value.any()):
            raise UnreadableError("beyond a float's range")
        return value, notes

    def _distributed(self, chain, values):
        """`θ | X ∼ Beta(…)` is a chain of densities, taken within the bulk of the last law."""
        evaluator, (subject, given) = self.evaluator, parse_terms(chain.sides[0][1])
        key, scope, last = key_of(subject[0]), Scope(values), parse(chain.sides[-1][1])
        law = next(each for each in walk(last) if each[0] == "call")
        node = evaluator.joint.nodes.get(key)
        if node and law[1] not in families.OTHER_FAMILIES:
            family, *parameters = families.scipy_family(*evaluator.law(law, scope))
            values[key] = family.ppf(np.linspace(0.15, 0.85, TRIALS), *parameters)
        scope = Scope(values)
        is_state = node and node.states and law[1] == "Categorical"
        values["point"] = (
            evaluator.joint.position(key, scope) + 1
            if is_state
            else evaluator.joint.value_of(key, scope)
            if node
            else evaluator.value(subject[0], scope)
        )
        return partial(evaluator.probability, subject, given, is_density=not (node and node.is_discrete))

    def _check(self, chain, verdict):
        evaluator, signs = self.evaluator, [sign for sign, _ in chain.sides]
        left, values = _tree(chain.sides[0][1]), {"index j": 2}
        evaluator.definition, evaluator.implied, evaluator.varied = (
            partial(self._meaning, chain, self._local(chain)),
            chain.implied,
            None,
        )
        if PROPTO in signs and left and left[0] == "apply":
            own = [evaluator.joint.owners.get(key, key) for key in evaluator.variables_in(left[2], Scope(values))]
            evaluator.varied = [key for key in own if key not in evaluator.joint.known] or None
        is_law = signs[1] in (SIM, ROUGHLY_SIM)
        above, since, why = None, [], None
        for at, (sign, tex) in enumerate(chain.sides):
            since.append(APPROX if is_law and "." in tex else sign)
            try:
                function = (
                    self._distributed(chain, values) if is_law and not at else partial(evaluator.value, parse(tex))
                )
                value, notes = self._value(function, values)
                if above and ("seeded" in notes) != ("seeded" in above[1]):
                    above, why = None, "a symbol that only words define"
            except UnreadableError as error:
                why = error.args[0]
                verdict.unread[why] += bool(at)
                continue
            if above is None and at == 1 and chain.sides[0][1].startswith("1/"):
                verdict.definitions += 1
            elif above is None:
                verdict.unread[why] += bool(at)
            elif at == 1 and self._is_definition(left, tex):
                verdict.definitions += 1
            else:
                tolerance = (
                    self.tolerance * (10 if is_law else 1)
                    if {APPROX, ROUGHLY_SIM} & {*since} or "rounded" in notes | above[1]
                    else 1e-4
                    if "numerical" in notes | above[1]
                    else 1e-10
                )
                if _agree(above[0], value, tolerance, is_proportional=PROPTO in since):
                    verdict.checked += 1
                else:
                    verdict.false.append(
                        f"{chain.sides[0][1]}: {above[2]}  {sign}  {tex}\n  but {above[0]} and {value}"
                    )
            above, since = (value, notes, tex), [APPROX] if is_law and "." in tex else []

    def _is_definition(self, left, tex):
        """Whether the line gave its left side the meaning that it was held against."""
        if left and left[0] == "apply":
            found = self.evaluator.definition(f"{key_of(left[1])}()")
            return bool(found) and found.args[0] == _tree(tex)
        found = left and key_of(left) and self.evaluator.definition(key_of(left))
        return bool(found) and found[0] == _tree(tex)

    def verdict(self):
        verdict = Verdict()
        with np.errstate(all="ignore"):
            for chain in self.chains:
                is_statement = self.has_statement and chain.place == (0,)
                # A Normal that is printed as an approximation does not claim to be the posterior.
                is_statement |= self.is_laplace and any(sign == ROUGHLY_SIM for sign, _ in chain.sides)
                if not is_statement and chain.sides[1:] and all(sign in _SIGNS for sign, _ in chain.sides[1:]):
                    self._check(chain, verdict)
        return verdict


def _agree(above, below, tolerance, *, is_proportional):
    kept = np.isfinite(above) & np.isfinite(below)
    above, below = above[kept], below[kept]
    if is_proportional and below.any():
        below = below * (above / below)[np.argmax(abs(below))]
    return kept.any() and np.allclose(above, below, tolerance, 1e-100)
