import os
import re
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

from mkdocs_bayes import document as d
from mkdocs_bayes import figures as f
from mkdocs_bayes.render import assets
from mkdocs_bayes.render.html import document_template
from mkdocs_bayes.render.prose import prose_math
from mkdocs_bayes.render.wording import Wording
from render.samples import THETA, alone, catalogues, derivation, figure, gallery, rendered


def elements(html):
    found = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(html)
    return found


def test_an_authors_text_stays_text_everywhere():
    def everywhere(text):
        words, bar = d.Translations((text, text + "!")), f.Bar(text, 0.5, text)
        nodes = [f.Node(text, label=words, index=text, note=text, bars=[bar]), f.Node("B")]
        drawings = [
            f.Diagram(nodes, [f.Edge(text, "B")], [f.Frame(text, ("B",))], (("plain", text),)),
            f.Plot(f.Axis(text, 0, 1), [f.Rule(0.5, words)], f.Axis(text, 0, 1)),
            f.Bars([bar]),
            f.Intervals(THETA, [f.Estimate(text, 0, 0.5, 1)], text),
        ]
        body = [
            d.Paragraph(words),
            d.Formula([d.Line("", "", [d.Piece(rf"\text{{{text}}}", mark=text)], words)]),
            d.Table([text], [[words]], text, footer=[text], mark=text),
            d.Source(f"# {text}"),
            *(d.Figure(drawing, words, text) for drawing in drawings),
        ]
        step = d.Step(words, [d.Details(text, body)], (text,), ((text, "B"),))
        return rendered(d.Document(words, [d.Section(text, [step])])) + prose_math(rf"\text{{{text}}}", True)

    def structure(text):
        return [(tag, list(attributes)) for tag, attributes in elements(everywhere(text))]

    assert structure("\"'><i>x") == structure("<?0<?") == structure("harmless")


def test_a_template_gives_each_language_what_a_fresh_one_does():
    template = document_template(derivation(), "b")
    for languages in (["ko"], ["en"], ["ko", "en"]):
        assert template.filled(Wording(tuple(catalogues(*languages)))) == rendered(derivation(), *languages)


def test_sentences_are_written_for_each_language_and_the_rest_once():
    html = rendered(derivation())
    assert html.count("곱 분해 법칙") == html.count("product decomposition") == 1
    assert html.count("<mn>0.2842</mn>") == html.count("<figure") == html.count("forty-two") == 1


def test_one_language_is_not_split_and_holds_no_other():
    document = alone(d.Paragraph(d.say("terms.prior")), figure(f.Diagram([f.Node("A", "query")], [])))
    html = rendered(document, "en").replace("그림 설명", "") + assets.inline_assets(catalogues("en"), font=False)
    assert not re.search("[가-힣]", html)
    assert [attributes["lang"] for _, attributes in elements(html) if "lang" in attributes] == ["en"]


def test_ids_are_unique_and_steps_count_from_one_in_each_question():
    steps = [d.Step("a", []), d.Details("more", [d.Step("b", [])])]
    html = rendered(d.Document(None, [d.Section(None, []), d.Section("P", steps), d.Section("Q", steps)]))
    assert re.findall(r' id="([^"]*)"', html) == ["b-1-1", "b-1-2", "b-2-1", "b-2-2"]


def test_folded_steps_leave_no_gap_in_the_numbers():
    step = d.Step("x", [])
    steps = [d.Details("first", [step, step]), step, d.Details("second", [step]), step]
    html = rendered(alone(d.Details("solution", steps)))
    assert re.findall(r">(\w+)</a>", html) == ["a", "b", "1", "a", "2"]


def test_every_process_writes_the_same_bytes():
    program = "from render.samples import *; import sys; sys.stdout.buffer.write(rendered(gallery()).encode())"
    environment = os.environ | {"PYTHONHASHSEED": "7"}
    other = subprocess.check_output([sys.executable, "-c", program], cwd=Path(__file__).parents[1], env=environment)
    assert other.decode() == rendered(gallery())


def test_the_script_is_small_and_no_asset_names_another_host():
    assert len(assets.published(assets.SCRIPT)) < 10_000
    for name in (assets.SCRIPT, assets.STYLESHEET):
        assert not re.search(rb"https?://(?!www.w3.org/2000/svg)", assets.published(name))
