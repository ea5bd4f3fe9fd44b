import pytest
from click.testing import CliRunner

from mkdocs_bayes.cli import main


@pytest.fixture
def export(tmp_path, monkeypatch):
    """Writes the text to a file in an empty current folder, and exports it."""
    monkeypatch.chdir(tmp_path)

    def run(text, *options, name="page.md", status=0):
        (tmp_path / name).write_text(text, encoding="utf-8")
        result = CliRunner().invoke(main, ["export", name, *options], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run
