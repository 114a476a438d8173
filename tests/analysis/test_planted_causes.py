"""Programs with one planted cause each, and healthy ones, recorded by `record` and by JFR.

They run on JDK 17, and with STACKMILL_ALL_JDKS=1 on JDK 25 too.
"""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from agent import jvms

pytestmark = pytest.mark.release_only

# scene: the finding, and the words that it must hold
CAUSES = {
    "Waiting$Monitor": ("lock-contention", "Monitor.lookUp", '"rebuilder-1"', "Monitor.rebuild"),
    "Waiting$SleepingHolder": ("lock-contention", "Holder.lookUp", '"reloader-1"', "Holder.reload"),
    "Waiting$Convoy": ("lock-contention", "Convoy.post", "ReentrantLock"),
    "Waiting$SlowPeer": ("slow-io", "SlowPeer.fetchQuote"),
    "Memory$Leak": ("gc-live-set-growth", "Leak.remember"),
    "Memory$Churn": ("gc-overhead", "Churn.render"),
    "Memory$Explicit": ("gc-explicit", "Explicit.tidyUp"),
    "Computing$Patterns": ("waste-patterns", "Patterns.isAddress"),
    "Computing$Exceptions": ("exceptions", "Exceptions.parseOrZero"),
    "Computing$Formatting": ("waste-formatting", "Formatting.label"),
    "Computing$Searching": ("waste-searching", "Searching.isDuplicate"),
    "Requests$Spikes": ("slow-spans", "Spikes.reloadRules"),
}
HEALTHY = [
    "Waiting$QuietServer",
    "Memory$BoundedCache",
    "Computing$Solver",
    "Computing$Pipeline",
    "Requests$Steady",
]
# The agent sees a thread that does not run only by the clock.
NEED_WALL = {"Waiting$SleepingHolder", "Waiting$SlowPeer", "Waiting$QuietServer", "Memory$Explicit"}
# These would be true of the machine that runs the tests, and say nothing of the program.
OF_THE_MACHINE = {
    "gc-real-time",
    "gc-slow-safepoint",
    "cpu-throttling",
    "cpu-time-mismatch",
    "cpu-samples-skewed",
}
VERSIONS = [17, 25] if os.environ.get("STACKMILL_ALL_JDKS") else [17]


@pytest.fixture(scope="module", params=VERSIONS, ids="jdk{}".format)
def java(request, build_dir, tmp_path_factory):
    """The command that starts a scene, but for its name."""
    jdk = next((jdk for jdk in jvms.find_jdks() if jdk.version == request.param), None)
    jar = build_dir / "share/java/stackmill.jar"
    if not jdk or not jar.exists():
        pytest.skip(f"it needs JDK {request.param} and the agent's jar")
    classes = tmp_path_factory.mktemp("scenes")
    sources = (Path(__file__).parent / "java/scenes").glob("*.java")
    subprocess.run([jdk.tool("javac"), "-nowarn", "-cp", jar, "-d", classes, *sources], check=True)
    return [jdk.tool("java"), "-Xmx128m", "-XX:+UseG1GC", "-cp", f"{classes}:{jar}", "scenes.Stage"]


@pytest.fixture(scope="module")
def findings(stackmill, java, tmp_path_factory):
    """Gives the findings of a scene by recorder. The two recorders run side by side."""
    folder, known = tmp_path_factory.mktemp("recordings"), {}

    def record(scene, recorder):
        path = folder / f"{scene.replace('$', '-')}.{recorder}"
        command = [*java, scene, "2000"]
        if recorder == "jfr":
            command.insert(1, f"-XX:StartFlightRecording=settings=profile,filename={path}")
            subprocess.run(command, check=True, capture_output=True, timeout=120)
        else:
            stackmill("record", *["--event=all"] * (scene in NEED_WALL), "-o", path, "--", *command)
        return [f for f in stackmill.summary(path)["findings"] if f["id"] not in OF_THE_MACHINE]

    def of(scene, recorder):
        if scene not in known:
            with ThreadPoolExecutor() as pool:
                known[scene] = {name: pool.submit(record, scene, name) for name in ("agent", "jfr")}
        return known[scene][recorder].result()

    return of


@pytest.mark.parametrize("recorder", ["agent", "jfr"])
@pytest.mark.parametrize("scene", CAUSES)
def test_the_leading_findings_name_the_cause(findings, scene, recorder):
    kind, *words = CAUSES[scene]
    leading = findings(scene, recorder)[:3]
    messages = [finding["message"] for finding in leading if finding["id"] == kind]
    assert any(all(word in message for word in words) for message in messages), leading


@pytest.mark.parametrize("recorder", ["agent", "jfr"])
@pytest.mark.parametrize("scene", HEALTHY)
def test_a_healthy_program_has_no_warning(findings, scene, recorder):
    assert [f for f in findings(scene, recorder) if f["severity"] != "info"] == []
