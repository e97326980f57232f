"""`python -m bench.empty_tool ARGS` is `thataway ARGS` with one more tool, which does nothing."""

from thataway.__main__ import main
from thataway.tools.common.tool import Tool
from thataway.tools.common.wire import Input, Response
from thataway.tools.registry import TOOLS

TOOLS["empty"] = Tool("empty", "Empty", "Does nothing.", Input, Response, lambda request, context: Response(), "empty")

if __name__ == "__main__":
    main()
