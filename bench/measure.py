"""Runs the benchmark programs and gathers the fastest sample of each case, as noise only adds time."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROGRAMS = ("bench/benchmarks", "bench/memory_benchmarks", "bench/debug_benchmarks", "second/bench/debug_benchmarks")
BASELINE_PROGRAMS = ("bench/baseline_benchmarks", "bench/baseline_debug_benchmarks",
                     "second/bench/baseline_debug_benchmarks")
BASELINE = "@baseline"
OURS = ("stable", "uncached", "paged", "inline", "by_key", "range_for", "remove_if", "erase_loop", "subscript",
        "variant", "fields", "polymorphic", "assigning")
SMALL_PROGRAMS = {
    "stable": ("stable_list.hpp", "stable_list::StableList<int> c(8)"),
    "list": ("list", "std::list<int> c"),
    "bare_vector": ("vector", "std::vector<int> c"),
}

# On some AMD processors glibc's memcpy is ten times slower between certain addresses, because it
# uses `rep movsb`. That would decide the copy rows by where the heap put each rival.
os.environ.setdefault("GLIBC_TUNABLES", "glibc.cpu.x86_rep_movsb_threshold=1000000000")


def output_of(*command, stdin=None):
    return subprocess.run(command, input=stdin, check=True, stdout=subprocess.PIPE, text=True).stdout


def list_cases(build, with_baseline):
    """Maps each "workload/size/container" to its program, with rivals side by side.

    The other version's run of one of our own cases has BASELINE after its name.
    """
    def cases_in(programs):
        for program in programs:
            for name in output_of(build / program, "--benchmark_list_tests").split():
                yield name, build / program

    cases = dict(cases_in(PROGRAMS))
    if with_baseline:
        cases |= {name + BASELINE: program for name, program in cases_in(BASELINE_PROGRAMS)
                  if name.split("/")[2] in OURS}
    return dict(sorted(cases.items(), key=lambda case: case[0].split("/")))


def run_case(program, name, once):
    """Each case gets a process of its own, so that it starts with an untouched heap.

    A sample grows with the size, so that it always spans many rebuilds of the order cache.
    """
    seconds = max(0.004, int(name.split("/")[1]) * 2.5e-7)
    report = output_of(
        program,
        f"--benchmark_filter=^{re.escape(name.removesuffix(BASELINE))}$",
        f"--benchmark_min_time={1e-9 if once else seconds:.9f}",
        f"--benchmark_repetitions={1 if once or seconds > 0.01 else 3}",
        "--benchmark_format=json",
    )
    runs = [run for run in json.loads(report)["benchmarks"] if run["run_type"] == "iteration"]
    figures = [run.get("bytes_per_slot", run.get("timed_ns", run["real_time"])) for run in runs]
    return min(figures), runs[0].get("checksum")


def instructions_a_step(program, case):
    steps = max(3, 25600 // int(case.split("/")[1]))
    with tempfile.NamedTemporaryFile("r") as profile:
        subprocess.run(["valgrind", "--quiet", "--tool=callgrind", "--toggle-collect=*counted_steps*",
                        f"--callgrind-out-file={profile.name}", program,
                        f"--benchmark_filter=^{re.escape(case)}$", "--benchmark_min_time=1e-9"],
                       env=os.environ | {"COUNTED_STEPS": str(steps)}, check=True, capture_output=True)
        return int(re.search(r"^totals: (\d+)", Path(profile.name).read_text(), re.M)[1]) / steps


def count_instructions(build, wanted, with_baseline):
    """Returns {case: instructions a step}, by callgrind, which a noisy machine cannot move."""
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        counts = {name: pool.submit(instructions_a_step, program, name.removesuffix(BASELINE))
                  for name, program in list_cases(build, with_baseline).items()
                  if wanted(name.removesuffix(BASELINE)) and "memory" not in name}
    return {name: count.result() for name, count in counts.items()}


def time_compile(compiler, header, declaration):
    source = f"""#include <{header}>
        int main() {{ {declaration}; c.push_back(1); for (int v : c) return v; }}"""
    start = time.perf_counter()
    output_of(compiler, "-std=c++17", "-O2", f"-I{ROOT / 'include'}", "-xc++", "-S", "-o-", "-",
              stdin=source)
    return (time.perf_counter() - start) * 1e9


def measure(build, compiler, wanted, rounds, once, with_baseline):
    """Returns {case: nanoseconds a step}, or bytes for the memory cases."""
    cases = {name: program for name, program in list_cases(build, with_baseline).items()
             if wanted(name.removesuffix(BASELINE))}
    samples = defaultdict(list)
    checksums = {}
    for round_number in range(1, rounds + 1):
        for done, (name, program) in enumerate(cases.items()):
            if sys.stderr.isatty() or done % 100 == 0:
                print(f"round {round_number}/{rounds}: {done}/{len(cases)} {name:50}",
                      end="\r" if sys.stderr.isatty() else "\n", file=sys.stderr)
            figure, checksum = run_case(program, name, once)
            samples[name].append(figure)
            if checksums.setdefault(name.rsplit("/", 1)[0], checksum) != checksum:
                sys.exit(f"{name} did not do the same work as its rivals: the checksums differ")
        for container, program in SMALL_PROGRAMS.items():
            if wanted(f"compile/1/{container}"):
                samples[f"compile/1/{container}"].append(time_compile(compiler, *program))
    return {name: min(figures) for name, figures in samples.items()}
