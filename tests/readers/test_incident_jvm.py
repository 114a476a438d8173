"""One report from all that a real JVM leaves behind as it leaks, jams and dies."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.release_only
SECRET = "hunter2-planted"


def collect(folder, classes):
    """Runs the program, and takes what a support engineer would ask for."""

    def save(name, *command):
        with open(folder / name, "wb") as out:
            subprocess.run([*map(str, command)], stdout=out, check=True)

    java = ["java", "-Xmx64m", "-XX:+UseG1GC", "-XX:NativeMemoryTracking=summary"]
    java += ["-XX:+CrashOnOutOfMemoryError", "-XX:-CreateCoredumpOnCrash", "-Xlog:gc*:gc.log"]
    java += [f"-Dpassword={SECRET}", "-cp", classes, "Incident", SECRET]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(java, cwd=folder, env=os.environ | {"TOKEN": SECRET}, **pipes) as jvm:
        try:
            for step in (1, 2):
                jvm.stdin.write(b"\n")
                jvm.stdin.flush()
                assert jvm.stdout.readline() == b"stepped\n"
                save(f"histogram-{step}.txt", "jcmd", jvm.pid, "GC.class_histogram")
                save(f"threads-{step}.txt", "jstack", "-l", jvm.pid)
            save("native.txt", "jcmd", jvm.pid, "VM.native_memory", "summary")
            save("top.txt", "top", "-H", "-b", "-n2", "-d0.5", "-p", jvm.pid)
            (folder / "console.log").write_bytes(jvm.communicate(timeout=120)[0])
        finally:
            jvm.kill()


def test_one_report_reads_it_all_and_leads_with_the_causes(stackmill, tmp_path):
    if not all(map(shutil.which, ("javac", "top"))):
        pytest.skip("it needs a JDK and top")
    source = Path(__file__).parent / "java/Incident.java"
    subprocess.run(["javac", "-d", tmp_path, source], check=True)
    folder = tmp_path / "incident"
    folder.mkdir()
    collect(folder, tmp_path)
    assert SECRET in next(folder.glob("hs_err*")).read_text()

    stackmill("report", shutil.make_archive(folder, "zip", folder), "-o", tmp_path / "report")
    summary = json.loads((tmp_path / "report/summary.json").read_text())
    read = {Path(entry["path"]).name for entry in summary["inputs"]}
    assert read == {path.name for path in folder.iterdir()}

    death, growth, queue = summary["findings"][:3]
    assert death["message"].startswith("The JVM died of OutOfMemoryError: Java heap space")
    assert '"main"' in death["message"]
    assert "64.0 MiB" in death["message"]
    assert "Incident$Session grew by" in growth["message"]
    assert queue["message"].startswith("12 threads queue for one Incident$Config")
    assert '"reloader" holds it, in Incident.reload' in queue["message"]
    assert len(summary["deaths"]) == 1
    assert "reloader" in [thread["thread"] for thread in summary["busy_threads"]]
    assert summary["native_memory"][0]["resident_bytes"] > 20 << 20
    for name in ("index.html", "summary.json"):
        assert SECRET not in (tmp_path / "report" / name).read_text()
