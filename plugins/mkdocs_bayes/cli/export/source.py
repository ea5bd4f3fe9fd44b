"""The file that is being exported, in the languages that were asked for."""

from __future__ import annotations

from html import escape
from pathlib import Path
from urllib.parse import unquote

from bayes_core.errors import Place, at, did_you_mean
from bayes_core.structs import replace
from mkdocs_bayes.cli.evaluation import evaluate, is_markdown, open_page
from mkdocs_bayes.cli.export.extensions import site_extensions
from mkdocs_bayes.cli.project import front_matter_title
from mkdocs_bayes.page.evaluator import Evaluator
from mkdocs_bayes.page.site import Site
from mkdocs_bayes.page.titles import switched
from mkdocs_bayes.settings import SettingsError


class ExportedPage:
    def __init__(self, file: Path, language: str | None) -> None:
        self.name = file.stem
        self.page, self.project = open_page(file)
        # The site's MathJax does not come along, so every formula is ours to set.
        settings = replace(self.project.settings, math=self.project.settings.math is not False)
        if language is not None:
            known = (*settings.languages, "both")
            if language not in known:
                raise SettingsError("export.unknown_language", language=language, hint=did_you_mean(language, known))
            settings = replace(settings, language=None if language == "both" else language)
        self.page.site = Site(settings, self.project.root)
        self.catalogues = self.page.site.catalogues
        self.title = front_matter_title(self.page.written or "") if is_markdown(self.page) else None

    def html(self, evaluator: Evaluator) -> str:
        """As in a theme, the title in the front matter heads a page that has no heading of the first level."""
        html = evaluate(evaluator, site_extensions(self.project))
        if self.title and "<h1" not in html:
            return f"<h1>{switched(escape(self.title, quote=False), self.page.site)}</h1>\n{html}"
        return html

    def image(self, address: str) -> Path | None:
        """The project's file that an image's address names, or None for an address of another kind."""
        if ":" in address.partition("/")[0] or address.startswith("/") or not address:
            return None
        written = self.page.written or ""
        with at(Place(self.page.file, written.count("\n", 0, max(written.find(address), 0)) + 1)):
            return self.page.site.sources().locate(
                self.page.folder, unquote(address.partition("#")[0].partition("?")[0])
            )
