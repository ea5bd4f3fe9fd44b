"""Commands that a site or a page defines. They are expanded here, so that an export needs no definitions."""

from __future__ import annotations

import re
from collections import ChainMap
from collections.abc import Mapping

from msgspec import Struct

from bayes_core import limits
from bayes_core.errors import LimitError, NotationError
from mkdocs_bayes.render.tex.tokens import Tokens, TokenStream, tokenized

# Not the 1 of a colour such as #1f77b4.
_PARAMETER = re.compile(r"(?<![\\#])#([1-9])(?![0-9A-Fa-f]{2})")
_NAME = re.compile(r"\\(?:[A-Za-z]+|.)")
_MOST_TOKENS = 10 * limits.FORMULA_CHARACTERS


class Macro(Struct, frozen=True):
    """With a `default`, the first argument is optional. A `final` body is not expanded again."""

    body: Tokens
    parameters: int = 0
    default: Tokens | None = None
    final: bool = False

    @classmethod
    def of(cls, body: str, parameters: int | None = None, default: str | None = None) -> Macro:
        count = max(map(int, _PARAMETER.findall(body)), default=0) if parameters is None else parameters
        return cls(tuple(tokenized(body)), count, None if default is None else tuple(tokenized(default)))

    def applied(self, stream: TokenStream) -> list[str]:
        arguments: list[Tokens] = []
        if self.default is not None and self.parameters:
            given = stream.optional()
            arguments.append(self.default if given is None else given)
        while len(arguments) < self.parameters:
            arguments.append(stream.argument())
        by_number = {str(number): argument for number, argument in enumerate(arguments, 1)} | {"#": ["#"]}
        tokens: list[str] = []
        body = iter(self.body)
        for token in body:
            if token == "#":
                number = next(body, "")
                tokens += by_number.get(number, [token, number])
            else:
                tokens.append(token)
            if len(tokens) > _MOST_TOKENS:
                break
        return tokens


class Macros:
    """A definition holds from where it is expanded onwards."""

    def __init__(self, given: Mapping[str, Macro]) -> None:
        self._known = ChainMap({}, dict(given))

    def expanded(self, tokens: Tokens) -> list[str]:
        stream, made = TokenStream(tokens), 0
        done: list[str] = []
        while stream:
            token = stream.next()
            if not token.startswith("\\"):
                done.append(token)
            elif macro := self._known.get(token):
                body = macro.applied(stream)
                if (made := made + len(body) + 1) > _MOST_TOKENS:
                    raise LimitError("tex.endless", name=token)
                if macro.final:
                    done += body
                else:
                    stream.push(body)
            elif not self._define(token, stream):
                done.append(token)
        return done

    def _define(self, command: str, stream: TokenStream) -> bool:
        match command[1:]:
            case "newcommand" | "renewcommand" | "providecommand":
                stream.skip("*")
                name, macro = _name(stream), _with_parameters(stream)
                if command != r"\providecommand" or name not in self._known:
                    self._known[name] = macro
            case "newenvironment" | "renewenvironment":
                name = stream.word()
                self._known[rf"\begin{{{name}}}"] = _with_parameters(stream)
                self._known[rf"\end{{{name}}}"] = Macro(stream.argument())
            case "DeclareMathOperator":
                star, name = stream.skip("*"), _name(stream)
                self._known[name] = Macro([r"\operatorname", *star, "{", *stream.argument(), "}"])
            case "def" | "gdef":
                name, count = _name(stream), 0
                while stream.skip("#") and stream.skip(str(count + 1)):
                    count += 1
                if stream.peek() != "{":
                    raise NotationError("tex.definition", name=command)
                self._known[name] = Macro(stream.argument(), count)
            case "let":
                name = _name(stream)
                stream.skip("=")
                meaning = stream.argument()
                self._known[name] = self._known.get("".join(meaning)) or Macro(meaning, final=True)
            case _:
                return False
        return True


def _name(stream: TokenStream) -> str:
    if not _NAME.fullmatch(name := stream.word()):
        raise NotationError("tex.definition", name=stream.command)
    return name


def _with_parameters(stream: TokenStream) -> Macro:
    count = "".join(stream.optional() or "0").strip()
    if not re.fullmatch("[0-9]", count):
        raise NotationError("tex.definition", name=stream.command)
    default = stream.optional()
    return Macro(stream.argument(), int(count), default)
