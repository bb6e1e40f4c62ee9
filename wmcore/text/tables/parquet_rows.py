"""The rows of a Parquet file."""

from itertools import chain
from typing import BinaryIO

from wmcore.errors import WmlensError
from wmcore.text.files.failures import damaged
from wmcore.text.tables.fields import Rows

_BATCH_ROWS, _BUFFER_BYTES = 256, 1 << 20


def parquet_rows(stream: BinaryIO) -> Rows:
    """Numbered from 1."""
    try:
        import pyarrow
        from pyarrow import parquet
    except ImportError:
        cure = "Install Watermark Lens again with the `parquet` extra, as its README shows."
        raise WmlensError("Reading Parquet needs pyarrow, which is not installed", cure) from None
    try:
        table = parquet.ParquetFile(stream, buffer_size=_BUFFER_BYTES, pre_buffer=False)
        # A reader of several row groups keeps those that it has passed.
        groups = (
            table.iter_batches(_BATCH_ROWS, row_groups=[group], use_threads=False)
            for group in range(table.num_row_groups)
        )
        yield from enumerate((row for batch in chain.from_iterable(groups) for row in batch.to_pylist()), 1)
    except (pyarrow.ArrowException, OSError) as error:
        raise damaged("Parquet file") from error
