"""The files that a user's inputs name."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from kprag.errors import InputError
from kprag.io.streams import STDIN

PathLike = str | os.PathLike[str]


def as_paths(inputs: Iterable[PathLike | Iterable[PathLike]]) -> Iterator[Path | None]:
    """Flatten lists of paths. None stands for standard input."""
    for item in inputs:
        if isinstance(item, str | os.PathLike):
            if item == "":
                raise InputError("An input's path is empty. Name a file or a folder.")
            yield None if os.fspath(item) == STDIN else Path(os.path.expanduser(item))
        elif isinstance(item, list | tuple | set | Iterator):
            yield from as_paths(item)
        else:
            raise InputError(
                f"Expected a path, but got {type(item).__name__}. "
                "Give documents that are in memory straight to the predictor."
            )


def check_exists(path: Path | None) -> None:
    if path and not os.path.exists(path):
        raise InputError(f"{str(path)[:300]!r} does not exist. Check the path.")


def files_in(folder: Path) -> list[Path]:
    """At any depth and in order of name, without hidden files or Office's lock files."""
    files = []
    for root, folders, names in os.walk(folder, onerror=_refuse_folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        files += [Path(root, name) for name in names if not name.startswith((".", "~$"))]
        files += [link for name in folders if (link := Path(root, name)).is_symlink()]
    return sorted(files)


def _refuse_folder(error: OSError) -> None:
    raise InputError(f"{error.filename} cannot be read: {error.strerror}. Check its permissions.")
