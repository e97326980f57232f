"""Names the character encoding of a text file."""

from thataway.core.imports import import_lock

SAMPLE_BYTES = 4 * 2**20


def encoding_of(content: bytes) -> str:
    """The Python codec for a file that begins with these bytes. Any but a Unicode one is a guess."""
    with import_lock():
        import chardet  # Slow to import, and most processes never need it.

    found = chardet.detect(content, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=SAMPLE_BYTES)["encoding"]
    return "utf-8" if found in (None, "ascii") else str(found).lower()
