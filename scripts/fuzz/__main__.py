"""Fuzzes one parser: `python -m scripts.fuzz MODULE TARGET [SECONDS]`. It needs `pip install atheris`."""

import importlib
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import atheris

DEFAULT_SECONDS = 600
SLOWEST_INPUT_S = 20


def main(module: str, name: str, seconds: str = str(DEFAULT_SECONDS)) -> None:
    with atheris.instrument_imports(include=["thataway"]):
        target = importlib.import_module(f"scripts.fuzz.{module}").TARGETS[name]
    from thataway.core.errors import ThatawayError

    def run(data: bytes) -> None:
        with suppress(ThatawayError):
            target.parse(data)

    corpus = Path(tempfile.gettempdir()) / "thataway-fuzz" / f"{module}-{name}"
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(target.seeds):
        (corpus / f"seed-{number}").write_bytes(seed)
    options = [f"-max_total_time={seconds}", f"-timeout={SLOWEST_INPUT_S}", f"-artifact_prefix={corpus}-"]
    atheris.Setup([name, str(corpus), *options], run)
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
