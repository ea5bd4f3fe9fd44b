"""A page as one HTML file."""

from __future__ import annotations

import mimetypes
import re
from base64 import b64encode
from html import unescape

from markupsafe import Markup

from bayes_core.notation.files import read_bytes
from mkdocs_bayes.cli.export.source import ExportedPage
from mkdocs_bayes.page.evaluator import Evaluator
from mkdocs_bayes.page.plain import plain_text
from mkdocs_bayes.page.search import Hidden
from mkdocs_bayes.page.titles import SEPARATOR, translations
from mkdocs_bayes.render.markup import element
from mkdocs_bayes.render.standalone import standalone_page

_IMAGE = re.compile(r"<img\b[^<>]*>", re.IGNORECASE)
_LINK = re.compile(r"<a\s[^<>]*>", re.IGNORECASE)
_ABSOLUTE_OR_WITHIN = re.compile(r"#|[A-Za-z][\w+.-]*:")
_TITLE = re.compile(r'<h1\b[^>]*>(.*?)</h1>|<p class="bayes-title">(.*?)</p>', re.DOTALL)
_LATER_LANGUAGE = re.compile(r'<span class="bayes-l bayes-alt"')


def html_page(source: ExportedPage) -> str:
    page = Hidden(source.html(Evaluator(source.page)))
    prose = _LINK.sub(_link, _IMAGE.sub(lambda tag: _image(tag[0], source), page.content))
    body = page.restored(prose)
    named = SEPARATOR.join(dict.fromkeys(translations(source.title or "", source.page.site)))
    return standalone_page(Markup(body), source.catalogues, named or _title(body) or source.name)


def _attribute(name: str, tag: str) -> tuple[str, str]:
    """As it is written, and its value."""
    found = re.search(rf"""\s{name}\s*=\s*("[^"]*"|'[^']*'|[^\s>]+)""", tag, re.IGNORECASE)
    return (found[0], unescape(found[1].strip("\"'"))) if found else ("", "")


def _image(tag: str, source: ExportedPage) -> str:
    """The project's own is embedded. Any other becomes a link, so that opening the page asks nothing of a server."""
    written, address = _attribute("src", tag)
    if path := source.image(address):
        data = f"data:{mimetypes.guess_type(path)[0] or ''};base64,{b64encode(read_bytes(path)).decode()}"
        return tag.replace(written, f' src="{data}"', 1)
    if address.startswith("data:"):
        return tag
    is_on_the_web = address.startswith(("http://", "https://"))
    return str(element("a", {"href": address if is_on_the_web else None}, _attribute("alt", tag)[1] or address))


def _link(tag: re.Match[str]) -> str:
    """The site's other pages do not come along, so a link to one keeps only its text."""
    written, address = _attribute("href", tag[0])
    return tag[0] if _ABSOLUTE_OR_WITHIN.match(address) else tag[0].replace(written, "", 1)


def _title(body: str) -> str:
    """With a separator between its languages, where the script looks for one."""
    title = _TITLE.search(body)
    parts = _LATER_LANGUAGE.sub(lambda span: SEPARATOR + span[0], title[1] or title[2] or "") if title else ""
    return unescape(plain_text(parts))
