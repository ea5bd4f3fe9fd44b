"""The Markdown extension. It makes a page's whole content by itself; a host adds its own site and assets."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from markdown import Extension, Markdown

from bayes_core.structs import replace
from mkdocs_bayes.extension import zensical
from mkdocs_bayes.extension.anchors import register_anchors
from mkdocs_bayes.extension.conversion import Conversion
from mkdocs_bayes.extension.footnotes import register_footnotes
from mkdocs_bayes.extension.headings import register_headings
from mkdocs_bayes.extension.spots import register_spots
from mkdocs_bayes.page.evaluator import Evaluator
from mkdocs_bayes.page.site import FRONT_MATTER, Page, Site
from mkdocs_bayes.page.typesetters import has_typesetter
from mkdocs_bayes.settings import Settings, SettingsError

_USUAL_EXTENSIONS = (
    *("admonition", "attr_list", "def_list", "footnotes", "md_in_html", "tables", "toc"),
    *("pymdownx.details", "pymdownx.superfences", "pymdownx.tabbed"),
)


class BayesExtension(Extension):
    """For Zensical and plain Python-Markdown. A page carries its own styles, and its errors are raised."""

    def __init__(self, **options: object) -> None:
        super().__init__()
        self._settings = Settings.read(options)

    def extendMarkdown(self, md: Markdown) -> None:
        _register(Conversion(md, lambda: Evaluator(self._page(md)), alone=True))

    def _page(self, md: Markdown) -> Page:
        if zensical.CONTEXT in md.preprocessors:
            context = vars(md.preprocessors[zensical.CONTEXT])
            root = Path(context["config"]["root_dir"]).absolute()
            path = root / context["config"]["docs_dir"] / context["page"].path
            scripts = context["config"].get("extra_javascript") or ()
        elif "relpath" in md.treeprocessors:  # MkDocs
            context = vars(md.treeprocessors["relpath"])
            root = Path(context["config"].config_file_path).parent
            path = Path(context["config"].docs_dir, context["file"].src_path)
            scripts = context["config"].extra_javascript
        else:
            return Page(Site(self._settings, Path.cwd()), "<text>", Path.cwd())
        settings = self._settings
        if settings.math is None and has_typesetter(scripts, None):
            settings = replace(settings, math=False)
        return Page.of(Site(settings, root), path, path.read_text("utf-8") if path.is_file() else None)


class HostedExtension(Extension):
    """For a host that knows which page is being read, links the assets and reports the site's errors."""

    def __init__(self, current_page: Callable[[], Page]) -> None:
        super().__init__()
        self._current_page = current_page

    def extendMarkdown(self, md: Markdown) -> None:
        # Asked now, not when converting: a blog makes a converter with each post, and uses it on other pages.
        page = self._current_page()
        _register(Conversion(md, lambda: Evaluator(page), alone=False))


def convert(evaluator: Evaluator, extensions: Mapping[str, Mapping[str, Any]]) -> str:
    """Converts a page outside a build, with `extensions` and those that decide what indented text means."""
    md = Markdown()
    for name, options in {**{name: {} for name in _USUAL_EXTENSIONS}, **extensions}.items():
        try:
            md.registerExtensions([name], {name: dict(options)})
        except Exception as error:  # As MkDocs does: an extension may raise anything at its options.
            raise SettingsError("export.extension", name=name, reason=str(error)) from None
    _register(Conversion(md, lambda: evaluator, alone=False))
    return md.convert(FRONT_MATTER.sub("", evaluator.page.written or ""))


def _register(conversion: Conversion) -> None:
    register_spots(conversion)
    register_headings(conversion)
    register_anchors(conversion)
    register_footnotes(conversion)
