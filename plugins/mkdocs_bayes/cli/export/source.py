"""The file that is being exported, in the languages that were asked for."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from bayes_core.errors import Place, at, did_you_mean
from mkdocs_bayes.cli.evaluation import evaluate, open_page
from mkdocs_bayes.page.fragments import Evaluator
from mkdocs_bayes.page.site import Site
from mkdocs_bayes.settings import SettingsError


class Source:
    def __init__(self, file: Path, language: str | None) -> None:
        self.name = file.stem
        self.page, project = open_page(file)
        # The site's MathJax does not come along, so every formula is ours to set.
        self._project = replace(project, has_own_math=False)
        if language is not None:
            known = (*project.settings.languages, "both")
            if language not in known:
                raise SettingsError(
                    f"{language} is not one of the site's languages", hint=did_you_mean(language, known)
                )
            settings = replace(project.settings, language=None if language == "both" else language)
            self.page.site = Site(settings, project.root)
        self.catalogues = self.page.site.catalogues

    def html(self, evaluator: Evaluator) -> str:
        return evaluate(evaluator, self._project)

    def image(self, address: str) -> Path | None:
        """The project's file that an image's address names, or None for an address of another kind."""
        if ":" in address.partition("/")[0] or address.startswith("/") or not address:
            return None
        written = self.page.written or ""
        with at(Place(self.page.file, written.count("\n", 0, max(written.find(address), 0)) + 1)):
            return self.page.site.sources().locate(
                self.page.folder, unquote(address.partition("#")[0].partition("?")[0])
            )
