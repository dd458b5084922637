"""Writing files without ever losing one."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

type FilePath = str | os.PathLike[str]


@contextmanager
def atomic_write(path: FilePath) -> Iterator[IO[bytes]]:
    """Open a binary file that takes the place of `path` only once it is complete.

    If the block fails, whatever was at `path` is left as it was. Permissions and symbolic links are kept.
    """
    check_writable(path)
    if _is_stream(Path(path)):
        with open(path, "wb") as stream:
            yield stream
        return
    target = Path(path).resolve()
    draft = target.with_name(f".{secrets.token_hex(8)}.part")
    try:
        with open(draft, "xb") as stream:
            if target.exists():
                shutil.copymode(target, draft)
            yield stream
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def check_writable(path: FilePath, inputs: Iterable[FilePath | int] = ()) -> None:
    """Raise unless `path` can be written and is none of `inputs`, which are paths or file descriptors."""
    target = Path(path)
    if target.is_dir():
        raise IsADirectoryError(errno.EISDIR, "This is a folder; name a file in it", str(path))
    if _is_stream(target):
        return
    folder = target.resolve().parent
    if not folder.is_dir():
        raise FileNotFoundError(errno.ENOENT, "Its folder does not exist", str(path))
    if target.exists() and any(os.path.samestat(target.stat(), os.stat(source)) for source in inputs):
        raise ValueError(f"{path} is an input, and would be written over. Choose another name.")
    if not os.access(folder, os.W_OK) or (target.exists() and not os.access(target, os.W_OK)):
        raise PermissionError(errno.EACCES, "No permission to write", str(path))


def _is_stream(path: Path) -> bool:
    """Tell devices and pipes, which cannot be replaced, from files."""
    return path.exists() and not path.is_file()
