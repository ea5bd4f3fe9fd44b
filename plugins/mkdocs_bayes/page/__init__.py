"""From the text of a page to the HTML of its blocks, with no Markdown or MkDocs."""
