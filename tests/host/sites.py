"""Small pages and sites to convert and build."""

import json
import re
from html import unescape

import markdown
import pytest
import yaml
from mkdocs.commands.build import build as mkdocs_build
from mkdocs.config import load_config
from mkdocs.exceptions import Abort

from bayes_core.errors import BayesError

EXTENSIONS = ["admonition", "attr_list", "def_list", "footnotes", "md_in_html", "tables", "toc"]
EXTENSIONS += ["pymdownx.superfences", "pymdownx.tabbed", "pymdownx.details", "pymdownx.blocks.admonition"]
HANGUL = re.compile("[가-힣]")


def model(prior="0.25"):
    """With the usual prior, P(B | A) = 0.2 / (0.2 + 0.3) = 0.4. With 0.5 it is 2/3, and with 0.75 it is 6/7."""
    return f"P(B) = {prior}\nP(A | B) = 0.8, 0.4\n"


def fence(text=None):
    return f"```bayes\n{(text or model() + 'P(B | A)').rstrip()}\n```\n"


def indented(text, margin="    "):
    return "".join(margin + line for line in text.splitlines(keepends=True))


def convert(text, extensions=EXTENSIONS, **settings):
    """The page's HTML, less the styles and script that it carries."""
    configs = {"mkdocs_bayes": settings, "pymdownx.tabbed": {"alternate_style": True}}
    html = markdown.markdown(text, extensions=[*extensions, "mkdocs_bayes"], extension_configs=configs)
    assert not re.search("[\ufdd0\ufdd1\x02\x03]", html)
    return re.sub(r"\A<style>.*?</script>\n", "", html, flags=re.DOTALL)


def failure(text, **settings):
    with pytest.raises(BayesError) as caught:
        convert(text, **settings)
    return str(caught.value)


def places(message):
    return re.findall(r"^(\S+:\d+): ", message, re.MULTILINE)


def text_of(html):
    html = re.sub(r"<(annotation|script|style)\b.*?</\1>", "", html, flags=re.DOTALL)
    return " ".join(unescape(re.sub(r"<[^>]*>", "", html)).split())


def blocks_in(html):
    return len(re.findall(r'<\w+ class="bayes[" ]', html))


def answers_in(html):
    """The decimal of each answer in prose."""
    parts = html.split('<span class="bayes-answer">')[1:]
    return [re.findall(r"\d\.\d+", text_of(part[: part.index("</math>")]))[-1] for part in parts]


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.encode())


def write_site(root, pages, **config):
    config = {"site_name": "Notes", "theme": {"name": "material", "font": False}, "plugins": ["bayes"]} | config
    write(root, {"mkdocs.yml": yaml.safe_dump(config, allow_unicode=True, sort_keys=False)})
    write(root / "docs", pages)


def build(root, pages=None, **config):
    if pages is not None:
        write_site(root, pages, **config)
    loaded = load_config(str(root / "mkdocs.yml"))
    loaded.plugins.on_startup(command="build", dirty=False)
    try:
        mkdocs_build(loaded)
    finally:
        loaded.plugins.on_shutdown()
    return root / "site"


def build_failure(root, caplog, pages=None, **config):
    with pytest.raises(Abort):
        build(root, pages, **config)
    return "\n".join(caplog.messages)


def read(path):
    return path.read_text(encoding="utf-8")


def search_entries(site):
    return json.loads(read(site / "search/search_index.json"))["docs"]


def i18n(**options):
    languages = [{"locale": "ko", "name": "한국어", "default": True}, {"locale": "en", "name": "English"}]
    return {"i18n": {"languages": languages, **options}}
