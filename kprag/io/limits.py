"""Sizes beyond which an input is refused. All are far above real use."""

from kprag.errors import InputError

MB = 1_000_000
MAX_FILE = 1000 * MB  # what is held in memory at once, after decompression
MAX_LINE = 130 * MB  # the largest document, with every character escaped
MAX_PDF_PAGE = 20 * MB
MAX_NESTING = 100
MAX_EXPANSION = 500
ANY_EXPANSION_BELOW = 30 * MB


def check_size(name: str, size: int, limit: int) -> None:
    if size > limit:
        raise InputError(f"{name} is over the limit of {limit // MB:,} MB. Split it into parts.")


def check_expansion(name: str, packed: int, unpacked: int) -> None:
    if unpacked > max(ANY_EXPANSION_BELOW, packed * MAX_EXPANSION):
        raise InputError(
            f"{name} expands to over the limit of {MAX_EXPANSION} times its size. "
            "Check where it came from, and export it again uncompressed."
        )
