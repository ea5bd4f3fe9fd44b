"""One HTML file that needs nothing else. Its policy keeps even the author's raw HTML from fetching anything."""

from __future__ import annotations

from collections.abc import Sequence

from markupsafe import Markup

from mkdocs_bayes.language.catalogue import Catalogue
from mkdocs_bayes.render.assets import inline_assets, page_styles
from mkdocs_bayes.render.markup import element

_PAGE = Markup("""<!doctype html>
<html lang="{language}" class="bayes-page">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src data: 'unsafe-inline' 'unsafe-eval'">
<title>{title}</title>
{assets}
</head>
<body>
<main>{heading}{body}</main>
</body>
</html>
""")


def standalone_page(body: Markup, catalogues: Sequence[Catalogue], title: str) -> str:
    heading = "" if "<h1" in body else element("h1", {"class": "bayes-unseen"}, title)
    assets = inline_assets(catalogues) + page_styles()
    return str(_PAGE.format(language=catalogues[0].language, title=title, assets=assets, heading=heading, body=body))
