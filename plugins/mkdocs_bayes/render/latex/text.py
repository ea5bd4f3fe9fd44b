"""Plain text as LaTeX that prints it, under pdfLaTeX as under XeLaTeX."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping
from functools import cache

from mkdocs_bayes.render.math import mathml, plain_text


def commands(listing: str) -> tuple[str, ...]:
    return tuple(listing.split())


# LaTeX, amsmath and amssymb name these signs. Of two names for one sign, the first is written.
LETTERS = commands(r"""
\alpha \beta \gamma \delta \epsilon \varepsilon \zeta \eta \theta \vartheta \iota \kappa \varkappa \lambda \mu \nu \xi
\pi \varpi \rho \varrho \sigma \varsigma \tau \upsilon \phi \varphi \chi \psi \omega \Gamma \Delta \Theta \Lambda \Xi
\Pi \Sigma \Upsilon \Phi \Psi \Omega \ell \hbar \aleph \infty \partial \nabla \emptyset \varnothing \top \bot \prime
\forall \exists \nexists \neg \lnot \angle \triangle \square \blacksquare \checkmark \surd \cdots \vdots \ddots
\clubsuit \diamondsuit \heartsuit \spadesuit \bigstar \Re \Im \imath \jmath \backslash
""")
OPERATORS = commands(r"""
\times \cdot \div \pm \mp \ast \star \circ \bullet \cap \cup \wedge \vee \land \lor \setminus \oplus \ominus \otimes
\odot \dagger \diamond \le \ge \ne \leq \geq \neq \leqslant \geqslant \approx \sim \simeq \cong \equiv \propto \asymp
\doteq \triangleq \ll \gg \lesssim \gtrsim \prec \succ \preceq \succeq \in \notin \ni \subset \supset \subseteq
\supseteq \subsetneq \perp \parallel \mid \nmid \nsim \models \vdash \to \gets \rightarrow \leftarrow \leftrightarrow
\Rightarrow \Leftarrow \Leftrightarrow \longrightarrow \longleftarrow \longleftrightarrow \Longrightarrow
\Longleftarrow \Longleftrightarrow \mapsto \nrightarrow \rightsquigarrow \nearrow \searrow \because \therefore
""")
OTHER_SIGNS = commands(r"""
\sum \prod \coprod \int \iint \iiint \oint \bigcup \bigcap \bigvee \bigwedge \bigoplus \bigotimes \langle \rangle
\lfloor \rfloor \lceil \rceil \Vert \uparrow \downarrow
""")
_WITHOUT_NAME = {
    "−": "-",
    "√": r"\surd",
    "⊥": r"\perp",
    "⫫": r"\perp\!\!\!\perp",
    "′": "{}'",
    "″": "{}''",
    "≔": ":=",
    "ο": "o",
}
_ALPHABETS = {"DOUBLE-STRUCK": r"\mathbb", "SCRIPT": r"\mathcal", "BOLD": r"\boldsymbol", "FRAKTUR": r"\mathfrak"}
_ACCENTS = {"\u0304": r"\bar", "\u0305": r"\bar", "\u0302": r"\hat", "\u0303": r"\tilde", "\u0307": r"\dot"}
_ESCAPES = (
    {character: "\\" + character for character in "#$%&_{}"}
    # In braces, or a command before them might take them for its options.
    | {character: f"{{{character}}}" for character in "[]*"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}", "\u00a0": "~"}
    | {
        "…": r"\ldots{}",
        '"': r"\textquotedbl{}",
        "`": r"\textasciigrave{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
    }
)
_BEYOND_CAPITALS = re.compile(r"\\math(bb|cal|scr)(?![A-Za-z])(?! ?[A-Z]| ?\{[A-Z ]*\})")
CHARACTER = ".[\u0300-\u036f]*"


def escaped(text: str) -> str:
    """On one line."""
    characters = re.findall(CHARACTER, unicodedata.normalize("NFC", re.sub(r"[ \t\r\n]+", " ", text)))
    return re.sub(r"([-,'])(?=\1)", r"\1{}", "".join(map(_in_text, characters)))


def typed(code: str) -> str:
    """One line of code, with its spaces."""
    words = (escaped(word).replace("'", r"\textquotesingle{}") for word in code.expandtabs(4).split(" "))
    return r"\ ".join(words)


def _in_text(character: str) -> str:
    if character in _ESCAPES:
        return _ESCAPES[character]
    if not character.isprintable():
        return " " * character.isspace()
    if character.isascii() or (sign := as_math(character)) is None:
        return "".join(_ESCAPES.get(each, each) for each in character)
    return rf"\ensuremath{{{sign}}}"


def as_math(character: str) -> str | None:
    """TeX for a sign or letter of mathematics, with its accents. Text fonts lack these."""
    if len(character) > 1 or character in "ȳẏŷ":
        *base, accent = list(unicodedata.normalize("NFD", character))
        inner = as_math("".join(base))
        return f"{_ACCENTS[accent]}{{{inner}}}" if inner and accent in _ACCENTS else inner
    if character.isascii():
        return character if character.isalnum() else None
    if sign := _WITHOUT_NAME.get(character) or _named_signs().get(character):
        return sign
    form, plain = unicodedata.decomposition(character).partition(" ")[0], unicodedata.normalize("NFKC", character)
    if form not in ("<font>", "<sub>", "<super>") or not (inner := plain if plain.isascii() else as_math(plain)):
        return None
    if form != "<font>":
        return f"{{}}{'_' if form == '<sub>' else '^'}{{{inner}}}"
    name = unicodedata.name(character)
    return in_known_alphabets(next((f"{font}{{{inner}}}" for word, font in _ALPHABETS.items() if word in name), inner))


def in_known_alphabets(tex: str) -> str:
    r"""These fonts have only capitals: \mathbb{1} would print a sign of logic."""
    return _BEYOND_CAPITALS.sub(lambda font: r"\mathbf" if font[1] == "bb" else r"\mathit", tex)


@cache
def _named_signs() -> Mapping[str, str]:
    return {shown(name): name for name in reversed((*LETTERS, *OPERATORS, *OTHER_SIGNS))}


def shown(tex: str) -> str:
    """The characters that a page shows for some mathematics."""
    return re.sub("[\u2061-\u2064\ufe00-\ufe0f]", "", plain_text(mathml(tex)))
