"""The files of a user's on which a method or a data set depends.

Those that its YAML names are known beforehand, and count in its identity by their content. All others are found by
watching the fit, and are listed in its record.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Any

from dagbench.errors import UsageError
from dagbench.specs.identity import content_of, names_hash
from dagbench.specs.modules import Namespace
from dagbench.specs.watching import Watcher, shared_watcher


@dataclass
class OwnFiles:
    """Where a user's files are. For a built-in config, every field is empty."""

    named: dict[str, list[str]] = field(default_factory=dict)  # for a setting's value, each file that it can mean
    classes: dict[str, str] = field(default_factory=dict)  # for a class's dotted name, the file that it is in
    listed: list[str] = field(default_factory=list)  # the files and folders under `files:`
    folders: list[str] = field(default_factory=list)  # that settings name. They count unless the code writes there.
    outputs: list[str] = field(default_factory=list)  # that the settings under `writes:` name
    roots: list[str] = field(default_factory=list)  # where its imports are looked for; empty unless it is code
    is_command: bool = False
    version: list[str] = field(default_factory=list)  # sets its fits apart from those before an edit of a loaded file
    is_watched: bool = False  # as it is in the workers of a sweep
    older_hashes: dict[str, str] | None = None  # of its imports, once a record from before release 0.3 needed them

    def __reduce__(self) -> tuple[type, tuple]:
        """Pickle the fields alone. So each task imports the code afresh, and sees nothing that another left in it."""
        return OwnFiles, tuple(getattr(self, each.name) for each in fields(self))

    @property
    def paths(self) -> list[str]:
        """The files and folders that the YAML names."""
        named = [path for paths in self.named.values() for path in paths]
        return [*named, *self.classes.values(), *self.listed, *self.folders]

    def hashed(self, value: Any) -> Any:
        """Return a setting's value as it counts in an identity: a file's name gives way to the hash of its content."""
        if value in self.classes:
            class_name = value.replace(":", ".").rpartition(".")[2]
            return f"{class_name} {content_of(self.classes[value])}"
        if value not in self.named:
            return value
        hashes = [content_of(path) for path in self.named[value]]
        is_path = os.sep in value or Path(value).suffix  # a bare word may mean more than the file of that name
        return " ".join(hashes if is_path else [value, *hashes])

    @cached_property
    def namespace(self) -> Namespace:
        """The import path and the modules of this code."""
        return Namespace(self.roots)

    @cached_property
    def watcher(self) -> Watcher:
        """The log of the files that this code uses. A command starts afresh each time, so it shares no log."""
        return Watcher() if self.is_command else shared_watcher(tuple(self.paths))

    @contextmanager
    def imported(self) -> Iterator[None]:
        """Make this code's modules the ones that `import` finds, and watch the block if it is to be watched."""
        if not self.roots:
            yield
            return
        with self.namespace, self.watcher.watching() if self.is_watched else nullcontext():
            yield

    def loaded(self) -> dict[str, str]:
        """Return the hash of each file or folder that the code was seen to use, unless its identity has that hash."""
        in_identity = {*self.paths} - {*self.folders}
        outputs = tuple(f"{path}/" for path in self.outputs)
        hashes = {}
        for path in self.watcher.inputs(self.folders):
            if path not in in_identity and not f"{path}/".startswith(outputs):
                name = self.relative(path)
                hashes[name] = "changed during the fit" if self.watcher.has_changed(path) else self.hash_now(name)
        searched = [path for path in self.watcher.searched() if not f"{path}/".startswith(outputs)]
        return hashes | {name: self.hash_now(name) for name in map(self.relative, searched)}

    def relative(self, path: str) -> str:
        """Return a path as records give it: from the first root, so that moving the whole folder changes nothing."""
        if path.startswith(f"{Path.home()}/.config/"):  # which does not move with it
            return path
        return os.path.relpath(path, self.roots[0]) + ("/" if path.endswith("/") else "")

    def hash_now(self, name: str) -> str:
        """Return the hash of the file or folder that a record calls `name`. It is read once for each object.

        A name that ends in a slash stands for the list of a folder's entries, without their contents.
        """
        if name not in self.hashes:
            self.hashes[name] = "unreadable"
            path = Path(os.path.normpath(Path(self.roots[0], name)))
            with suppress(UsageError, OSError):
                is_listing = name.endswith("/")
                self.hashes[name] = names_hash(path) if is_listing else content_of(str(path))
        return self.hashes[name]

    @cached_property
    def hashes(self) -> dict[str, str]:
        """What `hash_now` has returned so far."""
        return {}
