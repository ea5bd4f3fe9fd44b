"""Nothing is solved twice, and nothing that has changed is taken for unchanged."""

import shutil

import pytest

from bayes_core.solver import Solver
from host.sites import answers_in, build, fence, i18n, model, read, write
from mkdocs_bayes.page import store

COIN = "θ ~ Beta(1, 1)\nX ~ Binomial(10, θ)\nX = 7\nvary X: 5..7\nP(θ | X)"
PAGES = {
    "index.md": fence("name: m\nuse: model.bayes") + fence("use: m\nP(B | A)") + "\nIt is `#!bayes P(B | A)`.\n",
    "coin.md": fence(COIN) + "\nIt is `#!bayes E(θ | X)`.\n" + fence(COIN),
    "model.bayes": model(),
}


@pytest.fixture
def solved(monkeypatch):
    questions, answer = [], Solver.answer
    monkeypatch.setattr(Solver, "answer", lambda self, question: questions.append(question) or answer(self, question))
    return questions


def pages(site):
    return {path.relative_to(site): path.read_bytes() for path in site.rglob("*") if path.suffix in (".html", ".json")}


def entries(root):
    return sorted((root / store.FOLDER).glob("*.bayes-cache"))


@pytest.mark.parametrize("plugins", [["search", "bayes"], ["search", i18n(), "bayes"]])
def test_a_second_build_solves_nothing_and_has_the_same_bytes(tmp_path, solved, plugins):
    cold = pages(build(tmp_path / "a", PAGES, plugins=plugins))
    assert solved
    solved.clear()
    shutil.move(tmp_path / "a", tmp_path / "b")
    assert pages(build(tmp_path / "b")) == cold
    assert solved == []


def test_a_block_that_moves_is_not_solved_again(tmp_path, solved):
    build(tmp_path, {"index.md": fence(COIN)})
    solved.clear()
    moved = pages(build(tmp_path, {"index.md": fence() + fence(COIN)}))
    assert len(solved) == 1
    shutil.rmtree(tmp_path / ".cache")
    assert pages(build(tmp_path)) == moved


def test_a_change_to_a_file_a_setting_a_catalogue_or_the_code_is_seen(tmp_path, solved, monkeypatch):
    assert answers_in(read(build(tmp_path, PAGES) / "index.html")) == ["0.4"]
    write(tmp_path / "docs", {"model.bayes": model("0.50")})
    assert answers_in(read(build(tmp_path) / "index.html")) == ["0.6667"]
    assert answers_in(read(build(tmp_path, {}, plugins=[{"bayes": {"digits": 2}}]) / "index.html")) == ["0.67"]
    for term in ("first term", "other term"):
        write(tmp_path, {"en.toml": f'[terms]\nlikelihood = "{term}"\n'})
        site = build(tmp_path, {}, plugins=[{"bayes": {"catalogues": {"en": "en.toml"}}}])
        assert term in read(site / "coin/index.html")
    solved.clear()
    monkeypatch.setattr(store, "_code", lambda: "another release")
    build(tmp_path)
    assert solved


@pytest.mark.parametrize(
    "damage",
    [
        lambda data, _: b"",
        lambda data, _: data[:-9],
        lambda data, _: data[:60] + b"x" + data[61:],
        lambda data, _: data[:32] + b"\xff" * 4 + data[36:],
        lambda _, other: other,
    ],
)
def test_a_damaged_entry_is_made_again(tmp_path, damage, monkeypatch):
    monkeypatch.setattr(store, "FILE_BYTES", 1)
    cold = pages(build(tmp_path, PAGES))
    kept = {path: path.read_bytes() for path in entries(tmp_path)}
    for (path, data), other in zip(kept.items(), [*list(kept.values())[1:], b"[]"], strict=True):
        path.write_bytes(damage(data, other))
    assert pages(build(tmp_path)) == cold


def test_the_latest_entry_of_a_block_is_the_one_that_is_read(tmp_path, solved):
    build(tmp_path, PAGES)
    build(tmp_path, {"model.bayes": model("0.50")})
    solved.clear()
    for _ in range(2):
        assert answers_in(read(build(tmp_path) / "index.html")) == ["0.6667"]
    assert solved == []


def test_a_block_on_two_pages_is_solved_once(tmp_path, solved):
    block = fence(model() + "P(B | A)")
    build(tmp_path, {"index.md": block, "second.md": "Text.", "third.md": block})
    assert len(solved) == 1


def test_a_file_that_was_cut_short_keeps_its_whole_entries(tmp_path, solved):
    build(tmp_path, {"index.md": fence(model() + "P(B | A)") + fence(model() + "P(A | B)")})
    (path,) = entries(tmp_path)
    path.write_bytes(path.read_bytes()[:-9])
    solved.clear()
    build(tmp_path)
    assert len(solved) == 1


def test_an_entry_that_is_a_link_is_not_written_through(tmp_path):
    build(tmp_path, PAGES)
    write(tmp_path, {"notes.txt": "kept"})
    for path in entries(tmp_path):
        path.unlink()
        path.symlink_to(tmp_path / "notes.txt")
    assert answers_in(read(build(tmp_path) / "index.html")) == ["0.4"]
    assert read(tmp_path / "notes.txt") == "kept"


def test_a_site_builds_where_nothing_can_be_kept(tmp_path):
    write(tmp_path, {".cache": "a file in the folder's place"})
    assert answers_in(read(build(tmp_path, PAGES) / "index.html")) == ["0.4"]


def test_the_cache_is_bounded_and_can_be_switched_off(tmp_path, monkeypatch, solved):
    build(tmp_path, PAGES, plugins=[{"bayes": {"cache": False}}])
    assert not (tmp_path / ".cache").exists()
    monkeypatch.setattr(store, "FILE_BYTES", 1)
    build(tmp_path, PAGES)
    size, first = sum(path.stat().st_size for path in entries(tmp_path)), entries(tmp_path)
    monkeypatch.setattr(store, "MOST_BYTES", size)
    build(tmp_path, {"coin.md": fence(model("0.5") + "P(B | A)")})
    assert 0 < sum(path.stat().st_size for path in entries(tmp_path)) <= size
    assert set(first) - set(entries(tmp_path))
    solved.clear()
    build(tmp_path)
    assert solved == [], "what the last build used is kept"
