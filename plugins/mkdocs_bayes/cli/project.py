"""Finds the project that a file belongs to, so that the command reads the file as a build would."""

from __future__ import annotations

import os
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from bayes_core.errors import Place, at
from bayes_core.notation.files import decode, read_bytes
from mkdocs_bayes.page.site import FRONT_MATTER
from mkdocs_bayes.page.typesetters import has_typesetter
from mkdocs_bayes.settings import Settings, SettingsError

_CONFIGURATIONS = ("mkdocs.yml", "mkdocs.yaml", "properdocs.yml", "zensical.toml")
_PACKAGES = ("pymdownx", "pymdownx.blocks", "markdown", "markdown.extensions")
_NOT_OURS = ("node_modules", "site-packages", "__pycache__")


class Project(Struct, frozen=True):
    root: Path
    settings: Settings
    has_own_math: bool = False
    extensions: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    configurations: tuple[Path, ...] = ()

    @classmethod
    def of(cls, file: Path) -> Project:
        """With no configuration above it, a file's project is the current folder, or else its own."""
        file = file.resolve()
        for configuration in (folder / name for folder in file.parents for name in _CONFIGURATIONS):
            if configuration.is_file():
                with at(Place(configuration.name, 1)):
                    return cls._configured(configuration)
        return cls(Path.cwd() if file.is_relative_to(Path.cwd()) else file.parent, Settings())

    @classmethod
    def _configured(cls, file: Path) -> Project:
        config, files = _inheriting(file, ())
        extensions, plugins = _extensions(config.get("markdown_extensions")), _options(config.get("plugins"))
        options = {**_options(extensions.get("mkdocs_bayes")), **_options(plugins.get("bayes"))}
        given = {key: value for key, value in options.items() if value is not None and key != "enabled"}
        templates = _options(config.get("theme")).get("custom_dir")
        has_own_math = bool({"pymdownx.arithmatex", "mdx_math"} & set(extensions)) or has_typesetter(
            config.get("extra_javascript") or (), file.parent / templates if isinstance(templates, str) else None
        )
        return cls(file.parent, Settings.read(given), has_own_math, extensions, files)


def _inheriting(file: Path, heirs: tuple[Path, ...]) -> tuple[Mapping[str, Any], tuple[Path, ...]]:
    """A configuration on top of the one that it names as INHERIT, and every file that was read."""
    if file in heirs:
        raise SettingsError("command.inherits_itself", file=file.name)
    text = decode(read_bytes(file))
    config = _options(_toml(text) if file.suffix == ".toml" else _yaml(text))
    if not isinstance(parent := config.get("INHERIT"), str):
        return config, (*heirs, file)
    inherited, files = _inheriting((file.parent / parent).resolve(), (*heirs, file))
    return _merged(inherited, config), files


def _merged(base: Any, own: Any) -> Any:
    if isinstance(base, dict) and isinstance(own, dict):
        return base | {key: _merged(base.get(key), value) for key, value in own.items()}
    return own


def _extensions(value: Any, prefix: str = "") -> dict[str, Mapping[str, Any]]:
    """Each extension's options. TOML reads a dotted name as tables within tables."""
    extensions: dict[str, Mapping[str, Any]] = {}
    for name, options in _options(value).items():
        if f"{prefix}{name}" in _PACKAGES:
            extensions |= _extensions(options, f"{prefix}{name}.")
        else:
            extensions[f"{prefix}{name}"] = _options(options)
    return extensions


def front_matter_title(page: str) -> str | None:
    found = FRONT_MATTER.match(page)
    try:
        title = _options(_yaml(found[1])).get("title") if found else None
    except SettingsError:
        return None  # MkDocs too takes what is not YAML for no front matter.
    return None if title is None else str(title)


def _toml(text: str) -> Any:
    try:
        config = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise SettingsError("command.not_toml", reason=str(error)) from None
    return config.get("project", config)


def _yaml(text: str) -> Any:
    import yaml

    class Loader(yaml.SafeLoader):
        """Skips tagged values, such as !ENV and !!python/name."""

    Loader.add_multi_constructor("", lambda *_: None)
    try:
        return yaml.load(text, Loader)
    except yaml.YAMLError as error:
        raise SettingsError("command.not_yaml", reason=" ".join(str(error).split())) from None


def _options(value: Any) -> Mapping[str, Any]:
    """MkDocs takes either a mapping or a list of names and mappings."""
    if isinstance(value, list):
        items = (item if isinstance(item, dict) else {str(item): None} for item in value)
        return {name: options for item in items for name, options in item.items()}
    return value if isinstance(value, dict) else {}


def readable_files(path: Path) -> Iterator[Path]:
    if path.is_file():
        yield path
    for folder, folders, names in os.walk(path):
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in _NOT_OURS)
        yield from (
            Path(folder, name) for name in sorted(names) if name.lower().endswith((".md", ".markdown", ".bayes"))
        )
