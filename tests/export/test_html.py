from pathlib import Path

import pytest

PAGE = """# 경보 // Alarm

/// ko
한국어 문장.
///

/// en
An English sentence, $x^2$, [next](next.md) and a note.[^1]
///

![a dot](dot.svg) ![far away](https://example.invalid/far.png)

<video poster="beside.svg"></video>

```bayes
P(B) = r
vary r: 0.5, 0.2
P(A | B) = 0.8, 0.4
P(B | A)
```

So `#!bayes P(A)`.

[^1]: Here.
"""
DOT = '<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7"/>'


@pytest.fixture
def page(export, browser):
    for name in ("dot.svg", "beside.svg"):
        Path(name).write_text(DOT, encoding="utf-8")
    export(PAGE)
    Path("dot.svg").unlink()
    context = browser.new_context(viewport={"width": 375, "height": 700}, locale="en-GB", offline=True)
    opened, fetched, faults = context.new_page(), [], []
    opened.on("requestfinished", lambda request: request.url.startswith("data:") or fetched.append(request.url))
    opened.on("pageerror", lambda error: faults.append(error))
    opened.goto(Path("page.html").absolute().as_uri())
    yield opened
    context.close()
    assert (fetched, faults) == ([Path("page.html").absolute().as_uri()], [])


def test_the_file_works_alone(page):
    assert page.title() == "Alarm"
    assert page.evaluate("document.fonts.ready.then((all) => [...all].map((font) => font.status))") == ["loaded"]
    assert page.evaluate("[...document.images].map((image) => image.naturalWidth)") == [7]
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    assert page.get_by_role("link", name="far away").count() == 1
    assert page.get_by_role("link", name="next").count() == 0

    assert page.inner_text(".bayes-answer") == "0.6"
    page.get_by_role("radio", name="0.2").check()
    assert page.inner_text(".bayes-answer") == "0.48"
    page.get_by_role("button", name="Step through").click()
    assert page.locator(".bayes-step.bayes-lit").count() == 1

    assert not page.get_by_text("한국어 문장.").is_visible()
    page.get_by_role("button", name="한국어").click()
    assert page.get_by_text("한국어 문장.").is_visible()
    assert page.title() == "경보"


def test_one_language(export):
    export(PAGE.replace("![a dot](dot.svg)", ""), "--language", "ko")
    html = Path("page.html").read_text("utf-8")
    assert "<title>경보</title>" in html
    assert "English sentence" not in html


def test_formulas_are_set_even_where_the_site_leaves_them_to_mathjax(export):
    Path("mkdocs.yml").write_text("markdown_extensions: [pymdownx.arithmatex]", encoding="utf-8")
    export("$x^2$")
    assert "<msup>" in Path("page.html").read_text("utf-8")


@pytest.mark.parametrize(("address", "cause"), [("none.png", "there is no file"), ("../x.png", "is outside")])
@pytest.mark.parametrize("to", ["html", "latex"])
def test_an_image_must_be_a_file_of_the_project(export, address, cause, to):
    error = export(f"Words.\n\n![x]({address})", "--to", to, status=1).stderr
    assert error.startswith("page.md:3: ")
    assert cause in error
