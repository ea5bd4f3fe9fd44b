import re

import markdown
import pytest

from host.sites import EXTENSIONS, answers_in, blocks_in, convert, failure, fence, indented, model, places, text_of

GOOD = fence()
BAD = fence(model() + "P(C)")
SURROUNDINGS = {
    "alone": lambda block: block,
    "between lines of a paragraph": lambda block: f"before\n{block}after\n",
    "tildes": lambda block: block.replace("```", "~~~~"),
    "braces": lambda block: block.replace("bayes", "{ .bayes }"),
    "admonition": lambda block: "!!! note\n" + indented(block),
    "details": lambda block: "??? note\n\n" + indented(block),
    "tab": lambda block: '=== "One"\n\n' + indented(block),
    "tab in an admonition": lambda block: '!!! note\n\n    === "One"\n\n' + indented(block, " " * 8),
    "loose list": lambda block: "1. item\n\n" + indented(block) + "\n2. next\n",
    "tight list": lambda block: "- item\n" + indented(block) + "- next\n",
    "nested list": lambda block: "- item\n    - inner\n" + indented(block, " " * 8),
    "on a list's marker": lambda block: "- " + indented(block, "  ")[2:],
    "definition": lambda block: "term\n:   meaning\n\n" + indented(block),
    "quote": lambda block: "> said\n>\n" + indented(block, "> "),
    "tab characters": lambda block: "!!! note\n\n" + indented(block, "\t"),
    "language": lambda block: f"/// ko\n{block}///\n",
    "other slashes": lambda block: f"/// note\n{block}///\n",
    "footnote": lambda block: "text[^a]\n\n[^a]: note\n\n" + indented(block),
    "markdown in html": lambda block: f'<div markdown="1">\n{block}</div>\n',
    "raw html": lambda block: f"<details>\n{block}</details>\n",
    "windows": lambda block: "\ufeff" + block.replace("\n", "\r\n"),
    "after a comment mark in code": lambda block: f"`<!--`\n\n{block}\n`-->`",
}
EXAMPLES = {
    "longer fence": f"````markdown\n{BAD}````\n",
    "tilde fence": f"~~~\n{BAD}~~~\n",
    "indented in a fence": f"```markdown\n{indented(BAD)}```\n",
    "indented code": "text\n\n" + indented(BAD),
    "indented code in an admonition": "!!! note\n\n    text\n\n" + indented(BAD, " " * 8),
    "highlighted only": BAD.replace("bayes", "bayes-source"),
    "pre": f"<pre>\n{BAD}</pre>\n",
}


@pytest.mark.parametrize("around", SURROUNDINGS.values(), ids=SURROUNDINGS)
def test_a_fence_renders_wherever_it_stands(around):
    html = convert(around(GOOD))
    assert blocks_in(html) == 1
    assert "```" not in html
    before = html[: html.index('class="bayes"')]
    assert len(re.findall("<p[ >]", before)) == before.count("</p>")


@pytest.mark.parametrize("around", SURROUNDINGS.values(), ids=SURROUNDINGS)
def test_an_error_has_its_true_line(around):
    text = around(BAD)
    line = text[: text.index("P(C)")].count("\n") + 1
    assert places(failure(text)) == [f"<text>:{line}"]


@pytest.mark.parametrize("text", EXAMPLES.values(), ids=EXAMPLES)
def test_an_example_is_shown_as_it_would_be_without_us(text):
    assert convert(text) == markdown.markdown(text, extensions=EXTENSIONS)


@pytest.mark.parametrize("text", [f"<!--\n{BAD}-->", f"text <!-- old\n\n{BAD}\n`#!bayes P(C)` $\\bad$ -->"])
def test_a_comment_is_not_evaluated(text):
    assert blocks_in(convert(text)) == 0


def test_no_other_extension_is_needed():
    assert blocks_in(convert(GOOD, extensions=[])) == 1


def test_an_unclosed_fence_is_refused_and_the_next_is_still_read():
    message = failure("```bayes\nP(B) = 0.5\n\n" + BAD)
    assert places(message) == ["<text>:1", "<text>:7"]
    assert "never closed" in message


def test_options_on_the_fence_line_are_refused():
    assert "inside the block" in failure(GOOD.replace("bayes", 'bayes title="Coin"'))


def test_a_block_uses_a_named_one():
    text = fence("name: base\n" + model()) + fence("use: base\nP(B) = 0.5") + "`#!bayes P(B | A)`\n"
    assert answers_in(convert(text + fence("use: base") + "`#!bayes P(B | A)`")) == ["0.6667", "0.4"]


@pytest.mark.parametrize(
    "prose",
    [
        "It is `#!bayes P(B | A)`.",
        "## It is `#!bayes P(B | A)`",
        "| a | b |\n| - | - |\n| `#!bayes P(B | A)` | x |",
        "| a | b |\n| - | - |\n| `#!bayes P(B \\| A)` | x |",
        "See[^n].\n\n[^n]: It is `#!bayes P(B | A)`.",
        "> It is `#!bayes P(B |\n> A)`.",
        "**[`#!bayes P(B | A) ≈ 0.4`](https://example.org)**",
    ],
)
@pytest.mark.parametrize("more", [[], ["pymdownx.inlinehilite"]])
def test_a_question_in_prose_is_answered_by_the_nearest_block_above(prose, more):
    text = f"{fence(model('0.75'))}\n{fence(model())}\n{prose}\n\n{fence(model('0.5'))}"
    assert answers_in(convert(text, extensions=["tables", "footnotes", "toc", *more])) == ["0.4"]


def test_a_footnote_at_the_end_of_the_page_is_answered_where_it_is_cited():
    text = f"{fence(model())}\nSee[^n].\n\n{fence(model('0.5'))}\n[^n]: `#!bayes P(B | A)`\n"
    assert answers_in(convert(text)) == ["0.4"]


def test_a_question_shown_as_an_example_stays_text():
    assert text_of(convert("`` `#!bayes P(B)` ``\n\n    `#!bayes P(B)`")) == "`#!bayes P(B)` `#!bayes P(B)`"


def test_a_question_needs_a_block_above():
    assert "<text>:3: there is no bayes block above" in failure("# Title\n\n`#!bayes P(B)`\n\n" + GOOD)


def test_a_block_that_cannot_be_read_causes_no_further_errors():
    text = fence("name: base\nP(B) = 1.5") + "`#!bayes P(B)`\n" + fence("use: base\nP(B)") + "`#!bayes P(B)`\n"
    assert places(failure(text)) == ["<text>:3"]


def test_a_failed_check_does_not_hide_other_errors():
    text = fence("name: base\n" + model() + "P(B) ≈ 0.9") + "`#!bayes P(C)`\n" + fence("use: base\nP(A) ≈ 0.9")
    assert places(failure(text)) == ["<text>:5", "<text>:7", "<text>:10"]


def test_a_fault_of_ours_is_an_error_with_a_place(monkeypatch):
    monkeypatch.setattr("mkdocs_bayes.explain.block.explain_block", lambda *_: 1 / 0)
    assert "<text>:1: this could not be worked out: ZeroDivisionError" in failure(GOOD)
