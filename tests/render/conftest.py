import pytest

from mkdocs_bayes.language.catalogue import Catalogue
from mkdocs_bayes.render.standalone import standalone_page


@pytest.fixture
def visit(browser, tmp_path):
    """Opens rendered HTML as a page of its own, and fails on any error of the script or request to a network."""
    contexts, faults = [], []

    def opened(body, *, languages=None, width=375, anchor="", **settings):
        catalogues = languages or [Catalogue.built_in("ko", 0), Catalogue.built_in("en", 1)]
        path = tmp_path / f"{len(contexts)}.html"
        path.write_text(standalone_page(body, catalogues, "제목 // Title"), encoding="utf-8")
        settings = {"locale": "en-GB", "reduced_motion": "reduce"} | settings
        contexts.append(browser.new_context(viewport={"width": width, "height": 700}, **settings))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: request.url.startswith(("file:", "data:")) or faults.append(request.url))
        page.goto(path.as_uri() + anchor)
        if settings.get("java_script_enabled", True):
            page.evaluate("document.fonts.ready")
        return page

    yield opened
    for context in contexts:
        context.close()
    assert not faults
