"""A model as a diagram, with the marks that a question puts on it. Of a large model, only the part that matters."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from msgspec import Struct, field

from bayes_core.model.expressions import Index, Name, State, names_in, walk
from bayes_core.model.graph import Graph, search
from bayes_core.model.model import Distribution, Model, Plate, Variable
from bayes_core.model.questions import Terms
from bayes_core.model.series import Series
from bayes_core.model.spelling import spell
from bayes_core.model.undirected import Pair, neighbours_in
from mkdocs_bayes.document import Figure, Inline, Joined, Math, Translations, listed, say
from mkdocs_bayes.explain.symbols import symbol
from mkdocs_bayes.explain.working import Context
from mkdocs_bayes.figures import Bar, Diagram, Edge, Frame, Node, NodeRole

MOST_NODES = 30
_MOST_EDGES = 70
_SUBJECT_ROLES = ("query", "intervened", "evidence", "marked")


class Marks(Struct, frozen=True):
    """What to show on the model's diagram.

    An edge in `edges` replaces the plain one. `focus` names the nodes that a large graph must keep, the most
    important first; without it they are the query, intervened, evidence and marked nodes.
    """

    roles: Mapping[str, NodeRole] = field(default_factory=dict)
    notes: Mapping[str, Inline] = field(default_factory=dict)
    bars: Mapping[str, Sequence[Bar]] = field(default_factory=dict)
    edges: Sequence[Edge] = ()
    focus: Sequence[str] = ()
    legend: tuple[tuple[str, Inline], ...] = ()


def model_figure(context: Context) -> Figure:
    """The model alone, with the variables that have data shaded."""
    observed: dict[str, NodeRole] = dict.fromkeys(context.model.data, "evidence")
    return graph_figure(context, Marks(roles=observed, legend=(("evidence", say("graph.observed")),)))


def question_marks(context: Context, asked: Iterable[str], given: Terms, others: NodeRole = "hidden") -> Marks:
    """Marks the asked variables, and those after the bar with their values."""
    model = context.model
    roles: dict[str, NodeRole] = {name: others for name in model.variables if name not in model.unobserved}
    roles |= dict.fromkeys((*given.free, *(term.name for term in given.fixed), *names_in(*given.events)), "evidence")
    roles |= dict.fromkeys(asked, "query")
    roles |= dict.fromkeys((action.name for action in given.actions), "intervened")
    notes: dict[str, Inline] = {}
    for term in (*given.fixed, *given.actions):
        value = getattr(term, "value", None)
        if isinstance(value, State):
            notes[term.name] = context.tex.state_label(term.name, value.label)
        elif value is not None and not isinstance(value, Series):
            notes[term.name] = spell(value)
    return Marks(roles, notes)


def shown_nodes(model: Model, marks: Marks) -> list[str]:
    """The variables that `graph_figure` draws, in the model's order."""
    focus = [name for name in marks.focus or _by_role(marks) if name in model.variables]
    if model.markov:
        return _part_around(list(model.variables), model.markov.edges, focus)
    return Graph.of(model).part_around(focus, MOST_NODES, _MOST_EDGES)


def _part_around(names: Sequence[str], pairs: Iterable[Pair], focus: Sequence[str]) -> list[str]:
    """As much of an undirected graph as fits, nearest to the focus first."""
    neighbours = neighbours_in(names, pairs)
    kept: set[str] = set()
    edges = 0
    for name in dict.fromkeys((*search(focus[: MOST_NODES // 3] or names[:1], neighbours.__getitem__), *names)):
        edges += len(kept.intersection(neighbours[name]))
        if len(kept) == MOST_NODES or edges > _MOST_EDGES:
            break
        kept.add(name)
    return [name for name in names if name in kept]


def undirected_figure(
    context: Context, names: Sequence[str], edges: Sequence[Edge], marks: Marks, caption: Inline | None = None
) -> Figure:
    """Of a directed model, the edges keep the layers of its arrows."""
    model = context.model
    focus = [name for name in marks.focus or _by_role(marks) if name in names]
    shown = _part_around(names, ((edge.source, edge.target) for edge in edges), focus)
    nodes = [
        _node(model, model.variables[name], marks) if name in model.variables else Node(name, "unobserved")
        for name in shown
    ]
    edges = [edge for edge in edges if edge.source in shown and edge.target in shown]
    has_cycle = model.markov is not None and len(edges) >= len(nodes) and not marks.bars
    return _figure(Diagram(nodes, edges, (), marks.legend, has_cycle), len(shown), len(names), caption)


def factor_graph(context: Context) -> list[Figure]:
    """None where it is too large to read."""
    model = context.model
    potentials = model.markov.potentials if model.markov else ()
    if not potentials or len(model.variables) + len(potentials) > MOST_NODES:
        return []
    nodes = [_node(model, variable, Marks()) for variable in model.variables.values()]
    edges = []
    for potential in potentials:
        # One table may serve several factors, so its name alone does not tell them apart.
        name = f"{potential.name}({', '.join(potential.variables)})"
        while any(node.name == name for node in nodes):
            name += "'"
        nodes.append(Node(name, "factor", text=Math(symbol(potential.name))))
        edges += [
            Edge(*pair, undirected=True)
            for at, each in enumerate(potential.variables)
            for pair in [(name, each) if at else (each, name)]
        ]
    diagram = Diagram(nodes, edges, by_springs=len(edges) >= len(nodes))
    return [Figure(diagram, description_of(diagram), say("markov.factor_graph"))]


def _by_role(marks: Marks) -> list[str]:
    return [name for role in _SUBJECT_ROLES for name, its_role in marks.roles.items() if its_role == role]


def graph_figure(context: Context, marks: Marks, caption: Inline | None = None) -> Figure:
    model = context.model.diagram or context.model
    restyled = {_identity(edge): edge for edge in marks.edges}
    if model.markov:
        plain = (Edge(*pair, undirected=True) for pair in model.markov.edges)
        names = [name for name, each in model.variables.items() if each.law is None]
        return undirected_figure(
            context, names, [restyled.get(_identity(each), each) for each in plain], marks, caption
        )
    variables = {name: model.variables[name] for name in shown_nodes(model, marks)}
    nodes = [_node(model, variable, marks) for variable in variables.values()]
    plates = {name: variable.plates for name, variable in variables.items()}
    edges = [Edge(parent, name) for name, each in variables.items() for parent in each.parents if parent in variables]
    edges += [Edge(*pair, bidirected=True) for pair in model.confounded if variables.keys() >= set(pair)]
    edges = [restyled.get(_identity(edge), edge) for edge in edges]
    for variable in variables.values():
        for name, its_plates in _fixed_arguments(model, variable).items():
            if name not in plates and len(nodes) < MOST_NODES:
                plates[name] = its_plates
                nodes.append(Node(name, "constant", _label(model, name), _index(its_plates)))
            if name in plates:
                edges.append(Edge(name, variable.name))
    return _figure(Diagram(nodes, edges, _frames(plates), marks.legend), len(variables), len(model.variables), caption)


def _figure(diagram: Diagram, shown: int, total: int, caption: Inline | None) -> Figure:
    if shown < total:
        part = say("graph.part", shown=shown, total=total, count=total - shown)
        caption = Joined((caption, part), " · ") if caption else part
    return Figure(diagram, description_of(diagram), caption)


def _identity(edge: Edge) -> tuple[str, str] | frozenset[str]:
    ends = (edge.source, edge.target)
    return frozenset(ends) if edge.bidirected or edge.undirected else ends


def _label(model: Model, name: str) -> Inline | None:
    return Translations(model.labels[name]) if name in model.labels else None


def _index(plates: Sequence[Plate]) -> str:
    return ",".join(plate.index for plate in plates)


def _node(model: Model, variable: Variable, marks: Marks) -> Node:
    name = variable.name
    role = marks.roles.get(name, "unobserved" if name in model.unobserved else "plain")
    role = "decision" if name == model.decision else role
    return Node(
        name, role, _label(model, name), _index(variable.plates), marks.notes.get(name), marks.bars.get(name, ())
    )


def _fixed_arguments(model: Model, variable: Variable) -> dict[str, tuple[Plate, ...]]:
    """The symbols and constants in a distribution's arguments, with the plates that index them."""
    found: dict[str, tuple[Plate, ...]] = {}
    for _, argument in variable.law.arguments if isinstance(variable.law, Distribution) else ():
        for node in walk(argument):
            if isinstance(node, Name | Index) and (node.name in model.symbols or node.name in model.constants):
                indices = names_in(*node.children())
                found.setdefault(node.name, tuple(plate for plate in variable.plates if plate.index in indices))
    return found


def _frames(plates: Mapping[str, tuple[Plate, ...]]) -> list[Frame]:
    members: dict[Plate, list[str]] = {}
    for name, its_plates in plates.items():
        for plate in its_plates:
            members.setdefault(plate, []).append(name)
    return [
        Frame(f"{plate.index} = {spell(plate.low)}, …, {spell(plate.high)}", tuple(names))
        for plate, names in members.items()
    ]


def description_of(diagram: Diagram) -> Inline:
    """The names are plain text, as a text alternative holds no mathematics."""
    sentences: list[Inline] = [say("graph.nodes", names=listed(node.name for node in diagram.nodes))]
    links: dict[str, list[str]] = {}
    for edge in diagram.edges:
        key = "graph.cut" if edge.style == "cut" else "graph.confounded" if edge.bidirected else "graph.arrows"
        if edge.undirected:
            key = "markov.added_edges" if edge.style == "added" else "markov.edges"
        sign = "–" if edge.undirected else "↔" if edge.bidirected else "→"
        links.setdefault(key, []).append(f"{edge.source} {sign} {edge.target}")
    sentences += [say(key, links=listed(each)) for key, each in links.items()]
    sentences += [say("graph.plate", range=frame.label, names=listed(frame.nodes)) for frame in diagram.plates]
    legend = dict(diagram.legend)
    for role in (*_SUBJECT_ROLES, "unobserved"):
        if names := [_with_note(node) for node in diagram.nodes if node.role == role]:
            sentences.append(say("graph.role", role=legend.get(role) or say(f"graph.{role}"), names=listed(names)))
    for node in diagram.nodes:
        if node.bars:
            bars = listed(Joined((bar.label, bar.text)) for bar in node.bars)
            sentences.append(say("graph.role", role=node.name, names=bars))
    return Joined(tuple(sentences))


def _with_note(node: Node) -> Inline:
    return Joined((node.name, " (", node.note, ")"), "") if node.note else node.name
