#!/usr/bin/env python3
"""Times `scoria build` beside glslc under `xargs -P`, in one run and on every core, and prints a table.

The part `farm` runs under `.ci/farm node` or `.ci/farm grid`. With the second, it kills one of the workers.
"""

import argparse
import filecmp
import json
import os
import random
import re
import shlex
import shutil
import signal
import subprocess
import tempfile
import threading
import time
import tomllib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

EXAMPLE: Path = Path(__file__).resolve().parent.parent / "examples/material"
CORES: int = len(os.sched_getaffinity(0))


@dataclass
class Build:
    seconds: float
    cpu_seconds: float
    mebibytes: int
    summary: dict[str, int]
    steps: dict[str, float]

    def __str__(self) -> str:
        counts = ", ".join(f"{self.summary[key]} {key}" for key in ("permutations", "preprocessed", "compiled"))
        steps = ", ".join(f"{name} {seconds:.3f}" for name, seconds in self.steps.items())
        return f"{self.seconds:.3f} s ({steps}), {self.cpu_seconds:.2f} s of CPU, {self.mebibytes} MiB; {counts}"


def build(scoria: str, project: Path, *flags: str) -> Build:
    start = time.perf_counter()
    command = [scoria, "build", project, "--cache", project / "cache", "--json", *flags]
    process = subprocess.Popen(command, stdout=subprocess.PIPE)
    events = [(time.perf_counter() - start, json.loads(line)) for line in process.stdout]
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    assert status == 0, events[-2:]
    ends = {event["step"]: at for at, event in events if "step" in event} | {"write": seconds}
    steps = {name: end - before for (name, end), before in zip(ends.items(), [0, *ends.values()])}
    return Build(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss >> 10, events[-1][1], steps)


def assert_same_output(one: Path, other: Path) -> None:
    for name in ("build/shaders.pack", "build/index.json"):
        assert filecmp.cmp(one / name, other / name, shallow=False), name


def xargs(program: list[str], jobs: list[list[str]], folder: Path) -> float:
    """The seconds that the jobs take. Their outputs are numbered files in the folder."""
    folder.mkdir()
    lines = "".join(shlex.join([*job, "-o", f"{folder}/{index}"]) + "\n" for index, job in enumerate(jobs))
    start = time.perf_counter()
    subprocess.run(["xargs", "-P", str(CORES), "-L", "1", *program], input=lines, text=True, check=True)
    return time.perf_counter() - start


def row(title: str, figures: object, ratio: float | None = None) -> None:
    print(f"| {title} | {figures} | {'' if ratio is None else f'{ratio:.1f}'} |", flush=True)


def material(folder: Path, switches: int, output_format: str = "pack") -> Path:
    """A copy of the example in which only that many switches vary, and the others are on."""
    shutil.copytree(EXAMPLE, folder, ignore=shutil.ignore_patterns("build"))
    text = (folder / "scoria.toml").read_text().replace('"pack"', f'"{output_format}"')
    text = text.replace("[0, 1]", "[1]", text.count("[0, 1]") - switches)
    (folder / "scoria.toml").write_text(text)
    return folder


def time_material(args: argparse.Namespace, scratch: Path) -> None:
    project = material(scratch / "material", args.switches)
    switches = tomllib.loads((project / "scoria.toml").read_text())["shader"][0]["permutations"]
    flags = ["-O", "--target-env=vulkan1.2", f"-I{project}/common", "-DMAX_LIGHTS=64", f"{project}/material.frag"]
    choose = random.Random(1).choice
    jobs = [flags + [f"-D{name}={choose(values)}" for name, values in switches.items()] for _ in range(args.sample)]
    peer = xargs([args.glslc], jobs, scratch / "sample") / len(jobs)
    row(f"glslc on {len(jobs)} random permutations", f"{1 / peer:.1f} a second")

    for output_format in args.formats:
        shutil.rmtree(project)
        material(project, args.switches, output_format)
        cold = build(args.scoria, project)
        row(f"Cold, as {output_format}; over glslc's rate", cold, peer * cold.summary["permutations"] / cold.seconds)
        again = build(args.scoria, project)
        row("Nothing changed; the cold time over it", again, cold.seconds / again.seconds)
        header = project / "common/shadows.glsl"
        header.write_text(header.read_text().replace("SHADOW_TAPS = 12", "SHADOW_TAPS = 16"))
        row("After an edit to soft shadows", build(args.scoria, project))
    shutil.rmtree(project)


def time_scaling(args: argparse.Namespace, scratch: Path) -> None:
    counts = sorted({1, max(CORES // 2, 1), CORES})
    projects = [material(scratch / f"threads-{count}", args.scaling_switches) for count in counts]
    builds = [build(args.scoria, project, f"--jobs={count}") for project, count in zip(projects, counts)]
    for count, project, done in zip(counts, projects, builds):
        assert_same_output(projects[0], project)
        row(f"Threads: {count}, with the same bytes; over one's rate", done, builds[0].seconds / done.seconds)


def time_ceiling(args: argparse.Namespace, scratch: Path) -> None:
    """Builds that share nothing show how far the machine itself scales: two of its cores may be one core's threads."""
    projects = [material(scratch / str(index), args.ceiling_switches) for index in range(CORES + 1)]
    alone = build(args.scoria, projects.pop(), "--jobs=1")
    with ThreadPoolExecutor(CORES) as pool:
        builds = list(pool.map(lambda project: build(args.scoria, project, "--jobs=1"), projects))
    row("One thread alone", alone)
    row(f"{CORES} such builds at once; their rates over its", builds[0], sum(alone.seconds / it.seconds for it in builds))


def kill_a_busy_worker() -> None:
    log = Path(os.environ["SCORIA_FARM_LOGS"], "worker-1.log")
    earlier = log.read_text().count("took")
    while log.read_text().count("took") == earlier:
        time.sleep(0.01)
    os.killpg(int(os.environ["SCORIA_FARM_WORKERS"].split()[0]), signal.SIGKILL)


def time_farm(args: argparse.Namespace, scratch: Path) -> None:
    def remote_build(title: str, switches: int, *flags: str) -> Build:
        local, remote = scratch / f"local-{switches}", material(scratch / title, switches)
        if not local.exists():
            row("Locally", build(args.scoria, material(local, switches)))
        done = build(args.scoria, remote, "--remote", os.environ["SCORIA_FARM"], *flags)
        assert_same_output(local, remote)
        row(f"{title}, with the same bytes", done)
        return done

    remote_build("One action, which sends the compiler", 1)
    for title in ("Executed", "From the action cache"):
        done = remote_build(f"{title}, one compile at a time", 4, "--remote-batch=1", "--remote-jobs=1")
        row("For each action", f"{done.seconds / done.summary['compiled']:.3f} s")
    for title in ("Executed", "From the action cache"):
        remote_build(f"{title}, in batches", args.farm_switches)
    if "SCORIA_FARM_WORKERS" in os.environ:
        threading.Thread(target=kill_a_busy_worker, daemon=True).start()
        remote_build("With a worker killed", args.farm_switches, "--remote-batch=500")
        log = Path(os.environ["SCORIA_FARM_LOGS"], "worker-1.log").read_text()
        assert log.count("took") > log.count("finished"), "it died with an action in hand"


def shader_table(index: int, job: list[str]) -> str:
    keys: dict[str, object] = {"name": str(index)}
    for flag in job:
        if not flag.startswith("-"):
            keys["source"] = flag
        elif flag[:2] in ("-D", "-I"):
            keys.setdefault("defines" if flag[1] == "D" else "include", []).append(flag[2:])
        elif flag == "-O":
            keys["optimize"] = "speed"
        else:
            key, value = re.fullmatch("(?:-fshader-|--)(stage|target-env)=(.*)", flag).groups()
            keys[key] = value
    return "[[shader]]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())


def time_jobs(args: argparse.Namespace, scratch: Path) -> None:
    jobs = [shlex.split(line)[1:] for line in args.jobs.read_text().splitlines()]
    project = scratch / "jobs"
    project.mkdir()
    (project / "scoria.toml").write_text("".join(shader_table(index, job) for index, job in enumerate(jobs)))
    cold = build(args.scoria, project)
    xargs([args.scoria, "glslc"], jobs, scratch / "face")
    for index in range(len(jobs)):
        assert filecmp.cmp(scratch / f"face/{index}", project / f"build/shaders/{index}.spv", shallow=False), index
    sample = jobs[:: args.every]
    peer = xargs([args.glslc], sample, scratch / "peer") / len(sample)
    row(f"glslc on {len(sample)} of the {len(jobs)} jobs", f"{1 / peer:.1f} a second")
    row("The jobs as a manifest, with the bytes of `scoria glslc`", cold, peer * len(jobs) / cold.seconds)


def main() -> None:
    parts = {"material": time_material, "scaling": time_scaling, "ceiling": time_ceiling}
    parts |= {"jobs": time_jobs, "farm": time_farm}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--scoria", default="target/release/scoria")
    parser.add_argument("--glslc", default=os.path.join(os.environ.get("REFERENCE_BIN", ""), "glslc"))
    parser.add_argument("--switches", type=int, default=17, help="how many of the 17 vary")
    parser.add_argument("--formats", nargs="+", default=["pack", "files"])
    parser.add_argument("--scaling-switches", type=int, default=15)
    parser.add_argument("--ceiling-switches", type=int, default=10)
    parser.add_argument("--farm-switches", type=int, default=13)
    parser.add_argument("--sample", type=int, default=320, help="how many permutations glslc compiles")
    parser.add_argument("--jobs", type=Path, help="a file with one glslc command line on each line")
    parser.add_argument("--every", type=int, default=1, help="give glslc only one of the jobs in this many")
    args = parser.parse_args()
    print(f"{CORES} cores\n\n| Run | Figures | Ratio |\n|---|---|---|")
    for part in args.parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[part](args, Path(scratch))


if __name__ == "__main__":
    main()
