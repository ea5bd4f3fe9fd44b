import os
import signal
import socket
import subprocess
import sys
import time
from urllib.request import ProxyHandler, build_opener

import pytest
from mkdocs.commands.build import build
from mkdocs.config import load_config

from host.sites import answers_in, blocks_in, fence, i18n, model, read, write, write_site

ASK = "\n`#!bayes P(B | A)`\n"
PAGE = fence("use: ../models/m.bayes") + ASK


class Server:
    def __init__(self, root):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.address = f"127.0.0.1:{probe.getsockname()[1]}"
        self.log = root / "serve.log"
        with self.log.open("w") as log:
            command = [sys.executable, "-m", "mkdocs", "serve", "-a", self.address]
            self.process = subprocess.Popen(command, cwd=root, stdout=log, stderr=log)

    def shows(self, holds, page=""):
        deadline, html = time.monotonic() + 30, ""
        while time.monotonic() < deadline and self.process.poll() is None:
            try:
                with build_opener(ProxyHandler({})).open(f"http://{self.address}/{page}", timeout=30) as response:
                    html = response.read().decode()
            except OSError:
                html = ""
            if html and holds(html):
                return html
            time.sleep(0.05)
        pytest.fail(f"the page never changed as expected; it has {answers_in(html)}\n{read(self.log)}")

    def answers(self, expected, page=""):
        return self.shows(lambda html: answers_in(html) == [expected], page)


@pytest.fixture
def serve(tmp_path):
    servers = []

    def start():
        servers.append(Server(tmp_path))
        return servers[-1]

    yield start
    for server in servers:
        server.process.send_signal(signal.SIGINT)
        try:
            server.process.wait(10)
        finally:
            server.process.kill()


def test_a_server_follows_pages_and_files_and_outlives_errors(tmp_path, serve):
    write_site(tmp_path, {"index.md": PAGE}, strict=True)
    server = serve()
    server.shows(lambda html: "docs/index.md:2: there is no file" in html)
    assert "docs/index.md:2: there is no file" in read(server.log)

    write(tmp_path, {"models/m.bayes": model()})
    sound = server.answers("0.4")

    write(tmp_path, {"models/m.bayes": model("0.75")})
    server.answers("0.8571")

    write(tmp_path, {"models/m.bayes": model("7")})
    assert answers_in(server.shows(lambda html: "models/m.bayes:1: " in html)) == []

    write(tmp_path, {"docs/index.md": fence(model("0.5")) + ASK})
    server.answers("0.6667")

    write(tmp_path, {"docs/index.md": PAGE, "models/m.bayes": model()})
    assert (
        server.answers("0.4").partition("<script>\nvar livereload")[0] == sound.partition("<script>\nvar livereload")[0]
    )
    assert [path.name for path in (tmp_path / "docs").rglob("*")] == ["index.md"]


def test_a_server_outlives_an_error_in_the_second_language(tmp_path, serve):
    write_site(tmp_path, {"index.ko.md": "홈", "index.en.md": fence("P(B) = 7")}, plugins=["bayes", i18n()])
    server = serve()
    server.shows(lambda html: "docs/index.en.md:2: " in html, "en/")
    write(tmp_path, {"docs/index.en.md": fence(model()) + ASK})
    server.answers("0.4", "en/")


@pytest.fixture
def rebuild(tmp_path):
    """Builds as a server does: the configuration is read anew, and the plugin lives on."""
    configs = []

    def again(files, dirty=False):
        write(tmp_path, files)
        configs.append(load_config(str(tmp_path / "mkdocs.yml")))
        if len(configs) == 1:
            configs[0].plugins.on_startup(command="serve", dirty=dirty)
        build(configs[-1], dirty=dirty)
        again.kept = len(configs[-1].plugins["bayes"]._cache)
        return read(tmp_path / "site/index.html")

    write_site(tmp_path, {"index.md": ""}, theme={"name": "readthedocs"})
    yield again
    configs[0].plugins.on_shutdown()


def test_only_a_changed_block_is_solved_again(rebuild, solved):
    first, second = fence(model()) + ASK, fence(model("0.5")) + ASK
    rebuild({"docs/index.md": first + second})
    assert answers_in(rebuild({"docs/index.md": "New\n\nlines\n" + first + second})) == ["0.4", "0.6667"]
    assert len(solved) == 2
    assert answers_in(rebuild({"docs/index.md": first + fence(model("0.75")) + ASK})) == ["0.4", "0.8571"]
    assert len(solved) == 3


def test_a_change_reaches_every_block_that_rests_on_it(tmp_path, rebuild):
    page = fence("name: base\nuse: outer.bayes") + fence("use: base") + ASK
    files = {"docs/index.md": page, "docs/outer.bayes": "use: m.bayes", "docs/m.bayes": model("0.25")}
    assert answers_in(rebuild(files)) == ["0.4"]
    before = (tmp_path / "docs/m.bayes").stat()
    write(tmp_path, {"docs/m.bayes": model("0.75")})
    os.utime(tmp_path / "docs/m.bayes", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert answers_in(rebuild({})) == ["0.8571"]
    assert answers_in(rebuild({"docs/index.md": page.replace("name: base", "name: base\nP(B) = 0.5")})) == ["0.6667"]


def test_a_change_of_data_reaches_even_a_dirty_build(rebuild):
    block = fence('θ ~ Beta(1, 1)\ny ~ Bernoulli(θ)\ny = column("y.csv", "y")') + "`#!bayes E(θ | y)`"
    assert answers_in(rebuild({"docs/index.md": block, "docs/y.csv": "y\n1\n1\n"}, dirty=True)) == ["0.75"]
    assert answers_in(rebuild({"docs/y.csv": "y\n0\n0\n"}, dirty=True)) == ["0.25"]


def test_a_change_of_settings_or_catalogue_is_seen(tmp_path, rebuild):
    page = {"index.md": fence(model("0.5") + "P(B | A)") + ASK}
    write_site(tmp_path, page, plugins=[{"bayes": {"catalogues": {"ko": "ko.toml"}}}])
    assert "가능도" in rebuild({"ko.toml": 'terms.likelihood = "가능도"'})
    assert "그럴듯함" in rebuild({"ko.toml": 'terms.likelihood = "그럴듯함"'})
    write_site(tmp_path, page, plugins=[{"bayes": {"digits": 2}}])
    assert answers_in(rebuild({})) == ["0.67"]


def test_an_error_that_moves_has_its_new_line(rebuild):
    page = fence("name: base\n" + model()) + fence("use: base\nP(C)")
    assert "docs/index.md:8: " in rebuild({"docs/index.md": page})
    html = rebuild({"docs/index.md": "New\n\n" + page})
    assert "docs/index.md:10: " in html
    assert blocks_in(html) == 2


def test_what_is_no_longer_on_a_page_is_forgotten(rebuild):
    sizes = []
    for edit in range(1, 6):
        rebuild({"docs/index.md": fence(model(f"0.{edit}")) + ASK + f"$x_{edit}$"})
        sizes.append(rebuild.kept)
    assert sizes[1] == sizes[-1]
