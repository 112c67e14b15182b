"""`extract` to Parquet. Importing this imports pyarrow."""

from collections.abc import Iterable, Iterator

import pyarrow as pa

from chaintag._support.progress import Progress
from chaintag.cli.outputs import Target
from chaintag.cli.progress import progress_bar
from chaintag.formats.parquet.reading import open_rows
from chaintag.formats.parquet.texts import TextBatches
from chaintag.formats.parquet.writing import of_batches, of_json_lines
from chaintag.inference import DecodingOptions
from chaintag.inference.pipeline import Pipeline
from chaintag.tables import TableExtractor
from chaintag.tables.columns import ENTITIES


def extract(
    file: str, text: str | None, pipeline: Pipeline, settings: DecodingOptions, target: Target
) -> None:
    """From Parquet, with no Python object for a record or an entity."""
    target.losing("its texts" if target.is_in_place else None)
    with open_rows(file) as rows, progress_bar() as progress:
        texts = TextBatches(rows, text)
        extractor = TableExtractor(pipeline, settings, keep=texts.schema.names[:-1])
        entities = extractor.batches(_counted(texts, progress))
        target.write(of_batches(entities, extractor.schema(texts.schema)))


def _counted(batches: Iterable[pa.RecordBatch], progress: Progress) -> Iterator[pa.RecordBatch]:
    n_done = 0
    for batch in batches:
        yield batch
        progress("Reading texts", n_done := n_done + len(batch), None)


def of_entity_rows(rows: Iterable[str]) -> Iterator[bytes]:
    return of_json_lines(rows, ENTITIES)
