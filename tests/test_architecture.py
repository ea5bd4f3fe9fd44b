"""Imports go one way, and each outside framework has one door."""

import ast
import re
from collections import Counter
from dataclasses import Field
from graphlib import TopologicalSorter
from importlib import import_module
from pathlib import Path

import pytest

import bayes_core
import mkdocs_bayes
from bayes_core.inference.registry import METHODS

PACKAGES = [Path(package.__file__).parent for package in (bayes_core, mkdocs_bayes)]
SOURCES = {
    ".".join(path.relative_to(folder.parent).with_suffix("").parts): path.read_text(encoding="utf-8")
    for folder in PACKAGES
    for path in sorted(folder.rglob("*.py"))
}


def imports_of(source):
    tree = ast.parse(source)
    tree.body = [
        node for node in tree.body if not (isinstance(node, ast.If) and "TYPE_CHECKING" in ast.dump(node.test))
    ]
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, "imports are absolute"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


IMPORTS = [(module, imported) for module, source in SOURCES.items() for imported in imports_of(source)]


def under(name, *prefixes):
    return any(name == prefix or name.startswith(prefix + ".") for prefix in prefixes)


HOST = ("mkdocs_bayes.plugin", "mkdocs_bayes.extension", "mkdocs_bayes.page", "mkdocs_bayes.cli")
ENGINES = ("bayes_core.inference", "bayes_core.queries", "bayes_core.solver")
LAYERS = [
    f"bayes_core.{name}"
    for name in (
        "numerics",
        "model",
        "inference",
        "structure",
        "causal",
        "queries",
        "solver",
        "records",
    )
]
FORBIDDEN = [
    ("bayes_core", ("mkdocs_bayes", "markupsafe", "math_core", "pygraphviz")),
    ("bayes_core.distributions", tuple(LAYERS[2:])),
    ("bayes_core.notation", tuple(LAYERS[5:])),
    *((layer, tuple(LAYERS[at + 1 :])) for at, layer in enumerate(LAYERS[:-1])),
    ("mkdocs_bayes.explain", ("mkdocs_bayes.render", "mkdocs_bayes.language", "markupsafe", *HOST)),
    ("mkdocs_bayes.render", ("mkdocs_bayes.explain", "bayes_core.notation", *ENGINES, *HOST)),
    ("mkdocs_bayes.language", ("mkdocs_bayes.explain", "mkdocs_bayes.render", *ENGINES, *HOST)),
]


@pytest.mark.parametrize(("layer", "forbidden"), FORBIDDEN, ids=[layer for layer, _ in FORBIDDEN])
def test_a_layer_imports_nothing_that_comes_after_it(layer, forbidden):
    assert [pair for pair in IMPORTS if under(pair[0], layer) and under(pair[1], *forbidden)] == []


@pytest.mark.parametrize(
    ("frameworks", "doors"),
    [
        (("mkdocs",), ("mkdocs_bayes.plugin",)),
        (("markdown", "pymdownx"), ("mkdocs_bayes.extension",)),
        (("jax", "numpyro"), ("bayes_core.inference.nuts.sampler", "bayes_core.inference.nuts.translation")),
        (("scipy.stats",), ("bayes_core.inference.importance.sampler",)),
        (("plugins", "matplotlib", "networkx"), ()),
    ],
)
def test_a_framework_is_imported_in_one_place(frameworks, doors):
    assert [pair for pair in IMPORTS if under(pair[1], *frameworks) and not under(pair[0], *doors)] == []


def module_of(name):
    while name and name not in SOURCES and f"{name}.__init__" not in SOURCES:
        name = name.rpartition(".")[0]
    return name


def test_no_modules_import_each_other_in_a_circle():
    graph = {}
    for module, imported in IMPORTS:
        if (own := module.removesuffix(".__init__")) != (other := module_of(imported)) and other:
            graph.setdefault(own, set()).add(other)
    assert len(list(TopologicalSorter(graph).static_order())) > len(SOURCES) / 2


PACKAGES_OF_METHODS = [f"bayes_core.inference.{method.package}" for method in METHODS]
# The planner and the executor serve every method that sums over tables.
SHARED = ("bayes_core.inference.elimination",)


@pytest.mark.parametrize("package", PACKAGES_OF_METHODS)
def test_a_method_is_reached_through_the_registry_alone(package):
    users = [pair for pair in IMPORTS if under(pair[1], package) and not under(pair[0], package, "bayes_core.records")]
    assert [pair for pair in users if under(pair[0], "bayes_core.queries") or package not in SHARED] == []


def test_a_page_reads_the_methods_through_their_records_alone():
    names = ("model", "numerics", "distributions", "answers", "errors", "messages", "options", "limits", "records")
    names += ("structs",)
    core = [pair for pair in IMPORTS if under(pair[0], "mkdocs_bayes.explain") and under(pair[1], "bayes_core")]
    assert [pair for pair in core if pair[1].split(".")[1] not in names] == []
    offered = {
        f"{module}.{imported.rpartition('.')[2]}"
        for module, imported in IMPORTS
        if under(module, "bayes_core.records") and not module.endswith("__init__")
    }
    assert offered - {imported for _, imported in core} == set()


def test_no_struct_has_a_field_of_a_dataclass():
    """msgspec would take it for the default itself, and mypy does not notice."""
    for module, source in SOURCES.items():
        if (module, "dataclasses.field") in IMPORTS and "frozen=True" in source:
            records = (each for each in vars(import_module(module)).values() if isinstance(each, type))
            defaults = (default for each in records for default in getattr(each, "__struct_defaults__", ()))
            assert not any(isinstance(each, Field) for each in defaults), module


def test_no_public_class_of_the_core_is_defined_twice():
    names = Counter(
        node.name
        for module, source in SOURCES.items()
        for node in ast.parse(source).body
        if under(module, "bayes_core") and isinstance(node, ast.ClassDef) and not node.name.startswith("_")
    )
    assert [name for name, count in names.items() if count > 1] == []


def test_no_source_runs_text_as_code():
    calls = re.compile(r"(?<![\w.])(eval|exec|__import__)\(")
    assert [module for module, source in SOURCES.items() if calls.search(source)] == []


def test_the_public_names():
    assert bayes_core.__all__ == ["BayesError", "read_network", "solve"]


def test_only_the_equation_builder_chooses_a_sign():
    chosen = re.compile(r'\\(approx|propto)|Line\([^()]*"="')
    folder = Path(__file__).parents[1] / "plugins/mkdocs_bayes/explain"
    assert [each.name for each in folder.rglob("*.py") if chosen.search(each.read_text("utf-8"))] == ["equations.py"]
