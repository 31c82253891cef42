"""A Parquet file's table, as text."""

from collections.abc import Iterator
from itertools import chain

import pyarrow as pa

from .blocks import Rows
from .json_tables import Spend

CELL_BYTES = 5  # about what it would take in CSV
BATCH = 10_000  # rows


def parquet_rows(data: bytes, spend: Spend) -> Rows:
    """The file's rows as text, without columns of lists or bytes. Can raise `ValueError` or `OSError`."""
    from pyarrow import parquet  # slow to import

    try:
        about = parquet.read_metadata(pa.BufferReader(data))
        groups = map(about.row_group, range(about.num_row_groups))
        spend(
            max(sum(each.total_byte_size for each in groups), CELL_BYTES * about.num_rows * about.num_columns)
        )
        names = [each.name for each in about.schema.to_arrow_schema() if _is_cell(each.type)]
        # As dictionaries, a long text that fills a million cells is held once.
        table = parquet.ParquetFile(pa.BufferReader(data), read_dictionary=names).read(
            names, use_threads=False
        )
        table.validate(full=True)
        columns = [column.dictionary_encode() for column in table.columns]
        texts = [[_texts(each) for each in column.chunks] for column in columns]
    except pa.ArrowException as error:
        raise ValueError(error) from None
    rows = map(list, zip(*map(chain.from_iterable, texts), strict=False))
    return enumerate(chain([table.column_names], rows), 1)


def _is_cell(kind: pa.DataType) -> bool:
    is_bytes = "binary" in str(kind) or isinstance(kind, pa.BaseExtensionType)
    return not (pa.types.is_nested(kind) or pa.types.is_null(kind) or is_bytes)


def _texts(cells: pa.DictionaryArray) -> Iterator[str]:
    texts = [each or "" for each in cells.dictionary.cast(pa.string()).to_pylist()]
    batches = (cells.indices[at : at + BATCH].to_pylist() for at in range(0, len(cells), BATCH))
    return ("" if place is None else texts[place] for place in chain.from_iterable(batches))
