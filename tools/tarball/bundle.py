"""bundle.py ROOT PREFIX...   Adds to an installation its libraries, its fonts and their licences.

Each library comes from the first conda prefix that has it. It is copied from the unpacked package,
because the prefix's own copy has this machine's paths written into it.
"""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

Package = dict[str, Any]

GLIBC = re.compile(r"(ld-linux[\w-]*|libc|libdl|libm|libpthread|librt)\.so\.\d+")
FONTS = ["DejaVuSans.ttf", "DejaVuSans-Bold.ttf", "DejaVuSansMono.ttf"]
# Packages whose licence is in another package of the same source.
LICENCE_IN = {"libfreetype6": "freetype"}
# These are not among the shared libraries, as their code is compiled into the program.
COMPILED_IN = ["xxhash"]

NOTICE = """\
stackmill is under the MIT licence, in ../copyright. It comes with other people's work, listed
below. The folder of the same name holds the terms of each.

The libraries in lib/stackmill are conda-forge's builds, unchanged. You may replace them, and debug
the program to that end. For each that is under the LGPL, recipe/ gives the address and checksum of
its source, and the patches and script that built it. Whoever passes this archive on must also
offer that source.

cairo is used under the LGPL, and FreeType under the FTL. Portions of this software are copyright
The FreeType Project (www.freetype.org). All rights reserved.

Of GCC's libiberty only the C++ demangler is linked in, whose terms allow that without restriction.

"""


def needed_by(binary: Path) -> list[str]:
    """The shared libraries that it names, apart from glibc's."""
    dynamic = subprocess.check_output(["readelf", "--dynamic", binary], text=True)
    names = re.findall(r"\(NEEDED\).*\[(.*)\]", dynamic)
    return [name for name in names if not GLIBC.fullmatch(name)]


def installed_in(prefixes: list[Path]) -> list[Package]:
    records = [path for prefix in prefixes for path in sorted(prefix.glob("conda-meta/*.json"))]
    return [json.loads(path.read_text()) for path in records]


def unpacked(package: Package) -> Path:
    return Path(package["extracted_package_dir"])


def named(name: str, packages: list[Package]) -> Package:
    return next(package for package in packages if package["name"] == name)


def add_libraries(root: Path, packages: list[Package]) -> set[str]:
    """Copies what the program needs, directly or not, and returns the packages that gave it."""
    used = set()
    wanted = needed_by(root / "bin/stackmill")
    while wanted:
        name = wanted.pop()
        copy = root / "lib/stackmill" / name
        if copy.exists():
            continue
        # A package of headers may hold a link to the library as well.
        owners = [p for p in packages if (unpacked(p) / "lib" / name).is_file()]
        if not owners:
            sys.exit(f"bundle.py: no unpacked package has {name}; remove the prefixes, and retry")
        shutil.copy(unpacked(owners[0]) / "lib" / name, copy)
        used.add(owners[0]["name"])
        wanted += needed_by(copy)
    return used


def add_fonts(root: Path) -> None:
    folder = root / "share/stackmill/fonts"
    folder.mkdir()
    shutil.copy(Path(__file__).with_name("fonts.conf"), folder)
    for name in FONTS:
        shutil.copy(Path("/usr/share/fonts/truetype/dejavu") / name, folder)


def add_licences(root: Path, used: set[str], packages: list[Package]) -> None:
    folder = root / "share/doc/stackmill/licences"
    lines = []
    for name in sorted([*used, *COMPILED_IN]):
        package = named(name, packages)
        terms = unpacked(named(LICENCE_IN.get(name, name), packages)) / "info/licenses"
        shutil.copytree(terms, folder / name)
        if "LGPL" in package["license"]:
            shutil.copytree(unpacked(package) / "info/recipe", folder / name / "recipe")
        lines.append(f"{name} {package['version']}: {package['license']}\n")
    for name, debian in {"dejavu": "fonts-dejavu-core", "libiberty": "libiberty-dev"}.items():
        (folder / name).mkdir()
        shutil.copy(f"/usr/share/doc/{debian}/copyright", folder / name)
        lines.append(f"{name}: see {name}/copyright\n")
    (folder / "NOTICE").write_text(NOTICE + "".join(lines))


def main() -> None:
    root, *prefixes = map(Path, sys.argv[1:])
    packages = installed_in(prefixes)
    used = add_libraries(root, packages)
    add_fonts(root)
    add_licences(root, used, packages)


if __name__ == "__main__":
    main()
