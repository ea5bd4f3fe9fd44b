"""The MkDocs plugin: gives the extension its site, links the assets, reports errors and splits the theme's titles."""

from __future__ import annotations

import hashlib
import logging
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from mkdocs.config.base import ConfigErrors, ConfigWarnings, LegacyConfig, ValidationError
from mkdocs.exceptions import PluginError
from mkdocs.plugins import BasePlugin, CombinedEvent, event_priority
from mkdocs.structure.files import File, Files
from mkdocs.utils import clean_directory, get_relative_url

from bayes_core.errors import BayesError
from bayes_core.messages import Message
from bayes_core.structs import replace
from mkdocs_bayes.collector import collect_seldom
from mkdocs_bayes.extension import HostedExtension
from mkdocs_bayes.language.terminal import in_terminal, report_progress, terminal_language
from mkdocs_bayes.page.cache import Cache
from mkdocs_bayes.page.print_site import PrintedPages
from mkdocs_bayes.page.search import Hidden
from mkdocs_bayes.page.search_index import SearchIndex
from mkdocs_bayes.page.site import Page, Site, listing
from mkdocs_bayes.page.store import FOLDER, Store
from mkdocs_bayes.page.theme_phrases import theme_phrases
from mkdocs_bayes.page.titles import ThemeTitles, translations, with_link_languages
from mkdocs_bayes.page.typesetters import has_typesetter, loads_typesetter
from mkdocs_bayes.page.watcher import Watcher
from mkdocs_bayes.render import assets
from mkdocs_bayes.settings import Settings

if TYPE_CHECKING:
    from jinja2 import Environment
    from mkdocs.config.defaults import MkDocsConfig
    from mkdocs.livereload import LiveReloadServer
    from mkdocs.structure.nav import Navigation
    from mkdocs.structure.pages import Page as MkDocsPage
    from mkdocs.utils.templates import TemplateContext

_ASSETS = "assets/bayes/"
_EXTENSION = "mkdocs_bayes"
# htmlmin drops a `lang` that equals the inherited one, but the language switch changes what is inherited.
_LANG, _KEPT_LANG = " lang=", " data-bayes-lang="


class BayesPlugin(BasePlugin[LegacyConfig]):  # type: ignore[no-untyped-call]
    """One object lives through every rebuild of a server, and through the build of each language."""

    _site: Site

    def __init__(self) -> None:
        self._serving = self._dirty = False
        self._cache = Cache()
        self._config: MkDocsConfig | None = None
        self._watcher: Watcher | None = None
        self._reading_files: set[str] = set()

    def load_config(
        self, options: dict[str, Any], config_file_path: str | None = None
    ) -> tuple[ConfigErrors, ConfigWarnings]:
        self._options = options
        try:
            Settings.read(options)
        except BayesError as error:
            texts = (" ".join(each.text(terminal_language()).split()) for each in error.each())
            return [("settings", ValidationError(text)) for text in texts], []
        return super().load_config({}, config_file_path)

    def on_startup(self, *, command: str, dirty: bool) -> None:
        self._serving, self._dirty = command == "serve", dirty
        if not self._serving:
            collect_seldom()

    def on_serve(
        self, server: LiveReloadServer, /, *, config: MkDocsConfig, builder: Callable[..., object]
    ) -> LiveReloadServer:
        self._serving = True
        self._watcher = Watcher()
        server.watch(str(self._watcher.signal))
        self._follow(config)
        return server

    def on_shutdown(self) -> None:
        if self._watcher:
            self._watcher.stop()
        self._serving, self._watcher, self._cache = False, None, Cache()

    @event_priority(-200)  # After mkdocs-static-i18n has chosen this build's language.
    def on_config(self, config: MkDocsConfig) -> None:
        report_progress(logging.getLogger("mkdocs.plugins.bayes").info)
        settings = Settings.read({**config.mdx_configs.get(_EXTENSION, {}), **self._options})
        root = Path(config.config_file_path or config.docs_dir).absolute().parent
        if i18n := _i18n(config):
            settings = replace(settings, language=settings.language_for(i18n.current_language))
        templates = Path(config.theme.custom_dir) if config.theme.custom_dir else None
        if settings.math is None and has_typesetter(config.extra_javascript, templates):
            settings = replace(settings, math=False)
        if config is self._config:
            self._site = replace(self._site, settings=settings)
        else:
            self._config = config
            self._cache.turn()
            store = Store(root / FOLDER) if settings.cache else None
            self._site = Site(settings, root, self._cache, self._serving, store=store)
        _widen_search(config, settings)
        named = (each for each in config.markdown_extensions if isinstance(each, str))
        self._may_have_mathjax = settings.math is False or any("math" in each for each in named)
        self._pages: dict[str, Page] = {}
        self._page = Page(self._site, "<text>", Path(config.docs_dir))
        self._titles: ThemeTitles | None = None
        self._page_titles: list[str] = []
        self._printed = PrintedPages()
        others = (each for each in config.markdown_extensions if each != _EXTENSION)
        extensions: list[Any] = [each for each in others if not isinstance(each, HostedExtension)]
        extensions.append(HostedExtension(lambda: self._page))
        config.markdown_extensions = extensions

    @event_priority(-200)  # mkdocs-static-i18n cannot handle a generated file.
    def on_files(self, files: Files, /, *, config: MkDocsConfig) -> Files:
        for name in assets.FILES:
            if _ASSETS + name not in files.src_uris:
                files.append(File.generated(config, _ASSETS + name, content=assets.published(name)))
        for file in files if self._dirty else ():
            # MkDocs takes a page for unchanged even when its data have changed.
            if file.dest_uri in self._reading_files:
                Path(file.abs_dest_path).unlink(missing_ok=True)
        return files

    @event_priority(-200)
    def on_nav(self, nav: Navigation, /, *, config: MkDocsConfig, files: Files) -> None:
        self._nav = nav

    @event_priority(100)
    def on_page_markdown(self, markdown: str, /, *, page: MkDocsPage, config: MkDocsConfig, files: Files) -> None:
        if not (self._serving or _i18n(config)):
            self._cache.turn()  # No later build will ask again.
        path = Path(config.docs_dir, page.file.src_path)
        # A page that another plugin makes up may have no file.
        written = page.file.content_string if Path(page.file.abs_src_path or path).is_file() else None
        self._page = self._pages[page.file.src_uri] = Page.of(self._site, path, written)

    @event_priority(-100)  # After print-site has taken its copy.
    def on_page_content(self, html: str, /, *, page: MkDocsPage, config: MkDocsConfig, files: Files) -> None:
        ours = self._pages[page.file.src_uri]
        ours.fragments.clear()
        if page.present_anchor_ids is not None:
            page.present_anchor_ids |= ours.anchors
        if ours.reads_files:
            self._reading_files.add(page.file.dest_uri)
        # Any later conversion is an excerpt, which stands beside those of other pages.
        ours.id_prefix = f"bayes-{hashlib.sha256(ours.file.encode()).hexdigest()[:8]}"
        self._page_titles += [str(page.title or ""), *_tags(page)]
        if _print_page(config) and "html" in vars(page):
            vars(page)["html"] = self._printed.hidden(vars(page)["html"])

    @event_priority(100)
    def on_env(self, env: Environment, /, *, config: MkDocsConfig, files: Files) -> None:
        self._phrases = theme_phrases(env, [each.language for each in self._site.catalogues])
        # Before a page is written. With a build for each language, only the last one knows every error.
        if not (self._serving or _i18n(config)):
            self._fail_on_errors()

    @event_priority(40)  # Before search.
    def on_page_context(
        self, context: TemplateContext, /, *, page: MkDocsPage, config: MkDocsConfig, nav: Navigation
    ) -> None:
        self._hidden = Hidden(page.content or "")
        page.content = self._hidden.content
        self._search = SearchIndex(config.plugins.values(), self._site)
        self._theme_titles(config)
        if self._site.settings.language and isinstance(page.title, str):
            [page.title] = translations(page.title, self._site)

    @event_priority(100)  # Before any plugin that reads the finished page.
    def _finish_page(self, output: str, /, *, page: MkDocsPage, config: MkDocsConfig) -> str:
        self._search.amend()
        content = page.content or "\0"
        if not _i18n(config):  # It would hold every language's pages in full until the last is built.
            page.content = self._hidden.original
        ours = self._pages.get(page.file.src_uri)
        named = [str(title) for title in (page.title, page.meta.get("title"), page.meta.get("description")) if title]
        own = [*named, *_titles(page.toc)]
        around = [
            with_link_languages(self._split(part, config, own, named), ours.heading_languages if ours else {})
            for part in output.split(content, 1)
        ]
        if "md-tag" in content:  # Material's list of tags and their pages.
            content = self._split(content, config, [], [])
        html = self._hidden.restored(self._linked(content.join(around), get_relative_url(_ASSETS, page.url)))
        return html.replace(_LANG, _KEPT_LANG) if _minifies(config) else html

    @event_priority(100)
    def _finish_template(self, output_content: str, /, *, template_name: str, config: MkDocsConfig) -> str:
        if not template_name.endswith(".html"):
            return output_content
        # A server shows 404.html at any address.
        base = urlsplit(config.site_url or "/").path.rstrip("/") + "/" + _ASSETS
        base = base if template_name == "404.html" else get_relative_url(_ASSETS, template_name)
        html = self._linked(self._split(output_content, config, [], []), base)
        return html.replace(_LANG, _KEPT_LANG) if _minifies(config) else html

    @event_priority(-100)
    def _after_minifying(self, output: str, /, *, config: MkDocsConfig, **_: object) -> str:
        return output.replace(_KEPT_LANG, _LANG) if _minifies(config) else output

    on_post_page = CombinedEvent(_finish_page, _after_minifying)
    on_post_template = CombinedEvent(_finish_template, _after_minifying)

    @event_priority(-200)
    def on_post_build(self, *, config: MkDocsConfig) -> None:
        self._finish_print_page(config)
        if (i18n := _i18n(config)) and i18n.building:
            return
        self._config = None
        if not self._serving:
            self._cache.clear()
        if self._site.store:
            self._site.store.prune()
        if self._site.errors and not self._serving:
            clean_directory(config.site_dir)  # The pages have been written by now, and none may be published.
            self._fail_on_errors()
        self._follow(config)
        if self._site.errors:
            # Not through MkDocs' log: under `strict`, that would stop the server.
            print(listing(self._site.errors.values()), file=sys.stderr, flush=True)

    def on_build_error(self, *, error: Exception) -> None:
        self._config = None

    def _finish_print_page(self, config: MkDocsConfig) -> None:
        """print-site writes its page by itself, past every event."""
        if (page := _print_page(config)) and (path := Path(page.file.abs_dest_path)).is_file():
            html = path.read_text(encoding="utf-8")
            if _ASSETS + assets.STYLESHEET not in html:
                html = self._split(html, config, list(_titles(page.toc)), [str(page.title)])
                html = self._printed.restored(self._linked(html, get_relative_url(_ASSETS, page.url)))
                path.write_text(html, encoding="utf-8")

    def _fail_on_errors(self) -> None:
        if errors := self._site.errors.values():
            raise PluginError(f"{in_terminal(Message('command.found', count=len(errors)))}\n{listing(errors)}")

    def _follow(self, config: MkDocsConfig) -> None:
        if self._watcher:
            docs = Path(config.docs_dir).resolve()
            self._watcher.follow({path: was for path, was in self._site.used.items() if not path.is_relative_to(docs)})

    def _theme_titles(self, config: MkDocsConfig) -> ThemeTitles:
        if self._titles is None:
            of_site = [config.site_name, config.site_description, config.site_author, config.copyright]
            self._titles = ThemeTitles(self._site, [*filter(None, of_site), *_titles(self._nav), *self._page_titles])
        return self._titles

    def _split(self, html: str, config: MkDocsConfig, own: list[str], named: list[str]) -> str:
        if len(self._site.settings.languages) == 1:
            return html
        return self._theme_titles(config).split(html, own, [config.site_name, *named])

    def _linked(self, html: str, base: str) -> str:
        mathjax = self._may_have_mathjax or loads_typesetter(html)
        links = assets.linked_assets(self._site.catalogues, base, mathjax=mathjax)
        return html.replace("</head>", f"{self._phrases}{links}</head>", 1)


def _i18n(config: MkDocsConfig) -> Any:
    return config.plugins.get("i18n")


def _widen_search(config: MkDocsConfig, settings: Settings) -> None:
    """MkDocs' own search, unlike Material's, drops every word of a script that it has not been told of."""
    search: Any = config.plugins.get("search")
    if search and "min_search_length" in search.config:
        from mkdocs.contrib.search import LangOption

        languages = [settings.language] if settings.language else settings.languages
        option: Any = LangOption()
        supported = (code for code in languages if option.get_lunr_supported_lang(code) == code)
        search.config["lang"] = list(dict.fromkeys([*search.config["lang"], *supported]))
        if "ko" in languages:
            search.config["min_search_length"] = min(search.config["min_search_length"], 2)


def _print_page(config: MkDocsConfig) -> Any:
    return getattr(config.plugins.get("print-site"), "print_page", None)


def _minifies(config: MkDocsConfig) -> bool:
    return "minify" in config.plugins


def _tags(page: MkDocsPage) -> list[str]:
    """With a post's categories."""
    lists = (page.meta.get(key) for key in ("tags", "categories"))
    return [str(name) for names in lists if isinstance(names, list) for name in names]


def _titles(items: Iterable[Any]) -> Iterator[str]:
    """Of a navigation or a table of contents."""
    for item in items:
        yield str(item.title or "")
        yield from _titles(item.children or ())
