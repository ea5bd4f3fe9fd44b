"""What a reader does with a page in Chromium."""

import pytest
from markupsafe import Markup
from playwright.sync_api import expect

from mkdocs_bayes import document as d
from mkdocs_bayes.language.catalogue import Catalogue, built_in_sentences
from mkdocs_bayes.render.html import document_template
from mkdocs_bayes.render.wording import Wording
from render.samples import alone, catalogues, derivation, rendered

BODY = rendered(derivation())


def lit(page, selector):
    return page.eval_on_selector_all(f"{selector}.bayes-lit", "all => all.map(each => each.dataset.mark)")


def title(page):
    return page.inner_text(".bayes-title").strip()


def test_the_switch_chooses_and_remembers_a_language(visit):
    page = visit(BODY)
    assert (title(page), page.title()) == ("Burglar alarm", "Title")
    page.get_by_role("button", name="한국어").click()
    page.reload()
    assert (title(page), page.title(), page.get_attribute("html", "lang")) == ("도둑 경보", "제목", "ko")
    expect(page.get_by_role("button", name="한국어")).to_have_attribute("aria-pressed", "true")
    expect(page.get_by_role("img", name="그림 설명", exact=True)).to_be_visible()
    expect(page.locator("text", has_text="Burglary")).to_be_hidden()
    page.get_by_role("button", name="함께").click()
    assert title(page) == "도둑 경보 Burglar alarm"


@pytest.mark.parametrize(
    ("locale", "expected"), [("ko-KR", "도둑 경보"), ("fr-FR", "도둑 경보"), ("en-US", "Burglar alarm")]
)
def test_a_first_visit_follows_the_browser_or_else_the_site(visit, locale, expected):
    assert title(visit(BODY, locale=locale)) == expected


def test_the_language_is_chosen_before_the_body_is_read(visit):
    probe = Markup("<script>window.early = document.querySelector('.bayes-title').innerText</script>")
    assert visit(BODY + probe).evaluate("early").strip() == "Burglar alarm"


def test_any_language_code_works(visit):
    third = Catalogue("pt-BR", 2, {**built_in_sentences("en"), "terms.name": "Português"})
    languages = [*catalogues(), third]
    document = alone(d.Paragraph(d.Translations(("하나", "one", "um"))))
    page = visit(Markup(document_template(document, "b").filled(Wording(tuple(languages)))), languages=languages)
    page.get_by_role("button", name="Português").click()
    assert page.inner_text(".bayes").strip() == "um"


def test_one_language_has_no_switch(visit):
    page = visit(rendered(derivation(), "ko"), languages=catalogues("ko"))
    assert page.locator(".bayes-switch").count() == 0
    assert page.inner_text(".bayes-walk") == "한 단계씩 보기"


def test_without_a_script_both_languages_show_and_no_dead_button(visit):
    page = visit(BODY, java_script_enabled=False)
    assert title(page) == "도둑 경보 Burglar alarm"
    assert page.locator("button").count() == 0
    page.click(".bayes-solution summary")
    expect(page.get_by_text("forty-two")).to_be_visible()


def test_stepping_lights_the_variable_its_part_and_its_table(visit):
    page = visit(BODY)
    page.get_by_role("button", name="Step through").click()
    assert lit(page, ".bayes-figure .bayes-node") == lit(page, ".bayes-dock .bayes-node") == ["M"]
    assert lit(page, "mrow") == ["f1"]
    assert set(lit(page, "table")) == {"f1"}
    expect(page.locator(".bayes-dock .bayes-node.bayes-lit")).to_be_in_viewport(ratio=0.95)

    page.keyboard.press("ArrowRight")
    assert lit(page, ".bayes-figure .bayes-edge") == ["A→J"]
    assert lit(page, "mrow") == []
    expect(page.locator("#b-1-2")).to_be_in_viewport()
    assert page.url.endswith("#b-1-2")

    page.get_by_role("button", name="Next step").click()
    page.keyboard.press("ArrowRight")
    assert page.get_by_role("status").inner_text() == "3 / 3"
    page.keyboard.press("Escape")
    assert page.locator(".bayes-lit, .bayes-dock").count() == 0
    expect(page.locator("#b-1-3 a")).to_be_focused()


def test_a_link_to_a_step_opens_its_fold(visit):
    page = visit(BODY, anchor="#b-1-2")
    expect(page.locator("#b-1-2.bayes-lit")).to_be_in_viewport()


def test_a_formula_is_copied_by_keyboard(visit):
    page = visit(BODY, permissions=["clipboard-read", "clipboard-write"])
    expect(page.locator(".bayes-result .bayes-formula")).to_have_attribute("tabindex", "0")
    page.focus(".bayes-result .bayes-formula")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator(".bayes-copy")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == r"P(b \mid j, m) \approx 0.2842"


def test_a_formula_is_copied_by_pointer(visit):
    page = visit(BODY, width=900, permissions=["clipboard-read", "clipboard-write"])
    page.hover("#b-1-1 .bayes-formula")
    page.get_by_role("button", name="Copy as LaTeX").click()
    expect(page.locator(".bayes-copy")).to_have_text("Copied")
    assert r"\underline{\sum_{M} P(M \mid A)} \\ &\approx" in page.evaluate("navigator.clipboard.readText()")


def test_printing_opens_working_but_no_solution_even_if_the_theme_opens_all(visit):
    theme = Markup("""<script>
        addEventListener('beforeprint', () => document.querySelectorAll('details').forEach(each => each.open = true))
    </script>""")
    page = visit(BODY + theme)
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    expect(page.locator("#b-1-2")).to_be_visible()
    expect(page.get_by_text("forty-two")).to_be_hidden()
    expect(page.locator(".bayes-figure")).to_have_css("break-inside", "avoid")
    expect(page.locator(".bayes-switch")).to_be_hidden()
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert page.locator("details[open]").count() == 0


def test_a_table_that_widens_after_loading_is_marked_as_scrolling(visit):
    page = visit(rendered(alone(d.Table(["a", "b"], [["one", "two"]], pins_last_column=True))))
    assert page.locator(".bayes-scroll").get_attribute("tabindex") is None
    page.add_style_tag(content=".bayes-table td { min-width: 500px }")
    expect(page.locator(".bayes-scroll")).to_have_attribute("tabindex", "0")


def test_what_is_too_wide_scrolls_by_keyboard(visit):
    page = visit(BODY, anchor="#b-1-2")
    wide = page.locator("#b-1-2 .bayes-scroll")
    expect(wide).to_have_attribute("tabindex", "0")
    wide.press("ArrowRight")
    page.wait_for_function("document.querySelector('#b-1-2 .bayes-scroll').scrollLeft > 0")
    assert page.url.endswith("#b-1-2")
