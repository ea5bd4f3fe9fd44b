"""Highlights the notation."""

from typing import ClassVar

from pygments.lexer import RegexLexer, bygroups, words
from pygments.token import Comment, Keyword, Name, Number, Operator, Punctuation, String, Text, Whitespace

_NAME = r"[^\W\d][\w\u0300-\u036f'′]*"
_WORDS = ("and", "for", "in", "not", "or", "propto", "vs")


class BayesLexer(RegexLexer):
    name = "Bayes"
    aliases = ("bayes", "bayes-source")  # A fence of the second name is highlighted, and not evaluated.
    filenames = ("*.bayes",)

    tokens: ClassVar = {
        "root": [
            (r"^(title|name|use)( *:)([^#\n]*)", bygroups(Keyword, Punctuation, String)),  # type: ignore[no-untyped-call]
            (r"^(label)( [^:\n]*)(:)([^#\n]*)", bygroups(Keyword, Name, Punctuation, String)),  # type: ignore[no-untyped-call]
            (r"^(?:show|method|order|unobserved|digits|numbers|symbols|after)(?= *:)", Keyword),
            (r"^vary(?= [^:\n]*:)|^factorize\b", Keyword),
            (r"#.*", Comment.Single),
            (r"\n|[^\S\n]+", Whitespace),
            (r'["“][^"”\n]*["”]', String),
            (r"(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?%?|∞|inf\b", Number),
            (words(_WORDS, suffix=r"\b"), Operator.Word),
            (r"(?i:true|false|yes|no)\b", Keyword.Constant),
            (r"_\|\|_|\.\.|[-+*/^<>=!~|≈¬∧∨⊥∈→←↔≤≥≠∝−∣]+", Operator),
            (_NAME + r"(?=\()", Name.Function),
            (_NAME, Name),
            (r"[()\[\]{},:]", Punctuation),
            (r".", Text),
        ]
    }
