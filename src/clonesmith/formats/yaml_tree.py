"""YAML as plain dicts, lists and text, with the line of every value.

Scalars stay text, so that `20:59`, `007` and `no` mean what was typed and not what YAML 1.1 makes of them.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from clonesmith.errors import InputError
from clonesmith.formats.text import open_text

MAX_CHARACTERS = 100_000_000
MAX_DEPTH = 20
MAX_VALUES = 10_000_000  # with aliases expanded
_NULLS = ("", "~", "null", "Null", "NULL")
Location = tuple[str | int, ...]


@dataclass(slots=True)
class YamlTree:
    value: Any = None
    lines: dict[int, dict[str | int, int]] = field(default_factory=dict)  # by the id() of each container

    def line_of(self, location: Location) -> int:
        """The line of the deepest part of `location` that the file has."""
        line, node = 1, self.value
        for step in location:
            for key, at in self.lines.get(id(node), {}).items():
                if str(key).lower() == str(step).lower():
                    line, node = at, node[key]
                    break
        return line


def _line(event: Any) -> int:
    return event.start_mark.line + 1


class _Builder:
    def __init__(self, path: Path, text: str) -> None:
        self.path = path
        self.events: Iterator[Any] = yaml.parse(text, yaml.CBaseLoader)
        self.tree = YamlTree()
        self.anchors: dict[str, tuple[Any, int]] = {}
        self.values = 0

    def fail(self, event: Any, cause: str) -> InputError:
        return InputError(f"{self.path}, line {_line(event)}: {cause}")

    def build(self, event: Any, depth: int) -> Any:
        before = self.values
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise self.fail(event, f"*{event.anchor} refers to nothing; quote it if it is text")
            value, size = self.anchors[event.anchor]
            self.values += size
        elif isinstance(event, yaml.ScalarEvent):
            value = None if not event.style and event.value in _NULLS else event.value
            self.values += 1
        elif depth >= MAX_DEPTH:
            raise self.fail(event, f"nested more than {MAX_DEPTH} deep")
        else:
            value = self.mapping(depth) if isinstance(event, yaml.MappingStartEvent) else self.sequence(depth)
            self.values += 1
        if self.values > MAX_VALUES:
            raise self.fail(event, f"more than {MAX_VALUES:,} values")
        if event.anchor and not isinstance(event, yaml.AliasEvent):
            self.anchors[event.anchor] = value, self.values - before
        return value

    def sequence(self, depth: int) -> list[Any]:
        items: list[Any] = []
        lines = self.tree.lines[id(items)] = {}
        while not isinstance(event := next(self.events), yaml.SequenceEndEvent):
            lines[len(items)] = _line(event)
            items.append(self.build(event, depth + 1))
        return items

    def mapping(self, depth: int) -> dict[str, Any]:
        items: dict[str, Any] = {}
        lines = self.tree.lines[id(items)] = {}
        while not isinstance(event := next(self.events), yaml.MappingEndEvent):
            if not isinstance(event, yaml.ScalarEvent):
                raise self.fail(event, "a key must be plain text")
            if event.value in lines:
                raise self.fail(event, f"{event.value!r} is given twice; keep one")
            value = self.build(next(self.events), depth + 1)
            if event.value == "<<" and isinstance(value, dict):
                items.update(value | items)
            else:
                lines[event.value], items[event.value] = _line(event), value
        return items


def read_yaml(path: Path) -> YamlTree:
    with open_text(path) as file:
        text = file.read(MAX_CHARACTERS + 1)
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{path} is larger than the limit of {MAX_CHARACTERS // 10**6} MB")
    builder = _Builder(path, text)
    try:
        for event in builder.events:
            if isinstance(event, yaml.NodeEvent):
                value = builder.build(event, 0)
                if value is not None and builder.tree.value is not None:
                    raise builder.fail(event, "a second document starts here; keep one per file")
                builder.tree.value = builder.tree.value if value is None else value
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(
            f"{path}, line {line}: not valid YAML ({error.problem}); indent with spaces, and check the brackets"
        ) from error
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not YAML text") from error
    return builder.tree
