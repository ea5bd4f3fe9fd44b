"""Installed outside the checkout, from a wheel or from git, the plugin builds a new site."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PIP = (sys.executable, "-m", "pip", "--quiet", "--no-cache-dir")
# The dependencies are those of the running environment, so nothing is downloaded.
OFFLINE = ("--no-deps", "--no-index", "--no-build-isolation")


def run(*command, cwd, **environment):
    done = subprocess.run(command, cwd=cwd, env=os.environ | environment, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


def from_wheel(source):
    run(*PIP, "wheel", *OFFLINE, "--wheel-dir", "dist", ".", cwd=source)
    return str(next(source.glob("dist/*.whl")))


def from_git(source):
    run("git", "init", "--quiet", cwd=source)
    run("git", "add", ".", cwd=source)
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false")
    run("git", *identity, "commit", "--quiet", "--message", "Sources", cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("requirement", [from_wheel, from_git])
def test_an_installed_copy_makes_and_builds_a_site(tmp_path, requirement):
    source, installed = tmp_path / "source", tmp_path / "installed"
    for folder in ("bayes_core", "plugins"):
        shutil.copytree(ROOT / folder, source / folder)
    for file in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / file, source)
    run(*PIP, "install", *OFFLINE, "--target", installed, requirement(source), cwd=tmp_path)
    shutil.rmtree(source, ignore_errors=True)

    def python(*arguments, cwd=tmp_path):
        return run(sys.executable, *arguments, cwd=cwd, PYTHONPATH=str(installed))

    places = python("-c", "import bayes_core, mkdocs_bayes; print(bayes_core.__file__, mkdocs_bayes.__file__)")
    assert places.count(str(installed)) == 2
    python(installed / "bin" / "bayes", "new", "notes")
    python("-m", "mkdocs", "build", "--strict", cwd=tmp_path / "notes")
    site = tmp_path / "notes" / "site"
    assert any('class="bayes-step"' in page.read_text(encoding="utf-8") for page in site.rglob("*.html"))
    assert {"bayes.css", "bayes.js", "stix-two-math.woff2", "stix-two-math-licence.txt"} <= {
        file.name for file in site.rglob("*")
    }
