"""Tables of texts to tables of entities, through Arrow."""

from chaintag._support.extras import require

require("pyarrow", extra="tables")

from chaintag.tables.extractor import TableExtractor  # noqa: E402

__all__ = ["TableExtractor"]
