"""Inputs past each limit. A block reads its files from the working directory, where it writes them."""

from __future__ import annotations

import gzip
from collections.abc import Callable
from itertools import combinations, islice, product
from pathlib import Path
from random import Random
from string import ascii_letters
from typing import NamedTuple

from benchmarks import problems

# Past these, floats take the place of fractions, or a list of errors ends.
NOT_REFUSALS = {"EXACT_ROWS", "EXACT_BITS", "REPORTED_ERRORS"}


class Oversized(NamedTuple):
    """`make` gives a block of so many `unit`s, which is refused with the message `key` at both `sizes`."""

    limit: str
    key: str
    unit: str
    sizes: tuple[int, int]
    make: Callable[[int], str]


def _each(pattern: str, count: int, between: str = "\n") -> str:
    """`#` stands for 1, 2, 3 and so on, and `@` for the number before."""
    return between.join(pattern.replace("#", str(k + 1)).replace("@", str(k)) for k in range(count))


def _use(name: str, text: str) -> str:
    Path(name).write_text(text, "utf-8")
    return f"use: {name}"


def _rows(header: str, count: int, cells: Callable[[int], object]) -> str:
    Path("rows.csv").write_text(header + "\n" + "".join(f"{cells(k)}\n" for k in range(count)), "utf-8")
    return "data: rows.csv\n"


def _noise(row: int) -> float:
    return round(row * row * 0.618034 % 1, 6)


def _seeded(make: Callable[[Random, int], str]) -> Callable[[int], str]:
    return lambda size: make(Random(0), size)


def _nested_files(depth: int) -> str:
    return [_use(f"f{k}.bayes", f"use: f{k - 1}.bayes" if k else "P(A) = 0.5") for k in range(depth)][-1]


def _compressed(megabytes: int) -> str:
    Path("large.bif.gz").write_bytes(gzip.compress(b" " * 2**20) * megabytes)
    return "use: large.bif.gz"


def _short_arrows(count: int) -> str:
    names = ["".join(each) for each in product("ABCDFGHJKLMNQRSTWXYZ", ascii_letters)]
    return "\n".join(f"{a}->{b}" for a, b in islice(combinations(names, 2), count)).replace("Ap", "A_p")


def _bif(nodes: int, states: int = 2, parents: int = 0, tables: int = 1, opening: str = "") -> str:
    """The last `tables` nodes have the first `parents` for theirs."""
    listed, given = _each("s#", states, ", "), "|" * bool(parents) + _each("X#", parents, ", ")
    cells = " ".join([str(1 / states)] * min(states ** (parents + 1), 2**21))
    families = "".join(f"probability (X{nodes - k} {given}) {{ table {cells}; }}\n" for k in range(tables))
    return _use(
        "n.bif", opening + _each(f"variable X# {{ type discrete [{states}] {{{listed}}}; }}\n", nodes) + families
    )


def _chain(steps: int, states: int = 2) -> str:
    shares = ", ".join([f"1/{states}"] * states)
    moves = f"P(S[t] | S[t-1]) = for t in 1..{steps}\n" + _each(f"  s#: {shares}", states)
    return f"S[t] in {{{_each('s#', states, ', ')}}} for t in 0..{steps}\nP(S[0]) = {shares}\n{moves}\nP(S[{steps}])"


def _pairs(count: int, states: int = 2, copies: int = 1) -> str:
    """Each pair of causes has an observed effect, so that eliminating one cause ties all the others."""
    lines, effects = [f"X[i] ~ Binomial({states - 1}, 0.4) for i in 1..{count * copies}"], []
    for copy, (a, b) in product(range(copies), combinations(range(1, count + 1), 2)):
        effects.append(f"Y{len(effects)}")
        lines.append(f"{effects[-1]} ~ Bernoulli(1 / (2 + X{a + copy * count} + X{b + copy * count}))")
    return "\n".join(lines) + f"\nmethod: elimination\nP({', '.join(effects)})"


def _crossed(size: int, rows: int) -> str:
    draw = Random(0)
    data = _rows("g,h,y", rows, lambda k: f"{k % size + 1},{draw.randint(1, size)},{_noise(k)}")
    laws = f"a[j] ~ Normal(0, 1) for j in 1..{size}\nb[k] ~ Normal(0, 1) for k in 1..{size}\n"
    return f"{data}{laws}y ~ Normal(a[g] + b[h], 1)\nE(a1 | y)"


def _normal_groups(size: int, spread: str = "τ") -> str:
    data = _rows("y", size, _noise)
    laws = f"θ[j] ~ Normal(μ, {spread}) for j in 1..{size}\ny[j] ~ Normal(θ[j], 1) for j in 1..{size}\n"
    return f"{data}μ ~ Normal(0, 5)\n" + "τ ~ HalfNormal(5)\n" * (spread == "τ") + laws


def _logistic_groups(size: int) -> str:
    data = _rows("g,y", 4 * size, lambda k: f"{k // 4 + 1},{k % 2}")
    return f"{data}a[j] ~ Normal(μ, 1) for j in 1..{size}\nμ ~ Normal(0, 1)\ny ~ Bernoulli(logistic(a[g]))\n"


def _robust(rows: int, method: str) -> str:
    data = _rows("x,y", rows, lambda k: f"{k / rows},{_noise(k)}")
    priors = "a ~ Normal(0, 5)\nb ~ Normal(0, 5)\nσ ~ HalfNormal(2)\n"
    return f"{data}{priors}y ~ StudentT(4, a + b * x, σ)\nmethod: {method}\nP(b | y)"


def _mvn(size: int) -> str:
    rows = ",".join("[" + ",".join(str(int(i == j)) for j in range(size)) + "]" for i in range(size))
    return f"θ ~ MVN(0, [{rows}])\nE(θ1)"


def _facts(count: int) -> str:
    """On 10 independent events."""
    groups = (each for size in (2, 3, 4) for each in combinations(range(10), size))
    stated = (f"P({' ∩ '.join(f'A{k}' for k in each)}) = 1/{2 ** len(each)}\n" for each in islice(groups, count))
    return "".join(stated) + "P(A0 ∪ A9)"


def _edges(triples: int) -> str:
    """It has 3 ^ triples maximal cliques."""
    pairs = combinations(range(3 * triples), 2)
    return "".join(f"X{a} -- X{b}\n" for a, b in pairs if a // 3 != b // 3) + "factorize"


def _back_doors(count: int) -> str:
    """So many observed confounders, and a hidden cause of the treatment."""
    given, halves = _each("Z#", count, ", "), ["0.5"] * 2**count
    tables = f"P(X | {given}) = {','.join(halves)}\nP(Y | X, {given}) = {','.join(2 * halves)}"
    return f"{_each('P(Z#) = 0.5', count)}\n{tables}\n{given} -> X, Y\nX -> Y\nZ1 <-> X\nP(Y | do(X))"


def _learned(parents: int) -> str:
    data = _rows(_each("X#", parents, ",") + ",Y", 100, lambda k: ",".join([str(k % 2)] * (parents + 1)))
    return f"{data}{_each('X#', parents, ', ')} -> Y\nlearn: Dirichlet(1)\nP(Y)"


_NORMAL = "μ ~ Normal(0, 1)\ny ~ Normal(μ, 1)\n"
_LONG = _each("A@->A#", 13_000) + "\n"
_DEMAND = "D ~ Gamma(9, 0.01)\ndecision: q\ngain = 5 * min(q, D) - 2 * q\n"
_ROBUST = "P(k) ∝ 1\nμ ~ Cauchy(0, 1)\ny ~ StudentT(k, μ, 1)\ny = 1, 2, 4\n"

# fmt: off
CASES = [Oversized(*each) for each in (
    ("BLOCK_CHARACTERS", "notation.long_block", "characters", (200_001, 20_000_000), lambda n: "#" * n),
    ("BLOCK_CHARACTERS", "notation.large_expression", "doublings", (16, 45),
     lambda n: "a0 ~ Normal(0, 1)\n" + _each("a# = a@ + a@", n)),
    ("STATEMENTS", "notation.many_statements", "lines", (20_001, 28_000), _short_arrows),
    ("STATEMENTS", "notation.many_statements", "names in two lists", (142, 12_000),
     lambda n: f"{_each('A#', n, ', ')} -> {_each('B#', n, ', ')}"),
    ("QUESTIONS", "notation.many_questions", "questions", (201, 19_000), lambda n: "P(A) = 0.5\n" + "P(A)\n" * n),
    ("QUESTIONS", "notation.many_questions", "after 13,000 lines", (201, 400), lambda n: _LONG + "A0⊥A2\n" * n),
    ("LISTS", "model.many_lists", "lists", (101, 9_000),
     lambda n: "P(A) = 0.5\nx0' = 1, 2\n" + _each("x#' = x@' + 1", n)),
    ("NESTING", "notation.deep_expression", "levels", (101, 60_000),
     lambda n: f"X ~ Normal({'-(' * n}a{')' * n}, 1)"),
    ("NESTING", "tex.too_deep", "groups in TeX", (101, 4_000), lambda n: "{" * n + "x" + "}" * n),
    ("FORMULA_CHARACTERS", "tex.too_long", "characters", (10_001, 1_000_000), lambda n: "x" * n),
    ("NUMBER_DIGITS", "notation.long_number", "digits", (4_001, 190_000), lambda n: f"X ~ Normal({'9' * n}, 1)"),
    ("NUMBER_DIGITS", "evaluation.too_many_digits", "a power", (8_400, 10**9),
     lambda n: f"c = 3^{n}\nX ~ Normal(c, 1)"),
    ("DIGITS", "notation.digits", "digits", (13, 10**6), lambda n: f"P(A) = 0.5\ndigits: {n}"),
    ("STAGES", "notation.many_stages", "counts", (13, 25_000), lambda n: f"{_NORMAL}after: {_each('#', n, ', ')}"),
    ("FRAMES", "notation.many_frames", "frames", (151, 10**9), lambda n: f"X ~ Poisson(1)\nvary X: 1..{n}"),
    ("JOINT_NORMAL_MEMBERS", "functions.mvn_size", "members", (31, 150), _mvn),
    ("SUMMARISED_SAMPLE", "spellings.summary_length", "values", (20_001, 10**7),
     lambda n: f"μ ~ Flat()\nσ ~ HalfNormal(1)\ny ~ Normal(μ, σ)\ncount(y) = {n}\nmean(y) = 1\nsd(y) = 2\nE(μ | y)"),
    ("USE_DEPTH", "notation.deep_use", "files", (21, 1_000), _nested_files),
    ("FILE_BYTES", "files.too_large", "MB", (65, 10_000), _compressed),
    ("PLATE_LENGTH", "model.plate_length", "members", (10**7 + 1, 10**12),
     lambda n: f"X[i] ~ Normal(0, 1) for i in 1..{n}"),
    ("PLATE_LENGTH", "model.plate_length", "after 13,000 lines", (10**7 + 1, 10**12),
     lambda n: f"{_LONG}A0 -> X[i] for i in 1..{n}"),
    ("PLATE_LENGTH", "data.too_many_rows", "rows", (10**7 + 1, 3 * 10**7),
     lambda n: _rows("y" + "\n1" * n, 0, str) + f"{_NORMAL}E(μ | y)"),
    ("UNROLLED_VARIABLES", "model.many_variables", "members", (5_001, 10**7),
     lambda n: f"P(X[i]) = 0.5 for i in 1..{n}\nP(X1)"),
    ("UNROLLED_VARIABLES", "notation.many_conditions", "conditions", (5_001, 39_000),
     lambda n: f"P(A) = 0.5\nP(A{' or A' * n})"),
    ("UNROLLED_VARIABLES", "model.many_variables", "steps of a nonlinear chain", (2_501, 200_000),
     lambda n: problems.kalman_filter(Random(0), n).replace("0.9 * x[t-1]", "logistic(x[t-1])")),
    ("UNROLLED_PARTS", "model.many_parts", "crossed plates", (448, 2_000),
     lambda n: f"A[i] -> B[j] for i in 1..{n}, j in 1..{n}\nA1 ⊥ A2"),
    ("UNROLLED_PARTS", "model.many_parts", "plates of 4,000", (20, 900),
     lambda n: _each("A[i] -> A[i + #] for i in 1..4000", n)),
    ("STATES", "model.range_size", "values", (10**6 + 1, 10**12), lambda n: f"N in 1..{n}\nP(N) ∝ 1"),
    ("STATES", "formats.too_many_states", "variables of 1,000 states", (1_001, 10_000), lambda n: _bif(n, 1_000)),
    ("TYPED_TABLE_CELLS", "tables.many_cells", "parents", (17, 1_000),
     lambda n: f"{_each('P(X#) = 0.5', n)}\nP(Y | {_each('X#', n, ', ')}) = 0.5"),
    ("TYPED_TABLE_CELLS", "learning.many_cells", "parents of a learned table", (17, 200), _learned),
    ("NAMED_TABLE_CELLS", "tables.many_cells", "variables", (12, 1_000),
     lambda n: f"{_each('P(X#) = 0.5', n)}\nU({_each('X#', n, ', ')}) = 1, 2\nE(U)"),
    ("CHAIN_STEPS", "chain.too_long", "steps", (200_000, 9_000_000), _chain),
    ("CHAIN_STEPS", "chain.too_long", "steps of a Kalman filter", (200_001, 10**6), _seeded(problems.kalman_filter)),
    ("CHAIN_CELLS", "chain.too_large", "states", (21, 100), lambda n: _chain(199_999, n)),
    ("EM_ROUNDS", "learning.rounds", "rounds", (1_001, 10**9),
     lambda n: problems.expectation_maximization(Random(0), 1_000).replace("EM(20)", f"EM({n})")),
    ("INFERRED_STATES", "learning.many_states", "states", (101, 100_000),
     lambda n: _rows("A,B", n, lambda k: f"s{k},{k % 2}") + "A -> B\nlearn: Dirichlet(1)\nP(B)"),
    ("OUTCOMES", "facts.many_outcomes", "events", (13, 1_000), _seeded(problems.facts)),
    ("FACT_COEFFICIENTS", "facts.many_equations", "facts", (69, 375), _facts),
    ("TREE_PATHS", "facts.many_paths", "paths", (38, 2_000), _seeded(problems.tree)),
    ("MAXIMAL_CLIQUES", "undirected.many_cliques", "triples of nodes", (8, 30), _edges),
    ("FORMULA_TERMS", "undirected.observed_only", "confounders", (12, 13), _back_doors),
    ("ADJUSTMENT_SETS", "structure.too_many_sets", "back-door paths", (9, 1_000),
     lambda n: f"X -> Y\n{_each('X <- A# -> B# -> Y', n)}\nadjust(X -> Y)"),
    ("TABULATED_TRIALS", "distributions.many_trials", "trials", (101, 100_000),
     lambda n: f"P(A) = 0.5\nX ~ Binomial({n}, 0.2 + 0.5 * A)\nmethod: elimination\nP(A | X = 3)"),
    ("NETWORK_NODES", "formats.too_many_variables", "nodes", (20_001, 10**6), _bif),
    ("PARENTS", "formats.too_many_parents", "parents", (31, 19_000), lambda n: _bif(n + 1, parents=n)),
    ("NETWORK_CELLS", "formats.too_many_cells", "tables of 2^20 cells", (5, 15),
     lambda n: _bif(40, parents=19, tables=n)),
    ("FILE_PIECES", "formats.too_many_strings", "comments", (400_001, 10**7), lambda n: _bif(1, opening="// a\n" * n)),
    ("FILE_PIECES", "formats.too_many_tags", "tags", (400_001, 10**7),
     lambda n: _use("n.xmlbif", f"<BIF>{'<a/>' * n}</BIF>")),
    ("FACTOR_CELLS", "elimination.large_factors", "tied variables", (27, 30), _pairs),
    ("PRODUCT_CELLS", "elimination.large_products", "states of 6 tied variables", (32, 35), lambda n: _pairs(6, n)),
    ("PRODUCT_CELLS", "elimination.hopeless", "tied variables", (50, 60), _pairs),
    ("LISTED_ROWS", "elimination.long_answer", "variables", (17, 4_000),
     lambda n: f"P(X[i]) = 0.5 for i in 1..{n}\nP(X)"),
    ("LISTED_ANSWERS", "queries.many_questions", "values of a `for`", (201, 200_000),
     lambda n: f"X ~ Poisson(3)\nP(X = k) for k in 1..{n}"),
    ("HYPOTHESES", "enumeration.many_rows", "values of each of two", (1_415, 10**6),
     lambda n: f"a, b in 1..{n}\nP(a, b) ∝ 1/a\ny ~ Normal(a, b)\nE(a | y = 1)"),
    ("LIKELIHOOD_CELLS", "evaluation.too_many_cells", "rows", (101, 100_000),
     lambda n: _rows("y", n, _noise) + "m in 1..1000000\nP(m) ∝ 1\ny ~ Normal(m, 1)\nE(m | y)"),
    ("AVERAGED_POSTERIORS", "enumeration.many_cases", "values", (4_001, 10**6),
     lambda n: f"k in 1..{n}\n{_ROBUST}E(μ | y)"),
    ("AVERAGED_POSTERIORS", "enumeration.many_cases", "rows of a change point", (4_001, 100_000),
     _seeded(problems.change_point)),
    ("GRIDS", "quadrature.too_many_grids", "values", (501, 4_000), lambda n: f"k in 1..{n}\n{_ROBUST}E(μ | y)"),
    ("BLENDED_GRIDS", "distributions.many_numeric_parts", "rows of a change point", (150, 4_000),
     lambda n: problems.change_point(Random(0), n).replace("P(τ | y)\nE(a | y)", "CI(a - b | y)")),
    ("BLENDED_GRIDS", "distributions.many_numeric_parts", "values", (25, 480),
     lambda n: f"k in 1..{n}\n{_ROBUST}median(μ | y)"),
    ("BLENDED_LAWS", "inference.many_components", "values", (20_001, 10**6),
     lambda n: f"m in 1..{n}\nP(m) ∝ 1\ny ~ Normal(m, 1)\nP(y)"),
    ("TRACED_MEMBERS", "queries.many_members", "groups", (13, 2_000), lambda n: _normal_groups(n) + "CI(θ | y)"),
    ("CONTINUOUS_UNKNOWNS", "quadrature.too_many_unknowns", "groups", (3, 200),
     lambda n: _logistic_groups(n) + "method: quadrature\nE(μ | y)"),
    ("IMPORTANCE_UNKNOWNS", "draws.too_many_for_importance", "groups", (30, 100_000),
     lambda n: _logistic_groups(n) + "method: importance\nE(μ | y)"),
    ("NUTS_UNKNOWNS", "draws.too_many_for_nuts", "groups", (1_000, 100_000),
     lambda n: _logistic_groups(n) + "E(μ | y)"),
    ("OPTIMISED_UNKNOWNS", "estimation.many_unknowns", "groups", (50, 4_900),
     lambda n: _logistic_groups(n) + "method: laplace\nE(μ | y)"),
    ("SAMPLED_ROWS", "draws.too_much_data", "rows", (100_001, 10**6), lambda n: _robust(n, "importance")),
    ("QUADRATURE_WORK", "quadrature.too_many_rows", "rows", (2_001, 10**6), lambda n: _robust(n, "quadrature")),
    ("QUADRATURE_WORK", "quadrature.too_many_digits", "rows, to 10 digits", (500, 1_900),
     lambda n: _robust(n, "quadrature\ndigits: 10")),
    ("NORMAL_UNKNOWNS", "gaussian.too_many", "groups", (20_000, 10**6),
     lambda n: _normal_groups(n, "1") + "method: gaussian\nE(μ | y)"),
    ("NORMAL_WORK", "gaussian.too_dense", "levels crossed in 5 rows each", (900, 9_000), lambda n: _crossed(n, 5 * n)),
    ("NORMAL_WORK", "gaussian.too_dense", "rows that cross 300 levels", (20_000, 200_000), lambda n: _crossed(300, n)),
    ("UTILITY_VALUES", "decisions.many_actions", "actions", (300_000, 10**6),
     lambda n: f"{_DEMAND}q in 1..{n}\nargmax(q, E(gain))"),
)]
# fmt: on
