"""Runs `thataway`, and names on stderr each module that is imported without the lock while other threads run.

`library SEED` in place of a command calls every tool at once through the library, and prints the answers.
"""

import json
import sys
import threading
from importlib.machinery import PathFinder

from thataway.core import imports


class ImportWatch:
    def find_spec(self, name, path, target=None):
        is_unlocked = threading.active_count() > 1 and not imports._lock._is_owned()
        # A codec is one module with no imports of its own, which Python loads whenever it is first named.
        if is_unlocked and not name.startswith("encodings.") and PathFinder.find_spec(name, path):
            frame = sys._getframe(1)
            while "importlib" in frame.f_code.co_filename:
                frame = frame.f_back
            if frame.f_code.co_name != "<module>":
                print(f"Imported without the lock: {name}, by {frame.f_code.co_filename}", file=sys.stderr, flush=True)


def _library(seed):
    from tests.server.start_storm import all_at_once
    from thataway import Thataway

    with Thataway() as thataway:
        print(json.dumps(all_at_once(thataway.call, seed)), flush=True)


# Outside the guard, so that worker processes, which import this module afresh, are watched too.
sys.meta_path.insert(0, ImportWatch())

if __name__ == "__main__":
    if sys.argv[1] == "library":
        _library(int(sys.argv[2]))
    else:
        from thataway.__main__ import main

        main()
