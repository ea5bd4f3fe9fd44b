import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from mkdocs_bayes.render.assets import published
from mkdocs_bayes.render.paint import INK, PAINT, painted

SVG = "{http://www.w3.org/2000/svg}"
COIN = "θ ~ Beta(2, 2)\nX ~ Binomial(10, θ)\nX = 7\nP(θ > 0.5 | X)\n"
BLOCKS = [
    COIN,
    "λ ~ Gamma(1, 1) vs Gamma(20, 4)\ny ~ Poisson(λ)\ny = 3, 5\nP(λ | y)",
    "θ[j] ~ Beta(1, 1) for j in 1..3\ny[j] ~ Binomial(9, θ[j]) for j in 1..3\ny = 1, 4, 7\nP(θ | y)",
    "label A: <b> & \x01 // ]]>\nP(B) = 0.5\nP(A | B) = 0.8, 0.4\nP(B | A)\nmarginals(*)",
    "X -> Z -> Y\nX <-> Y\nP(Y | do(X))\nX ⊥ Y | Z",
]


@pytest.fixture
def figures(export):
    export("".join(f"```bayes\n{block}\n```\n\n" for block in BLOCKS), "--to", "svg")
    return sorted(Path("page-figures").absolute().iterdir())


def test_a_figure_is_plain_svg_with_a_name_and_description(figures):
    assert len(figures) > len(BLOCKS)
    for file in figures:
        root = ElementTree.parse(file).getroot()
        assert root.findtext(SVG + "title")
        assert root.findtext(SVG + "desc")
        assert not re.search(r"var\(|color-mix|currentColor|class=|style=\"--|<style|foreignObject", file.read_text())
        assert all(each.get("fill") for each in root.iter(SVG + "text"))


def test_nothing_is_cut_off(figures, browser):
    page = browser.new_page()
    outside = """() => {
        const whole = document.documentElement.getBoundingClientRect();
        return [...document.querySelectorAll("text, circle, polygon")].filter((each) => {
            const box = each.getBoundingClientRect();
            return box.width && (box.left < 0 || box.top < 0 || box.right > whole.right || box.bottom > whole.bottom);
        }).map((each) => each.outerHTML);
    }"""
    for file in figures:
        page.goto(file.as_uri())
        assert page.evaluate(outside) == []
    page.close()


def test_the_legend_and_axis_are_text_in_the_language_asked_for(export):
    export(COIN, "--to", "svg", "--language", "ko", "--output", "coin.svg", name="coin.bayes")
    texts = ["".join(text.itertext()) for text in ElementTree.parse("coin.svg").iter(SVG + "text")]
    assert {"θ", "0.4", "사전 분포", "사후 분포", "θ > 0.5"} <= set(texts)
    assert "prior" not in Path("coin.svg").read_text("utf-8")


def test_paint_is_what_a_browser_makes_of_the_stylesheet(browser):
    roles = ("plain", "query", "evidence", "hidden", "intervened", "unobserved", "marked", "constant")
    styles = ("prior", "likelihood", "posterior", "rule-0", *(f"series-{number}" for number in range(8)))
    kinds = ("line", "wash", "shade", "columns", "faint-columns", "contour", "rule")
    shapes = "".join(f'<g class="bayes-node bayes-{role}"><rect/><circle/><text/></g>' for role in roles)
    shapes += "".join(f'<path class="bayes-{kind} bayes-{style}"/>' for kind in kinds for style in styles)
    for style in ("open", "blocked", "cut", "bidirected"):
        shapes += f'<g class="bayes-edge bayes-{style}"><path/><polygon/><path class="bayes-cross"/></g>'
    attributes = ElementTree.tostring(painted(shapes), encoding="unicode")
    page = browser.new_page()
    computed = """(names) => [...document.querySelectorAll("svg :not(g)")].map((each) => names.map((name) =>
        getComputedStyle(each).getPropertyValue(name).replace(/color\\(srgb (.*)\\)/, (_, parts) =>
            `rgb(${parts.split(" ").map((part) => Math.round(255 * part)).join(", ")})`)))"""
    page.set_content(f"<svg>{attributes}</svg>")
    ours = page.evaluate(computed, list(PAINT))
    stylesheet = published("bayes.css").decode()
    page.set_content(f'<style>{stylesheet}</style><svg class="bayes-picture" color="{INK}">{shapes}</svg>')
    assert ours == page.evaluate(computed, list(PAINT))
    page.close()
