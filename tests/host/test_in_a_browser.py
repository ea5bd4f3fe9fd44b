import pytest

from host.sites import build, fence
from serving import served

PROSE = "/// ko\n## 도둑\n지진이 났다\n///\n/// en\n## Burglar\nAn earthquake\n///\n"
PAGES = {"index.md": "# 홈 // Home\n", "lesson.md": f"# 경보 // Alarm\n\n{PROSE}{fence()}"}


@pytest.fixture
def visit(tmp_path, browser):
    """Builds a site under /site/, and opens it for a reader of English."""
    with (
        served(tmp_path) as root,
        browser.new_context(locale="en-GB", viewport={"width": 1400, "height": 900}) as context,
    ):
        address = root + "site/"
        context.route(lambda url: not url.startswith(address), lambda route: route.abort())

        def opened(path="", **config):
            build(tmp_path, PAGES, site_name="강의 // Notes", site_url=address, plugins=["search", "bayes"], **config)
            page = context.new_page()
            page.goto(address + path, wait_until="networkidle")
            return page

        yield opened


def test_the_language_holds_through_instant_navigation(visit):
    page = visit(theme={"name": "material", "font": False, "features": ["navigation.instant"]})
    page.evaluate("window.neverReloaded = true")
    page.click(".md-sidebar--primary a:has-text('Alarm')")
    page.wait_for_selector(".bayes")
    assert page.evaluate("window.neverReloaded")
    assert page.title() == "Alarm - Notes"
    assert page.locator(".md-sidebar--secondary a:visible").all_inner_texts() == ["Burglar"]
    page.click(".bayes-switch [value=ko]")
    assert page.inner_text("h1") == "경보"
    assert page.locator(".md-sidebar--secondary a:visible").all_inner_texts() == ["도둑"]
    assert page.evaluate(
        "[...document.styleSheets].some(sheet => sheet.href?.endsWith('/site/assets/bayes/bayes.css'))"
    )


def test_material_s_search_finds_either_language(visit):
    page = visit()
    for word, shown in (("지진", "도둑"), ("earthquake", "Burglar")):
        page.fill(".md-search__input", "")
        page.locator(".md-search__input").press_sequentially(word)
        page.keyboard.press("End")  # Typing Hangul sends no key event, which search waits for.
        page.wait_for_selector(f".md-search-result__item:has-text('{shown}')")
    assert page.locator(".md-search-result__item").count() == 1


@pytest.mark.parametrize("word", ["도둑", "earthquake"])
def test_the_built_in_search_finds_either_language(visit, word):
    page = visit(f"search.html?q={word}", theme={"name": "readthedocs", "highlightjs": False})
    page.wait_for_selector("#mkdocs-search-results article", timeout=10_000)
    assert "Alarm" in page.inner_text("#mkdocs-search-results")
