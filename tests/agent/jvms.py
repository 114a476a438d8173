"""Finds JDKs, and starts and steers the JVMs that the agent's tests, soak and benchmark use."""

import os
import re
import shlex
import shutil
import socket
import subprocess
import time
import zipfile
from dataclasses import dataclass
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "stackmill" / "jdks"
AGENT = Path("lib/stackmill/libstackmill-agent.so")  # within a build folder
STRESS_STEPS = ["churn", "unload", "redefine", "recurse", "overflow", "stubs", "libraries"]
STRESS_STEPS += ["contend", "retain", "spans"]
JAR = Path("share/java/stackmill.jar")


@dataclass(frozen=True)
class Jdk:
    version: int
    home: Path

    def __str__(self) -> str:
        return f"jdk{self.version}"

    def tool(self, name: str) -> str:
        return str(self.home / "bin" / name)

    def sources(self) -> Path | None:
        places = (self.home / "lib/src.zip", self.home / "src.zip")
        return next((path for path in places if path.is_file()), None)

    def stress_steps(self) -> list[str]:
        return STRESS_STEPS + ["virtual"] * (self.version >= 21)


def version_of(home: Path) -> int | None:
    if not (home / "bin/javac").exists():
        return None
    if (home / "jre/lib/rt.jar").exists():
        return 8
    release = home / "release"
    if release.exists():
        found = re.search(r'JAVA_VERSION="(\d+)', release.read_text())
    else:
        answer = subprocess.run([home / "bin/java", "-fullversion"], capture_output=True, text=True)
        found = re.search(r'version "(\d+)', answer.stderr)
    return int(found[1]) if found else None


def find_jdks() -> list[Jdk]:
    """One JDK of each version, the default one first."""
    javac = shutil.which("javac")
    homes = [Path(os.environ["JAVA_HOME"])] if os.environ.get("JAVA_HOME") else []
    homes += [Path(javac).resolve().parents[1]] if javac else []
    homes += sorted(Path("/usr/lib/jvm").glob("*"))
    homes += [home / part for home in sorted(CACHE.glob("*")) for part in ("lib/jvm", ".")]
    found: dict[int, Jdk] = {}
    for home in homes:
        version = version_of(home)
        if version and version >= 8:
            found.setdefault(version, Jdk(version, home.resolve()))
    return list(found.values())


def build_programs(jdk: Jdk, folder: Path) -> Path:
    """Compiles java/ and stackmill.Profiler for Java 8 into a jar, which is also a Java agent."""
    sources = sorted(map(str, (Path(__file__).parent / "java").glob("*.java")))
    sources += map(str, (Path(__file__).parents[2] / "agent/java/stackmill").glob("*.java"))
    target = ["--release", "8", "-Xlint:-options"] if jdk.version > 8 else []
    subprocess.run([jdk.tool("javac"), *target, "-d", folder, *sources], check=True)
    jar = folder / "programs.jar"
    with zipfile.ZipFile(jar, "w") as archive:
        manifest = "Manifest-Version: 1.0\nPremain-Class: Stress\nCan-Redefine-Classes: true\n"
        archive.writestr("META-INF/MANIFEST.MF", manifest)
        for path in folder.rglob("*.class"):
            archive.write(path, path.relative_to(folder))
    return jar


def build_jni_library(jdk: Jdk, folder: Path, *flags: str, name: str = "natives") -> Path:
    """Compiles a file of jni/. natives.c is for Natives and for the step "libraries" of Stress."""
    library, source = folder / f"lib{name}.so", Path(__file__).parent / f"jni/{name}.c"
    headers = Path(jdk.tool("javac")).resolve().parents[1] / "include"
    command = [
        *shlex.split(os.environ.get("STACKMILL_JNI_CC", "cc")),
        "-shared",
        "-fPIC",
        "-O2",
        *flags,
    ]
    command += ["-fomit-frame-pointer", f"-Wl,-soname,{library.name}", "-pthread"]
    command += [f"-I{headers}", f"-I{headers}/linux", str(source), "-o", str(library)]
    subprocess.run(command, check=True)
    return library


def javac_arguments(jdk: Jdk, jdks: list[Jdk], folder: Path) -> list[str] | None:
    """Unpacks a large source tree, and returns the arguments that make `jdk` compile it.

    That is the JDK's own compiler, or else JDK 8's java.util and java.text, which any can compile.
    """
    owner = jdk if jdk.sources() else next((j for j in jdks if j.version == 8), None)
    if not owner or not owner.sources():
        return None
    old = owner.version == 8
    wanted = ("java/util/", "java/text/") if old else ("jdk.compiler/com/",)
    with zipfile.ZipFile(owner.sources()) as archive:
        names = [n for n in archive.namelist() if n.startswith(wanted) and n.endswith(".java")]
        archive.extractall(folder, names)
    (folder / "files").write_text("".join(f'"{folder / name}"\n' for name in names))
    (folder / "out").mkdir()
    if old:
        how = ["-source", "8", "-target", "8", "-XDignore.symbol.file"]
        how += ["-bootclasspath", str(owner.home / "jre/lib/rt.jar")]
    else:
        how = ["--patch-module", f"jdk.compiler={folder / 'jdk.compiler'}"]
    return [*how, "-nowarn", "-d", str(folder / "out"), f"@{folder / 'files'}"]


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def exchange(connection: socket.socket, address: object, message: str) -> str:
    with connection:
        connection.settimeout(60)
        connection.connect(address)
        connection.sendall(message.encode())
        return connection.makefile().read()


def control(port: int, command: str) -> str:
    return exchange(socket.socket(), ("127.0.0.1", port), command)


def tell(pid: int, *words: object) -> str:
    """Sends a command to a JVM that has -XX:+StartAttachListener."""
    path = f"/tmp/.java_pid{pid}"
    wait_for(lambda: os.path.exists(path))
    fields = ["1", *map(str, words), "", ""][:5]
    return exchange(socket.socket(socket.AF_UNIX), path, "\0".join(fields) + "\0")


def attach(pid: int, library: Path, options: str) -> int:
    return int(tell(pid, "load", library, "true", options).split()[-1])


def wait_for(condition, seconds: float = 60) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("the condition never came true")
        time.sleep(0.02)


def resources(pid: int) -> dict[str, int]:
    """What a process holds that an agent could leak."""
    process = Path(f"/proc/{pid}")
    status = (process / "status").read_text()
    timers = process / "timers"
    return {
        "resident_kib": int(re.search(r"VmRSS:\s+(\d+)", status)[1]),
        "threads": int(re.search(r"Threads:\s+(\d+)", status)[1]),
        "descriptors": len(list((process / "fd").iterdir())),
        "mappings": len((process / "maps").read_text().splitlines()),
        "timers": timers.read_text().count("ID:") - timers.read_text().count("ClockID:"),
    }
