"""Runs the benchmark programs and gathers one median a case."""

import json
import re
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROGRAMS = ("benchmarks", "memory_benchmarks", "debug_benchmarks")
SMALL_PROGRAMS = {
    "stable": ("stable_list.hpp", "stable_list::StableList<int> c(8)"),
    "list": ("list", "std::list<int> c"),
    "plain_vector": ("vector", "std::vector<int> c"),
}


def output_of(*command, stdin=None):
    return subprocess.run(command, input=stdin, check=True, stdout=subprocess.PIPE, text=True).stdout


def list_cases(build):
    """Maps each "workload/size/container" to its program, with rivals side by side."""
    cases = {
        name: build / "bench" / program
        for program in PROGRAMS
        for name in output_of(build / "bench" / program, "--benchmark_list_tests").split()
    }
    return dict(sorted(cases.items(), key=lambda case: case[0].split("/")))


def run_case(program, name, seconds):
    """Each case gets a process of its own, so that it starts with an untouched heap."""
    report = output_of(
        program,
        f"--benchmark_filter=^{re.escape(name)}$",
        f"--benchmark_min_time={seconds}",
        "--benchmark_format=json",
    )
    run = json.loads(report)["benchmarks"][0]
    return run.get("bytes_per_slot", run.get("timed_ns", run["real_time"])), run.get("checksum")


def time_compile(compiler, header, declaration):
    source = f"""#include <{header}>
        int main() {{ {declaration}; c.push_back(1); for (int v : c) return v; }}"""
    start = time.perf_counter()
    output_of(compiler, "-std=c++17", "-O2", f"-I{ROOT / 'include'}", "-xc++", "-S", "-o-", "-",
              stdin=source)
    return (time.perf_counter() - start) * 1e9


def measure(build, compiler, wanted, rounds, seconds):
    """Returns {case: nanoseconds a step}, or bytes for the memory cases."""
    cases = {name: program for name, program in list_cases(build).items() if wanted(name)}
    samples = defaultdict(list)
    checksums = {}
    for round_number in range(1, rounds + 1):
        for done, (name, program) in enumerate(cases.items()):
            if sys.stderr.isatty() or done % 100 == 0:
                print(f"round {round_number}/{rounds}: {done}/{len(cases)} {name:50}",
                      end="\r" if sys.stderr.isatty() else "\n", file=sys.stderr)
            figure, checksum = run_case(program, name, seconds)
            samples[name].append(figure)
            if checksums.setdefault(name.rsplit("/", 1)[0], checksum) != checksum:
                sys.exit(f"{name} did not do the same work as its rivals: the checksums differ")
        for container, program in SMALL_PROGRAMS.items():
            if wanted(f"compile/1/{container}"):
                samples[f"compile/1/{container}"].append(time_compile(compiler, *program))
    return {name: statistics.median(figures) for name, figures in samples.items()}
