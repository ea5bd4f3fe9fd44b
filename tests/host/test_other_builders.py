import subprocess
import sys
import time

import markdown
import pytest

from host.sites import answers_in, blocks_in, fence, model, read, write, write_site

PAGE = (
    "---\ntitle: T\n---\n\n# 경보 // Alarm\n\n" + fence("use: ../../m.bayes\nP(B | A)") + "\n`#!bayes P(B | A)` $x$\n"
)
EXTENSION_ONLY = {"plugins": [], "markdown_extensions": ["mkdocs_bayes"]}
BUILDERS = [("zensical", EXTENSION_ONLY), ("mkdocs", EXTENSION_ONLY), ("properdocs", {})]


def run(root, builder):
    command = [sys.executable, "-m", builder, "build", "-f", "mkdocs.yml"]
    return subprocess.run(command, cwd=root, capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize(("builder", "config"), BUILDERS, ids=[name for name, _ in BUILDERS])
def test_a_page_renders_in_full_follows_its_files_and_fails_on_an_error(tmp_path, builder, config):
    write(tmp_path, {"m.bayes": model()})
    write_site(tmp_path, {"index.md": "Home", "part/a.md": PAGE}, **config)
    built = run(tmp_path, builder)
    assert built.returncode == 0, built.stderr
    html = read(tmp_path / "site/part/a/index.html")
    assert (blocks_in(html), answers_in(html)) == (1, ["0.4"])
    assert "data-bayes=" in html
    assert 'lang="en">Alarm</span>' in html

    write(tmp_path, {"m.bayes": model("0.75")})
    run(tmp_path, builder)
    assert answers_in(read(tmp_path / "site/part/a/index.html")) == ["0.8571"]

    write(tmp_path, {"docs/part/a.md": PAGE.replace("P(B | A)\n", "P(C)\n")})
    built = run(tmp_path, builder)
    assert built.returncode != 0
    assert "docs/part/a.md:9: " in built.stdout + built.stderr


def test_a_killed_zensical_server_leaves_no_stale_number_for_the_next_build(tmp_path):
    write(tmp_path, {"m.bayes": model()})
    write_site(tmp_path, {"index.md": "Home", "part/a.md": PAGE}, **EXTENSION_ONLY)
    output = tmp_path / "site/part/a/index.html"
    command = [sys.executable, "-m", "zensical", "serve", "-f", "mkdocs.yml", "-a", "127.0.0.1:0"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as server:
        deadline = time.monotonic() + 60
        while not output.exists() and server.poll() is None and time.monotonic() < deadline:
            time.sleep(0.1)
        time.sleep(1.5)
        server.kill()
    assert answers_in(read(output)) == ["0.4"]
    write(tmp_path, {"m.bayes": model("0.75")})
    run(tmp_path, "zensical")
    assert answers_in(read(output)) == ["0.8571"]


def test_plain_markdown_brings_styles_only_where_they_are_needed():
    converter = markdown.Markdown(extensions=["mkdocs_bayes"])
    first = converter.convert(fence())
    assert first.startswith("<style>")
    assert converter.reset().convert("plain") == "<p>plain</p>"
    assert len(converter.reset().convert("# 가 // a")) < 50_000
    assert converter.reset().convert(fence()) == first
