"""Runs for the tests of comparing and checking."""


def write_run(path, stacks):
    path.write_text("".join(f"{stack} {count}\n" for stack, count in stacks.items() if count))
    return path


def baselines(paths):
    return [f"--baseline={path}" for path in paths]
