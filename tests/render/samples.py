"""Documents that use every kind of block and figure, built by hand so that no solver stands between."""

import numpy as np
from markupsafe import Markup
from scipy import stats

from mkdocs_bayes import document as d
from mkdocs_bayes import figures as f
from mkdocs_bayes.document import Math, say
from mkdocs_bayes.language.catalogue import Catalogue
from mkdocs_bayes.render.html import document_template
from mkdocs_bayes.render.wording import Wording


def both(korean, english):
    return d.Translations((korean, english))


def curve(law, role, label=None, **more):
    return f.Curve(law.pdf, tuple(law.ppf([0.0005, 0.9995])), label or say(f"terms.{role}"), role, **more)


def figure(drawing, caption=None):
    return d.Figure(drawing, both("그림 설명", "What the figure shows"), caption)


def edges(text, **styles):
    return [f.Edge(*pair.split(">"), styles.get(pair.replace(">", ""), "plain")) for pair in text.split()]


THETA = f.Axis(Math(r"\theta"), 0, 1)
ALARM = f.Diagram(
    [
        f.Node("B", "query", both("도둑", "Burglary")),
        f.Node("E", "hidden", both("지진", "Earthquake")),
        f.Node("A", "hidden", both("경보", "Alarm")),
        f.Node("J", "evidence", both("존의 전화", "John calls"), note=Math(r"= \text{true}")),
        f.Node("M", "evidence", both("메리의 전화", "Mary calls the office twice")),
    ],
    edges("B>A E>A A>J A>M"),
)
CROSSED = f.Diagram(
    [f.Node("μ"), f.Node("α", index="i"), f.Node("β", index="j"), f.Node("y", "evidence", index="i,j"), f.Node("σ²")],
    edges("μ>α μ>β α>y β>y σ²>y"),
    [f.Frame("i = 1, …, N", ("α", "y")), f.Frame("j = 1, …, M", ("β", "y"))],
)
NESTED = f.Diagram(
    [f.Node("α", "constant"), f.Node("θ", index="j"), f.Node("y", "evidence", index="i,j"), f.Node("x_new")],
    edges("α>θ θ>y θ>x_new"),
    [f.Frame("j = 1, …, J", ("θ", "y")), f.Frame("i = 1, …, 1000", ("y",))],
)
CAUSAL = f.Diagram(
    [f.Node("U", "unobserved"), f.Node("X", "intervened"), f.Node("Z1", "marked"), f.Node("Y'", "query"), f.Node("W")],
    [*edges("U>X U>Y' X>Z1 Z1>Y' Z1>W", UX="cut", XZ1="open", Z1W="blocked"), f.Edge("X", "W", bidirected=True)],
)
YES_NO = [f.Bar(both("예", "yes"), 0.284, "28.4%", True), f.Bar(both("아니요", "no"), 0.716, "71.6%")]
MARGINALS = f.Diagram(
    [f.Node(name, bars=YES_NO) for name in ("Cloudy", "스프링클러", "Rain", "VeryWetGrassInTheGarden")],
    edges("Cloudy>스프링클러 Cloudy>Rain Rain>VeryWetGrassInTheGarden 스프링클러>VeryWetGrassInTheGarden"),
)
WIDE = f.Diagram(
    [f.Node("Spam"), *(f.Node(f"Word{n}") for n in range(8))], [f.Edge("Spam", f"Word{n}") for n in range(8)]
)


def plots():
    counts, many = np.arange(11.0), np.arange(1.0, 5001)
    train = np.where(many >= 600, many**-3.0, 0)
    x, y = np.meshgrid(np.linspace(-4, 4, 41), np.linspace(-4, 4, 41))
    shaded = {"shaded": ((0.5, 0.8),), "shaded_label": Math(r"0.5<\theta<0.8")}
    flat = f.Curve(np.ones_like, (0, 1), say("terms.prior"), "prior")
    narrow = stats.norm(1234567.5, 0.01)
    return [
        f.Plot(THETA, [flat, curve(stats.beta(8, 4), "likelihood"), curve(stats.beta(8, 4), "posterior", **shaded)]),
        f.Plot(THETA, [curve(stats.beta(0.5, 0.5), "prior"), curve(stats.beta(0.5, 3.5), "posterior")]),
        f.Plot(THETA, [flat, curve(stats.beta(3e5, 7e5), "posterior"), f.Rule(0.5, Math("1/2"))]),
        f.Plot(f.Axis("μ", 1234567.45, 1234567.55), [curve(narrow, "posterior")]),
        f.Plot(f.Axis("λ", 0, 3e-42), [curve(stats.gamma(n, scale=2e-43), "series", str(n)) for n in range(1, 7)]),
        f.Plot(
            f.Axis(Math("X'"), 0, 10),
            [
                f.Columns(counts, np.full(11, 1 / 11), say("terms.prior"), "prior"),
                f.Columns(
                    counts, stats.binom.pmf(counts, 10, 0.7), say("terms.posterior"), "posterior", ((8, 10),), "≥ 8"
                ),
            ],
        ),
        f.Plot(f.Axis("N", 1, 5000), [f.Columns(many, train / train.sum(), "N", "posterior", ((600, 1200),), "CI")]),
        f.Plot(
            f.Axis(Math(r"\alpha"), -3, 3),
            [f.Contours(x, 10 * (y + x / 2), np.exp(-(x**2 + y**2) / 2), (0.05, 0.3, 0.7), say("terms.posterior"))],
            f.Axis(Math(r"\beta"), -35, 35),
        ),
        f.Bars(YES_NO),
        f.Intervals(
            f.Axis(Math(r"\theta"), -15, 35),
            [f.Estimate(Math(rf"\theta_{n}"), -8 + n, 5 + n, 20 + n, 28 - 7 * n) for n in range(1, 5)],
            say("terms.credible_interval"),
            both("관측값", "observed"),
            f.Rule(8, both("전체 평균", "overall mean")),
        ),
    ]


def derivation():
    inner = d.Piece(r"\sum_{M} P(M \mid A)", underlined=True, mark="f1")
    product = [r"\sum_{B} P(B)", r"\sum_{E} P(E)", r"\sum_{A} P(A \mid B, E)", r"P(j \mid A)", inner]
    lines = [
        d.Line("P(j)", "=", product, both("곱 분해 법칙", "product decomposition")),
        d.Line("", r"\approx", ["0.05", r"+ 0.002", r"\times 1"]),
    ]
    table = d.Table(
        [Math("A"), both("값", "value")],
        [[both("참", "true"), Math("0.9")], [both("거짓", "false"), Math("0.1")]],
        Math(r"P(j \mid A)"),
        stressed=(0,),
        footer=[both("합", "total"), "1"],
        mark="f1",
    )
    wide = d.Table(["", *"ABCDEFGHIJ"], [["p", *["0.123456"] * 10]])
    unbreakable = d.Formula([d.Line("x", "=", [r"\frac{" + " + ".join(["abc"] * 14) + "}{2}"])])
    steps = [
        d.Step(both("합을 안으로", "Push the sums in"), [d.Formula(lines)], focus=("M", "f1")),
        d.Details(both("계산", "Working"), [d.Step(both("경로", "A path"), [wide, unbreakable], path=(("J", "A"),))]),
        d.Step(both("정규화", "Normalise"), [d.Paragraph(both("합이 1이 되게 한다.", "Make it sum to 1."))], ("B",)),
        d.Notice("result", [d.Formula([d.Line(r"P(b \mid j, m)", r"\approx", ["0.2842"])])]),
        d.Notice("note", [d.Paragraph(both("덧붙임", "A remark"))]),
        d.Details(both("풀이", "Solution"), [d.Paragraph("forty-two")], "solution"),
    ]
    model = [figure(ALARM, both("경보 네트워크", "The alarm network")), d.Row([table, table])]
    return d.Document(both("도둑 경보", "Burglar alarm"), [d.Section(None, model), d.Section(Math("P(j)"), steps)])


def gallery():
    drawings = [*plots(), CROSSED, NESTED, CAUSAL, MARGINALS, WIDE]
    return d.Document(None, [d.Section(None, [figure(drawing) for drawing in drawings])])


def catalogues(*languages):
    return [Catalogue.built_in(language, at) for at, language in enumerate(languages or ("ko", "en"))]


def rendered(document, *languages, prefix="b"):
    return Markup(document_template(document, prefix).filled(Wording(tuple(catalogues(*languages)))))


def alone(*blocks):
    return d.Document(None, [d.Section(None, blocks)])
