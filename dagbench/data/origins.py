"""Finding published files in the cache, in an installed package or on the web. Each is pinned by its checksum."""

import hashlib
import os
from importlib import metadata
from pathlib import Path, PurePosixPath
from typing import Annotated

from pydantic import Field

from dagbench.errors import UsageError
from dagbench.packages import how_to_install
from dagbench.settings import Settings

Checksum = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]


class Origin(Settings):
    address: str  # what each file's path follows: a URL, or a folder of `package`
    package: str | None = None  # as NAME==VERSION, if one ships the files
    folder: str = ""  # of the cache, which holds each file under the last part of its path

    def fetch(self, checksums: dict[str, str], download: bool = True) -> list[Path]:
        """Return a local copy of each file, given the SHA-256 of each path. A damaged download is not kept."""
        import pooch

        cache = Path(os.environ.get("DAGBENCH_DATA") or pooch.os_cache("dagbench"), self.folder).expanduser()
        copies = {path: cache / PurePosixPath(path).name for path in checksums}
        if len(set(copies.values())) < len(copies):
            raise UsageError(f"two files of {self.address} have one name, and would replace each other in the cache")
        missing = [path for path, copy in copies.items() if not is_intact(copy, checksums[path])]
        for k, path in enumerate(missing):
            if self.package:
                copies[path] = packaged_file(self.package, self.address + path, checksums[path], copies[path])
                continue
            if not download:
                raise UsageError(f"no intact copy of {copies[path].name} is cached")
            try:
                pooch.retrieve(self.address + path, f"sha256:{checksums[path]}", copies[path].name, cache)
            except (OSError, ValueError) as error:
                cause = type(error).__name__ if isinstance(error, OSError) else "its checksum is wrong"
                steps = "".join(f"\n  Save {self.address}{rest} as {copies[rest]}" for rest in missing[k:])
                raise UsageError(
                    f"no intact copy of {copies[path].name} is cached, and downloading it failed ({cause}). "
                    f"Set DAGBENCH_DATA to a filled cache, or fill this one:{steps}"
                ) from error
        return list(copies.values())


def packaged_file(package: str, path: str, sha256: str, cached: Path) -> Path:
    """Return an installed package's copy of a file, without the import, which can take seconds."""
    for distribution in metadata.distributions(name=package.partition("==")[0]):
        if is_intact(copy := Path(str(distribution.locate_file(path))), sha256):
            return copy
    raise UsageError(
        f"no intact copy of {cached.name} is installed or cached: {how_to_install(package)}, "
        f"or save that package's {path} as {cached}"
    )


def is_intact(path: Path, sha256: str) -> bool:
    return os.access(path, os.R_OK) and path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == sha256
