"""Tells a binary file from text in another encoding, by its first bytes."""

HEAD_BYTES = 4096

_KINDS = {
    b"PAR1": "Parquet; use `format=` parquet",
    b"ARROW1": "an Arrow file; save it as Parquet",
    b"\x1f\x8b": "gzip; end its name in .gz",
    b"PK\x03\x04": "a zip archive, as .docx and .ods are; for a workbook, use `format=` xlsx",
    b"\xd0\xcf\x11\xe0": "an old or encrypted Office file; save a workbook as .xlsx",
    b"%PDF-": "a PDF",
    b"\x89chaintag": "a model",
}
_CONTROLS = bytes([*range(9), *range(14, 27), *range(28, 32)])
_WIDE = ("utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")
_MOST_CONTROLS = 0.02  # random bytes have a tenth


def refusal(head: bytes) -> str | None:
    """For a file that could not be decoded. None if it may be text after all."""
    cause = "this is a binary file, not text"
    if kind := next((y for x, y in _KINDS.items() if head.startswith(x)), None):
        return f"{cause}. It looks like {kind}"
    n_controls = len(head) - len(head.translate(None, _CONTROLS))
    if n_controls <= max(1, _MOST_CONTROLS * len(head)):
        return None
    return None if any(_is_text(head, encoding) for encoding in _WIDE) else cause


def _is_text(head: bytes, encoding: str) -> bool:
    text = head.decode(encoding, "replace")
    words = text.lstrip("\ufeff").split()
    n_odd = sum(x == "\ufffd" or not x.isprintable() for x in "".join(words))
    return n_odd <= _MOST_CONTROLS * len(text)
