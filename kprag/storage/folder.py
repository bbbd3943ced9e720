"""An index's folder: one checked file, replaced atomically."""

import os
import shutil
import zlib
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from kprag.errors import IndexFormatError, OutputError
from kprag.model import Model
from kprag.storage.packing import FORMAT, Arrays, pack, unpack

FILE, _LOCK, _PARTIAL = "index.safetensors", ".lock", ".partial"


def check_destination(folder: Path) -> None:
    """An index goes to a new folder, an empty one, or one that holds an index."""
    names = {path.name for path in folder.iterdir()} if folder.is_dir() else set()
    if folder.is_file() or (FILE not in names and names - {_LOCK, _PARTIAL}):
        raise OutputError(f"{folder} exists and is not an index. Choose a new folder.")
    parent = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not (parent.is_dir() and os.access(parent, os.W_OK)):
        raise OutputError(f"Cannot write in {parent}. Choose another folder.")


def save(model: Model, folder: Path, expected: str | None = None) -> str:
    """Return the new checksum. Refuse if the folder's is no longer the `expected` one."""
    check_destination(folder)
    arrays = pack(model)
    header = {"format": str(FORMAT), "checksum": _checksum(arrays)}

    def write(target: Path) -> None:
        # The library's own temporary files stay in a folder that the next save clears.
        staging = target / _PARTIAL
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir(parents=True)
        try:
            save_file(arrays, staging / FILE, header)
            (staging / FILE).chmod(staging.stat().st_mode & 0o666)
            with (staging / FILE).open("r+b") as file:
                os.fsync(file.fileno())
            (staging / FILE).replace(target / FILE)
        finally:
            shutil.rmtree(staging, ignore_errors=True)

    try:
        if not folder.exists():
            folder.parent.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(prefix=f".{folder.name}.", dir=folder.parent) as beside:
                write(Path(beside, "index"))
                Path(beside, "index").rename(folder)
        else:
            with FileLock(folder / _LOCK):
                if expected and (folder / FILE).exists() and _stored_checksum(folder) != expected:
                    raise OutputError(
                        f"{folder} was changed by another program after it was loaded. "
                        "Repeat this update."
                    )
                write(folder)
    except (OSError, SafetensorError) as error:
        raise OutputError(
            f"Cannot save the index to {folder} ({error}). What was there is unchanged; "
            "check the space on the disk and try again."
        ) from error
    return header["checksum"]


def load(folder: Path) -> tuple[Model, str]:
    """The model, and its checksum."""
    if not (folder / FILE).is_file():
        raise IndexFormatError(f"There is no index in {folder}. Build one with `kprag fit`.")
    try:
        with safe_open(folder / FILE, "numpy") as file:
            header = file.metadata()
            if int(header["format"]) > FORMAT:
                raise IndexFormatError(
                    f"The index in {folder} has format {header['format']}, and this release reads "
                    f"up to {FORMAT}. Upgrade kprag."
                )
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if _checksum(arrays) != header["checksum"]:
            raise ValueError("its checksum is wrong")
        return unpack(arrays), header["checksum"]
    except OSError as error:
        raise IndexFormatError(
            f"Cannot read {folder / FILE} ({error}). Check its permissions."
        ) from error
    except (SafetensorError, KeyError, TypeError, ValueError) as error:
        raise IndexFormatError(
            f"The index in {folder} is damaged ({error}). Restore a copy, or fit it again."
        ) from error


def _stored_checksum(folder: Path) -> str:
    with safe_open(folder / FILE, "numpy") as file:
        return file.metadata()["checksum"]


def _checksum(arrays: Arrays) -> str:
    value = 0
    for name, array in sorted(arrays.items()):
        value = zlib.crc32(f"{name} {array.dtype.str} {array.shape}".encode(), value)
        value = zlib.crc32(array.data, value)
    return f"{value:08x}"
