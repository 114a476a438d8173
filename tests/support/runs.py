"""Runs for the tests of comparing and checking."""


def write_run(path, stacks):
    path.write_text("".join(f"{stack} {count}\n" for stack, count in stacks.items() if count))
    return path


def baselines(paths):
    return [f"--baseline={path}" for path in paths]


def write_gc_log(path, pauses_ms):
    """Ten seconds, with a pause in each of the first ones."""
    lines = ["[0.000s][info][gc] Using G1"]
    for i, pause in enumerate(pauses_ms):
        what = f"Pause Young (Normal) (G1 Evacuation Pause) 90M->10M(256M) {pause:.3f}ms"
        lines.append(f"[{i + 1}.000s][info][gc] GC({i}) {what}")
    path.write_text("\n".join([*lines, "[10.000s][info][gc,heap,exit] Heap", ""]))
    return path


def write_jstat(path, collections):
    titles = "S0C S1C S0U S1U EC EU OC OU MC MU CCSC CCSU YGC YGCT FGC FGCT GCT"
    rows = [
        f"0.0 0.0 0.0 0.0 8.0 1.0 4096.0 {old}.0 8.0 8.0 8.0 8.0 {count} 0.1 0 0.0 {time}"
        for old, count, time in [(512, 0, 0.0), (2048, 1, 0.1), (1024, collections, 0.3)]
    ]
    path.write_text("\n".join([titles, *rows, ""]))
    return path


def write_folder(folder, pauses_ms, collections):
    folder.mkdir()
    write_gc_log(folder / "gc.log", pauses_ms)
    write_jstat(folder / "jstat.txt", collections)
    write_run(folder / "stacks.txt", {"a.B.main": 100})
    return folder
