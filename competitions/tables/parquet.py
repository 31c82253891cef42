"""A Parquet file's table, as text."""

from collections.abc import Iterator
from typing import IO

import pyarrow as pa

from .blocks import Rows
from .json_tables import Spend

CELL_BYTES = 5  # about what it would take in CSV
BATCH_CELLS = 200_000


def parquet_rows(file: IO[bytes], spend: Spend) -> Rows:
    """The file's rows as text, without columns of lists or bytes. Can raise `ValueError` or `OSError`."""
    return enumerate(_rows(file, spend), 1)


def _rows(file: IO[bytes], spend: Spend) -> Iterator[list[str]]:
    from pyarrow import parquet  # slow to import

    try:
        about = parquet.read_metadata(file)
        groups = map(about.row_group, range(about.num_row_groups))
        spend(
            max(sum(each.total_byte_size for each in groups), CELL_BYTES * about.num_rows * about.num_columns)
        )
        names = [each.name for each in about.schema.to_arrow_schema() if _is_cell(each.type)]
        # As dictionaries, a long text that fills a million cells is held once.
        table = parquet.ParquetFile(file, read_dictionary=names, buffer_size=2**16, pre_buffer=False)
        yield names
        rows = BATCH_CELLS // (len(names) + 1) + 1
        for batch in table.iter_batches(rows, columns=names, use_threads=False) if names else ():
            batch.validate(full=True)
            yield from map(list, zip(*map(_texts, batch.columns), strict=True))
    except pa.ArrowException as error:
        raise ValueError(error) from None


def _is_cell(kind: pa.DataType) -> bool:
    is_bytes = "binary" in str(kind) or isinstance(kind, pa.BaseExtensionType)
    return not (pa.types.is_nested(kind) or pa.types.is_null(kind) or is_bytes)


def _texts(column: pa.Array) -> list[str]:
    cells = column.dictionary_encode()
    used = cells.indices.dictionary_encode()  # a group's dictionary can be far longer than a batch
    texts = cells.dictionary.take(used.dictionary).cast(pa.string()).to_pylist()
    return ["" if place is None else texts[place] or "" for place in used.indices.to_pylist()]
