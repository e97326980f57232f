"""Names the character encoding of a text file."""

from thataway.core.imports import import_lock

SAMPLE_BYTES = 4 * 2**20


def encoding_of(content: bytes) -> str:
    """The Python codec for a file that begins with these bytes. Any but a Unicode one is a guess."""
    as_utf8 = content[:SAMPLE_BYTES].decode("utf-8", "ignore")
    letters = len(as_utf8) - len(as_utf8.encode("ascii", "ignore"))
    stray_bytes = min(len(content), SAMPLE_BYTES) - len(as_utf8.encode())
    # chardet rules UTF-8 out for one stray byte. In a legacy encoding, few letters are valid UTF-8 by chance.
    if letters >= max(1, stray_bytes) and "\0" not in as_utf8:
        return "utf-8-sig"
    with import_lock():
        import chardet  # Slow to import, and most processes never need it.

    found = chardet.detect(content, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=SAMPLE_BYTES)["encoding"]
    return "utf-8" if found in (None, "ascii") else str(found).lower()
