"""What the pages of one build share, and what each page has of its own."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from bayes_core.errors import BayesError
from mkdocs_bayes.language.catalogue import Catalogue, built_in_sentences
from mkdocs_bayes.language.terminal import terminal_language
from mkdocs_bayes.page.cache import Cache
from mkdocs_bayes.page.fragment import Fragment
from mkdocs_bayes.page.scan import with_line_feeds
from mkdocs_bayes.page.sources import Sources, Stamp
from mkdocs_bayes.page.store import Store
from mkdocs_bayes.settings import Settings

FRONT_MATTER = re.compile(r"\A\ufeff?---\s*\n(.*?\n)(?:---|\.\.\.)[ \t\r]*\n", re.DOTALL)


@dataclass(eq=False)
class Site:
    """One build, in the languages that it publishes. `used` has each file that was asked for, as it was then."""

    settings: Settings
    root: Path
    cache: Cache = field(default_factory=Cache)
    serving: bool = False
    errors: dict[str, BayesError] = field(default_factory=dict)
    used: dict[Path, Stamp] = field(default_factory=dict)
    store: Store | None = None

    def __post_init__(self) -> None:
        self._sources = Sources(self.root, self.used)
        published = (self.settings.language,) if self.settings.language else self.settings.languages
        self.catalogues = tuple(self._catalogue(code) for code in published)

    @cached_property
    def wording(self) -> str:
        """Differs between any two builds that would word the same document differently."""
        return repr((self.settings.languages, self.settings.language, self._sources.digests))

    @cached_property
    def defaults(self) -> str:
        """Differs between any two builds whose blocks start from different options."""
        return repr(self.settings.defaults)

    def sources(self) -> Sources:
        return self._sources.fresh()

    def report(self, error: BayesError) -> None:
        # Copies, with no traceback to keep a failed block's tables alive.
        for each in error.each():
            self.errors.setdefault(str(each), BayesError(each.message, hint=each.mend, place=each.place))

    def _catalogue(self, code: str) -> Catalogue:
        languages = self.settings.languages
        if file := dict(self.settings.catalogues).get(code):
            from mkdocs_bayes.language.overrides import base_sentences, read_catalogue

            try:
                sentences = read_catalogue(code, file, self._sources)
            except BayesError as error:
                self.report(error)
                sentences = base_sentences(code)
        else:
            sentences = built_in_sentences(code)
        return Catalogue(code, languages.index(code), sentences, len(languages))


@dataclass(eq=False)
class Page:
    """`written` is the whole file, where there is one. The fields after it are filled as the page is converted."""

    site: Site
    file: str
    folder: Path
    written: str | None = None
    id_prefix: str = "bayes"
    blocks: int = 0
    reads_files: bool = False
    anchors: set[str] = field(default_factory=set)
    heading_languages: dict[str, str] = field(default_factory=dict)
    # Kept here so that a host can drop them: Markdown's converter outlives its page, in reference cycles.
    fragments: dict[int, Fragment] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.written = self.written and with_line_feeds(self.written)

    @classmethod
    def of(cls, site: Site, path: Path, written: str | None) -> Page:
        name = path.relative_to(site.root) if path.is_relative_to(site.root) else path
        return cls(site, name.as_posix(), path.parent, written)


def listing(errors: Iterable[BayesError]) -> str:
    """For the terminal, in its language."""
    return "\n".join(error.text(terminal_language()) for error in errors)
