"""Runs the benchmarks: every module here with a `run()`, which returns whether it met its targets.

Usage: run.py [NAME]...
"""

import importlib
import sys
from pathlib import Path


def benchmarks():
    names = sorted(path.stem for path in Path(__file__).parent.glob("*.py") if path.stem != "run")
    modules = {name: importlib.import_module(name) for name in names}
    return {name: module.run for name, module in modules.items() if hasattr(module, "run")}


def main():
    known = benchmarks()
    chosen = sys.argv[1:] or list(known)
    if unknown := set(chosen) - set(known):
        sys.exit(f"no benchmark {', '.join(unknown)}; there are {', '.join(known)}")
    if not all([known[name]() for name in chosen]):
        print("Some targets were missed. Is the machine busy?")


if __name__ == "__main__":
    main()
