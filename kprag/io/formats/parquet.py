"""Parquet, a batch of rows at a time."""

import io
from collections.abc import Iterator

from kprag.io import limits
from kprag.io.formats.failures import parser_errors
from kprag.io.records import Record
from kprag.io.streams import Input


def records(source: Input) -> Iterator[Record]:
    from pyarrow.parquet import ParquetFile

    on_disk = source.path and source.path.suffix.lower() == ".parquet"
    with (
        parser_errors(source.name, "Parquet", "Export it again."),
        ParquetFile(source.path if on_disk else io.BytesIO(source.read_bytes())) as file,
    ):
        for group in range(file.num_row_groups):
            size = file.metadata.row_group(group).total_byte_size
            limits.check_size(f"A row group of {source.name}", size, 4 * limits.MAX_FILE)
        rows = (row for batch in file.iter_batches(batch_size=256) for row in batch.to_pylist())
        for number, row in enumerate(rows, 1):
            yield Record(f"row {number}", row)
