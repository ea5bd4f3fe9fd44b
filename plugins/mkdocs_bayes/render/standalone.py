"""One HTML file that needs nothing else."""

from __future__ import annotations

from collections.abc import Sequence

from markupsafe import Markup

from mkdocs_bayes.language.catalogue import Catalogue
from mkdocs_bayes.render.assets import inline_assets

_PAGE = Markup("""<!doctype html>
<html lang="{language}" class="bayes-page">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
{assets}
</head>
<body>
<main>{body}</main>
</body>
</html>
""")


def standalone_page(body: Markup, catalogues: Sequence[Catalogue], title: str) -> str:
    return str(_PAGE.format(language=catalogues[0].language, title=title, assets=inline_assets(catalogues), body=body))
