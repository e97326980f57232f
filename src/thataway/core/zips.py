"""Reads zip files that come from outside, in bounded memory."""

import zipfile
from typing import IO

_BOUNDED_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


def is_bounded(member: zipfile.ZipInfo) -> bool:
    """Python unpacks bzip2 and LZMA without a bound on memory, whatever size the archive states."""
    return member.compress_type in _BOUNDED_METHODS


def open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    """A stream of at most the member's stated size. Pass `read` a size, which also bounds the memory for unpacking."""
    if not is_bounded(member):
        raise zipfile.BadZipFile("it is packed with an unusual method. Zip it again with the usual one, Deflate")
    return archive.open(member)
