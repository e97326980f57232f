"""Runs `thataway`, and names on stderr each module that is imported without the lock while other threads run.
Mend that by importing the module at the top of the file that first uses it.

`library SEED` in place of a command calls every tool at once through the library, and prints the answers.
"""

import json
import sys
import threading
from importlib.machinery import PathFinder
from traceback import walk_stack

from thataway.core import imports


class ImportWatch:
    def find_spec(self, name, path, target=None):
        if threading.active_count() > 1 and not imports._lock._is_owned() and PathFinder.find_spec(name, path):
            under_way = [frame for frame, _ in walk_stack(sys._getframe()) if frame.f_code.co_name == "_find_and_load"]
            # A module that imports no other holds one lock only, and so cannot be part of a deadlock.
            if len(under_way) > 1:
                print(f"Imported without the lock: {under_way[-1].f_locals['name']}", file=sys.stderr, flush=True)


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
