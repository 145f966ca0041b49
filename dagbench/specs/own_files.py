"""The files of a user's own on which a method or a data set depends."""

import os
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from dagbench.specs.identity import content_of
from dagbench.specs.modules import Namespace


@dataclass
class OwnFiles:
    named: dict[str, list[str]] = field(default_factory=dict)  # for a setting's value, each file that it can mean
    classes: dict[str, str] = field(default_factory=dict)  # for a dotted name, the file that it is in
    depends_on: list[str] = field(default_factory=list)  # what that code imports, and what `files:` lists
    roots: list[str] = field(default_factory=list)  # folders that its imports are looked for in

    @cached_property
    def namespace(self) -> Namespace:
        return Namespace(self.roots, self.paths)

    def __reduce__(self) -> tuple[type, tuple]:
        """Each task imports the code afresh, so that no fit sees what another left in a module."""
        return OwnFiles, (self.named, self.classes, self.depends_on, self.roots)

    @property
    def paths(self) -> list[str]:
        return [*(path for paths in self.named.values() for path in paths), *self.classes.values(), *self.depends_on]

    def stand_in(self, value: Any) -> Any:
        """What a setting counts as in an identity. A bare word may mean more than the file of that name."""
        if value in self.classes:
            return f"{value.replace(':', '.').rpartition('.')[2]} {content_of(self.classes[value])}"
        if value not in self.named:
            return value
        is_path = os.sep in value or Path(value).suffix
        return " ".join([*([] if is_path else [value]), *map(content_of, self.named[value])])

    def imported(self) -> AbstractContextManager[None]:
        """Inside this, a name means this code's module, whatever other code of the user's is called so."""
        return self.namespace if self.roots else nullcontext()

    def unforeseen(self) -> dict[str, str]:
        """The contents, by path from the first root, of the modules that only running the code has shown."""
        known = set(map(os.path.realpath, self.paths))
        found = sorted(path for path in self.namespace.files if os.path.realpath(path) not in known)
        return {os.path.relpath(path, self.roots[0]): content_of(path) for path in found if Path(path).is_file()}

    def still_has(self, contents: dict[str, str]) -> bool:
        paths = {str(Path(self.roots[0], path)): content for path, content in contents.items()}
        return all(Path(path).is_file() and content_of(path) == content for path, content in paths.items())
