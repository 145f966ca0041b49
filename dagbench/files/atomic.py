"""Writing a file so that it is either whole or as it was."""

import os
import shutil
import uuid
from pathlib import Path

from dagbench.errors import UsageError


def write_atomically(path: Path, content: bytes) -> None:
    """Write the content to a hidden file beside `path`, and rename that into place."""
    target = path.resolve()  # a link stays a link
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}. What was saved before is intact.") from error
