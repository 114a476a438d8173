"""compare_builds.py PROGRAM OTHER FOLDER...   Fails if two builds write different bytes.

Each file in the folders is converted by both, to every format whose bytes are ours alone. PNG, PDF
and gzip's compressed bytes are a library's, and change with its version.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

# One run for each group, since an input that cannot give one output gives none of them.
GROUPS = [
    ["-oout.svg", "-oout.html", "-oout.pb", "-oout.collapsed"],
    ["-oout.speedscope.json", "-oout.firefox.json", "-oout.otlp"],
]


def outputs_of(program: Path, arguments: list[str]) -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as folder:
        run = subprocess.run([program, *arguments], cwd=folder, capture_output=True)
        files = [path for path in Path(folder).rglob("*") if path.is_file()]
        files = [path for path in files if path.suffix not in (".gz", ".png", ".pdf")]
        outputs = {str(path.relative_to(folder)): path.read_bytes() for path in files}
    return {"exit status": b"%d" % run.returncode, **outputs}


def main() -> None:
    program, other, *folders = (Path(argument).resolve() for argument in sys.argv[1:])
    inputs = [path for folder in folders for path in sorted(folder.rglob("*")) if path.is_file()]
    compared = different = 0
    for path in inputs:
        runs = [["convert", str(path), *group] for group in GROUPS]
        for arguments in [["report", str(path), "-o", "report"], *runs]:
            ours, theirs = outputs_of(program, arguments), outputs_of(other, arguments)
            compared += len(ours) - 1
            for name in sorted(ours.keys() | theirs.keys()):
                if ours.get(name) != theirs.get(name):
                    different += 1
                    print(f"{path}: {name} differs", flush=True)
    print(f"{len(inputs)} inputs, {compared} outputs, {different} differences")
    sys.exit(different > 0 or compared == 0)


if __name__ == "__main__":
    main()
