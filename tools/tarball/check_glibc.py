"""check_glibc.py VERSION FOLDER   Fails if a binary in the folder needs a newer glibc."""

import re
import subprocess
import sys
from pathlib import Path


def is_elf(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


def versions_needed(binary: Path) -> list[str]:
    listing = subprocess.check_output(["readelf", "--version-info", "--wide", binary], text=True)
    return re.findall(r"Name: GLIBC_(\S+)", listing.partition("Version needs section")[2])


def is_newer(version: str, limit: str) -> bool:
    """A version that is a word, such as ABI_DT_RELR, is one that an old glibc lacks."""
    if not version[0].isdigit():
        return True
    return [*map(int, version.split("."))] > [*map(int, limit.split("."))]


def main() -> None:
    limit, folder = sys.argv[1:]
    binaries = [path for path in sorted(Path(folder).rglob("*")) if is_elf(path)]
    if not binaries:
        sys.exit(f"{folder} holds no program or library")
    faults = [
        f"{binary} needs GLIBC_{version}, which glibc {limit} lacks"
        for binary in binaries
        for version in versions_needed(binary)
        if is_newer(version, limit)
    ]
    if faults:
        sys.exit("\n".join(faults))
    print(f"{len(binaries)} programs and libraries need no glibc after {limit}")


if __name__ == "__main__":
    main()
