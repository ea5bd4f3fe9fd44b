"""One course, written four ways: with our blocks, with the peer's code, and with no examples, with and without us."""

from __future__ import annotations

import random
import shutil
from pathlib import Path
from typing import Literal, NamedTuple

Kind = Literal["ours", "peer", "floor", "idle"]

_CONFIG = """\
site_name: Course
theme:
  name: {theme}
  features: [navigation.prune]
markdown_extensions: [admonition, attr_list, pymdownx.highlight, pymdownx.superfences, tables]
plugins:
  - search
{plugin}  - i18n:
      languages:
        - {{locale: ko, name: 한국어, default: true}}
        - {{locale: en, name: English}}
"""
_PLUGINS: dict[Kind, str] = {"ours": "  - bayes\n", "idle": "  - bayes\n", "peer": "  - markdown-exec\n", "floor": ""}
_PROSE = {
    "ko": """\
# {number}강

이 강의에서는 예제 네 개를 푼다. 앞의 둘은 **사전 분포**를 데이터로 갱신하고, 뒤의 둘은 네트워크를 다룬다.

## 동전

앞면이 나올 확률을 모르는 동전을 여러 번 던졌다. 던진 뒤에는 그 확률을 어떻게 믿어야 하는가?

{0}

## 당구대

첫 공이 멈춘 자리는 보지 못했고, 다음 공들이 그 왼쪽에 멈춘 횟수만 안다. 첫 공이 이 구간에 있을 확률을 구한다.

{1}

## 경보

도둑이 들어도, 지진이 나도 경보가 울린다. 두 이웃이 모두 전화했다면 도둑이 들었을 확률은 얼마인가?

{2}

## 곱 분해

화살표가 없는 곳마다 조건이 하나씩 줄어든다. 결합분포를 곱으로 쓰고 모수를 센다.

{3}
""",
    "en": """\
# Lesson {number}

This lesson works four examples. The first two update a **prior** with data, and the others are about networks.

## A coin

A coin of unknown bias is tossed several times. What should we believe about its bias afterwards?

{0}

## The billiard table

We did not see where the first ball stopped, only how many later ones stopped to its left. Is it in this interval?

{1}

## The alarm

A burglary sets off the alarm, and so does an earthquake. Both neighbours call: how likely is a burglary?

{2}

## Factorization

Each missing arrow drops one condition. We write the joint distribution as a product and count its parameters.

{3}
""",
}


class Example(NamedTuple):
    block: str
    call: str


def examples(seed: int) -> list[Example]:
    """No two pages share their numbers, nor the arrows of their eight nodes."""
    draw = random.Random(seed)

    def chance(low: float, high: float) -> float:
        return round(draw.uniform(low, high), 3)

    tosses, balls = draw.randint(5, 60), draw.randint(5, 40)
    heads, left = draw.randint(1, tosses - 1), draw.randint(1, balls - 1)
    low, high = draw.randint(10, 50) / 100, draw.randint(55, 90) / 100
    burglary, quake = chance(0.001, 0.02), chance(0.001, 0.02)
    alarm = [chance(0.9, 0.99), chance(0.8, 0.95), chance(0.2, 0.4), chance(0.001, 0.01)]
    john, mary = [chance(0.8, 0.95), chance(0.02, 0.1)], [chance(0.6, 0.8), chance(0.005, 0.03)]
    arrows = [
        (f"X{parent}", f"X{child}")
        for child in range(2, 9)
        for parent in sorted(draw.sample(range(1, child), 2 if child in (6, 8) else 1))
    ]
    tables = {"B": [burglary], "E": [quake], "A | B, E": alarm, "J | A": john, "M | A": mary}
    return [
        Example(
            f"θ ~ Uniform(0, 1)\nX ~ Binomial({tosses}, θ)\nX = {heads}\nP(θ | X)",
            f"coin(LANGUAGE, {tosses}, {heads})",
        ),
        Example(
            f"θ ~ Uniform(0, 1)\nX ~ Binomial({balls}, θ)\nX = {left}\nP({low} < θ < {high} | X)",
            f"billiard(LANGUAGE, {balls}, {left}, {low}, {high})",
        ),
        Example(
            "".join(f"P({head}) = {', '.join(map(str, cells))}\n" for head, cells in tables.items())
            + "method: elimination\nP(B | J, M)",
            f"alarm(LANGUAGE, {list(tables.values())})",
        ),
        Example("".join(f"{a} -> {b}\n" for a, b in arrows) + "factorize", f"factorization(LANGUAGE, {arrows})"),
    ]


def lesson(kind: Kind, language: str, number: int, seed: int) -> str:
    def fence(example: Example) -> str:
        if kind == "peer":
            call = example.call.replace("LANGUAGE", repr(language))
            return f'```python exec="on"\nimport peer\nprint(peer.{call})\n```'
        return f"```bayes\n{example.block}\n```" if kind == "ours" else ""

    return _PROSE[language].format(*map(fence, examples(seed)), number=number)


def address(number: int) -> str:
    return f"part-{number // 50}/lesson-{number:03}"


def write_site(folder: Path, kind: Kind, pages: int, theme: str = "material") -> Path:
    folder = folder / f"{kind}-{pages}"
    for language in _PROSE:
        for number in range(pages):
            path = folder / "docs" / f"{address(number)}.{language}.md"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(lesson(kind, language, number, seed=number), "utf-8")
        (folder / "docs" / f"index.{language}.md").write_text("# Course\n")
    (folder / "mkdocs.yml").write_text(_CONFIG.format(plugin=_PLUGINS[kind], theme=theme), "utf-8")
    if kind == "peer":
        shutil.copy(Path(__file__).with_name("peer.py"), folder)
    return folder
