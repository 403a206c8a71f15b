"""What the benchmarks must show: floors for rival time / our time, by size."""

from typing import NamedTuple

KI = 1024
SIZES = (128, KI, 16 * KI, 128 * KI)
COST_SIZES = (4000, 40000)
COST_CEILING = 2  # for time at 10n / time at n; an O(n) call gives about 10
BASELINE_FLOOR = 1 / 1.1


class Target(NamedTuple):
    workload: str
    rival: str
    floors: dict
    ours: str = "stable"


def at(floor, sizes=SIZES):
    return dict.fromkeys(sizes, floor)


TARGETS = [
    Target("update", "range_for", at(0.85)),
    *(Target("bullets", "erase_loop", at(0.9), ours) for ours in ("stable", "remove_if")),
    *(Target("bullets", "list", {128: 1.15}, ours) for ours in ("stable", "remove_if")),
    *(Target("actors", "list", at(1), ours) for ours in ("stable", "variant")),
    Target("actors", "swept_vector", at(1), ours="variant"),
    Target("actors", "swept_vector", at(0.9, SIZES[1:]), ours="polymorphic"),
    Target("actors", "swept_vector", {128 * KI: 1}),
    Target("spare_copy", "tight", at(0.7)),
    Target("ring_derived", "cloned_vector", at(1.8, SIZES[:3]), ours="assigning"),
    Target("rollback", "bare_vector", dict(zip(SIZES, (0.6, 0.6, 0.45, 0.45)))),
    Target("unordered_100", "bare_vector", at(0.75)),
    *(Target("unordered_5", rival, at(floor)) for rival, floor in (("bare_vector", 0.45), ("colony", 1))),
    Target("y_sorted_frame", "bare_vector", at(1.3), ours="by_key"),
    Target("y_sorted_frame", "stable", at(1), ours="by_key"),
    *(Target(work, "keyed_vector", at(1), ours="by_key") for work in ("y_sorted_frame", "y_sorted_120")),
    Target("y_sorted_frame", "table_vector", at(1.3), ours="by_key"),
    Target("y_sorted_frame", "table_vector", at(1)),
    Target("frame_1_back", "list", dict(zip(SIZES, (1.1, 2, 5, 6)))),
    Target("frame_1_back", "table_vector", at(1) | {128: 1.1}),
    Target("frame_1_back", "intrusive", at(4, SIZES[2:]) | {128: 1.1}),
    Target("frame_1_middle", "list", {128 * KI: 4}),
    Target("frame_10_middle", "list", at(1)),
    Target("range_for_aged", "list", at(6, SIZES[2:])),
    Target("churn", "list", at(1.5)),
    Target("look_up", "indexed_vector", at(0.5)),
    *(Target(work, "stable", {128: 1}, ours="inline") for work in ("frame_1_back", "churn")),
    *(Target(work, "stable", at(1 / 1.3), ours="paged") for work in ("frame_1_back", "churn")),
    Target("sort_random", "list", at(1.5)),
    Target("sort_random", "list", at(4, SIZES[1:4]), ours="by_key"),
    Target("sort_1_changed", "list", at(8)),
    Target("sort_1_changed", "list", at(8), ours="by_key"),
    *(Target(work, "find", at(1, (KI, 128 * KI))) for work in ("position_of", "position_of_middle")),
    Target("tiles_move", "tile_vectors", {KI: 1, 16 * KI: 1.4}),
    Target("tiles_visit", "tile_vectors", at(0.85, SIZES[1:3])),
    Target("tiles_copy", "tile_vectors", at(5, SIZES[1:3])),
    *(Target(work, "cereal", {KI: 1.5}, ours="fields") for work in ("save_fields", "load_fields")),
    *(Target(work, "cereal", {KI: 2}) for work in ("save_derived", "load_derived")),
    Target("save_scene", "load_scene", {16 * KI: 0.5}),
    # A tenth of a memcpy of the whole list, 53 bytes an element; the snapshot has 40.
    *(Target(work, "memcpy", {16 * KI: 0.1 * 40 / 53}) for work in ("save_raw", "load_raw")),
]


def serves_a_target(case):
    workload, _, container = case.split("/")
    return any(workload == t.workload and container in (t.rival, t.ours) for t in TARGETS)
