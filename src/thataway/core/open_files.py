"""The limit on open files. A region keeps about 45 while it is open, and some systems start a process with 256."""

import sys
from contextlib import suppress

if sys.platform != "win32":
    import resource

MOST_OPEN_FILES = 20_000


def raise_file_limit() -> int:
    """Raises this process's limit as far as is useful and allowed, and returns it."""
    if sys.platform == "win32":
        return MOST_OPEN_FILES
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    soft, hard = (MOST_OPEN_FILES if one == resource.RLIM_INFINITY else min(one, MOST_OPEN_FILES) for one in limits)
    for wanted in (hard, hard // 2):  # macOS refuses more than a ceiling of its own.
        with suppress(ValueError, OSError):
            if soft < wanted:
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, limits[1]))
                return wanted
    return soft
