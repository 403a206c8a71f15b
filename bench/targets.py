"""What the benchmarks must show: floors for rival time / our time, by size."""

from typing import NamedTuple

KI = 1024
SIZES = (128, KI, 16 * KI, 128 * KI, KI * KI)


class Target(NamedTuple):
    workload: str
    rival: str
    floors: dict
    ours: str = "stable"


def at(floor, sizes=SIZES):
    return dict.fromkeys(sizes, floor)


TARGETS = [
    Target("frame_1_back", "list", dict(zip(SIZES, (1, 2, 5, 6, 8)))),
    Target("frame_1_back", "table_vector", at(1)),
    Target("frame_1_back", "intrusive", at(4, SIZES[2:])),
    Target("frame_1_middle", "list", {128 * KI: 4}),
    Target("frame_10_middle", "list", at(1)),
    Target("range_for_aged", "list", at(6, SIZES[2:])),
    Target("churn", "list", at(1.5)),
    Target("for_each_aged", "table_vector", at(0.5, SIZES[:4])),
    Target("look_up", "indexed_vector", at(0.5)),
    Target("frame_debug", "list", {KI: 1}),
    *(Target(work, "stable", at(1, SIZES[:3]), ours="inline") for work in ("frame_1_back", "churn")),
    *(Target(work, "stable", at(1 / 1.3), ours="paged") for work in ("frame_1_back", "churn")),
    Target("sort_random", "list", at(1.5, SIZES[:4])),
    Target("sort_random", "list", at(4, SIZES[1:4]), ours="by_key"),
    Target("sort_1_changed", "list", at(8, SIZES[:4])),
    Target("sort_1_changed", "list", at(8, SIZES[:4]), ours="by_key"),
    Target("y_sorted_frame", "table_vector", at(1, SIZES[:4])),
    Target("y_sorted_frame", "table_vector", at(1, SIZES[:4]), ours="by_key"),
    Target("copy", "memcpy", {16 * KI: 0.5}),
    Target("save_raw", "memcpy", {16 * KI: 0.1}),
    Target("load_raw", "memcpy", {16 * KI: 0.1}),
]


def serves_a_target(case):
    workload, _, container = case.split("/")
    return any(workload == t.workload and container in (t.rival, t.ours) for t in TARGETS)
