import pytest

from bayes_core import read_network


@pytest.fixture
def read(tmp_path):
    """Reads a network from a file with this name and content."""

    def read(name, content):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_network(path)

    return read
