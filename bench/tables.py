"""Turns results into Markdown tables."""

from measure import BASELINE, OURS
from targets import BASELINE_FLOOR, COST_CEILING, COST_SIZES, KI, SIZES, TARGETS

WORKLOADS = {
    "bullets": "Bullets",
    "bullets_120": "Bullets, 120 bytes",
    "splitting": "Bullets that split",
    "actors": "Virtual objects",
    "update": "Update",
    "call_for_each": "`for_each`, a real call",
    "call_range_for": "Range-for, a real call",
    "pair_for_each": "`for_each` over lists of two",
    "pair_range_for": "Range-for over lists of two",
    "make_pair": "Make, fill and destroy lists of two",
    "frame_1_back": "Frame, 1% at the back",
    "frame_1_middle": "Frame, 1% in the middle",
    "frame_10_middle": "Frame, 10% in the middle",
    "frame_120": "Frame, 1%, 120 bytes",
    "churn": "Churn, then walk",
    "lru": "Move to front, then walk",
    "range_for_aged": "Range-for, aged",
    "unordered_100": "Unordered walk, all live",
    "unordered_5": "Unordered walk, 5% live",
    "unordered_churn": "Churn, then unordered walk",
    "look_up": "Random look-up",
    "fill": "Fill",
    "rollback": "Rollback",
    "spare_copy": "Copy a list and a `Groups` with 16 times the room",
    "ring": "Keep a frame of strings and vectors",
    "ring_derived": "Keep a frame of virtual objects",
    "save_raw": "Save, `RawCodec`",
    "load_raw": "Load, `RawCodec`",
    "save_fields": "Save eight fields",
    "load_fields": "Load eight fields",
    "save_derived": "Save three derived types",
    "load_derived": "Load three derived types",
    "save_json": "Save eight fields as JSON text",
    "load_json": "Load eight fields from JSON text",
    "save_scene": "Save a JSON scene",
    "sort_random": "Sort, random keys",
    "sort_1_changed": "Sort, 1% of keys changed",
    "y_sorted_frame": "Move all, sort, draw",
    "y_sorted_120": "The same, 120 bytes",
    "tiles_move": "Tiles: move all",
    "tiles_visit": "Tiles: move all, visit 3 by 3",
    "tiles_copy": "Tiles: copy",
    "group_walk": "Walk groups of four",
    "call_group_walk": "The same, a real call",
    "call_members": "`members` over the same",
    "children": "Walk children, two a parent, a real call",
    "group_to_front": "Move to the front of a group",
    "position_of": "`position_of`",
    "position_of_middle": "`position_of`, after inserts in the middle",
    "two_threads": "Heavy update on two threads",
}
DEBUG_WORKLOADS = {
    "edits": ("Erase and `push_back`", "bare_vector"),
    "look_up": ("`list[h]`", "bare_vector"),
    "range_for": ("Range-for", "bare_vector"),
    "for_each": ("`for_each`", "bare_vector"),
    "frame": ("Frame, 1% at the back", "table_vector"),
    "group_walk": ("Walk groups of four", "tile_vectors"),
}
CONTAINERS = {
    "stable": "StableList",
    "list": "`std::list`",
    "pmr_list": "`pmr::list`",
    "intrusive": "intrusive list",
    "table_vector": "table vector",
    "bare_vector": "bare vector",
    "swept_vector": "swept vector",
    "cloned_vector": "vector with `clone()`",
    "child_vectors": "a vector a parent",
    "tight": "the same with no spare room",
    "keyed_vector": "keyed vector",
    "tile_vectors": "a vector a tile",
    "counting_sort": "counting sort",
    "indexed_vector": "indexed vector",
    "colony": "`plf::colony`",
    "entt": "EnTT",
    "cereal": "cereal, a vector",
    "nlohmann": "nlohmann/json, a vector",
    "memcpy": "`memcpy`",
    "load_scene": "parsing and loading it",
    "find": "`std::find` on handles",
    "uncached": "cache off",
    "range_for": "our range-for",
    "remove_if": "`remove_if`",
    "erase_loop": "our `erase(it)` loop",
    "subscript": "`list[h]`",
    "by_key": "`sort_by_key`",
    "variant": "`variant`",
    "polymorphic": "`Polymorphic`",
    "assigning": "`assign_elements`",
    "fields": "`fields`",
    "inline": "`Inline`",
    "paged": "`Paged`",
    "stable_16_bit": "16-bit",
    "uncached_16_bit": "16-bit, cache off",
}


# The manual's one table: (workload, which of ours, rivals).
MANUAL = [
    ("bullets", "stable", ("list", "intrusive", "table_vector", "bare_vector")),
    ("bullets_120", "stable", ("list", "intrusive", "table_vector", "bare_vector")),
    ("splitting", "stable", ("list", "bare_vector")),
    *(("actors", ours, ("list", "swept_vector")) for ours in ("polymorphic", "stable", "variant")),
    ("frame_1_back", "stable", ("list", "intrusive", "table_vector")),
    ("frame_120", "stable", ("list", "intrusive", "table_vector")),
    ("frame_10_middle", "stable", ("list", "table_vector")),
    ("update", "stable", ("list", "bare_vector")),
    *((work, "stable", ("list",))
      for work in ("call_for_each", "call_range_for", "pair_for_each", "pair_range_for", "make_pair")),
    ("y_sorted_frame", "by_key", ("list", "bare_vector", "keyed_vector")),
    ("y_sorted_120", "by_key", ("list", "bare_vector", "keyed_vector")),
    ("tiles_move", "stable", ("tile_vectors", "intrusive", "counting_sort")),
    ("tiles_visit", "stable", ("tile_vectors", "intrusive", "counting_sort")),
    ("tiles_copy", "stable", ("tile_vectors",)),
    ("group_walk", "stable", ("list", "tile_vectors")),
    *((work, "stable", ("list",)) for work in ("call_group_walk", "call_members", "group_to_front")),
    ("children", "stable", ("child_vectors",)),
    ("rollback", "stable", ("list", "bare_vector")),
    ("spare_copy", "stable", ("tight",)),
    *(("ring", ours, ("bare_vector",)) for ours in ("assigning", "stable")),
    *(("ring_derived", ours, ("cloned_vector",)) for ours in ("assigning", "stable")),
    ("churn", "stable", ("list", "pmr_list", "intrusive")),
    ("look_up", "stable", ("entt", "indexed_vector")),
    ("unordered_churn", "stable", ("entt", "colony")),
    ("unordered_100", "stable", ("entt", "bare_vector")),
    ("unordered_5", "stable", ("entt", "colony")),
    *((work, ours, ("cereal",)) for work in ("save_fields", "load_fields") for ours in ("fields", "stable")),
    *((work, "stable", ("cereal",)) for work in ("save_derived", "load_derived")),
    *((work, "stable", ("nlohmann",)) for work in ("save_json", "load_json")),
    ("position_of", "stable", ("find",)),
    ("position_of_middle", "stable", ("find",)),
    ("two_threads", "stable", ("range_for",)),
]
# What tells our forms apart, where the manual shows several for one workload.
FORMS = {
    "actors": {"polymorphic": "in `Polymorphic`", "stable": "by `unique_ptr`", "variant": "in a `variant`"},
    **dict.fromkeys(("ring", "ring_derived"), {"assigning": "with `assign_elements`", "stable": "by default"}),
    **dict.fromkeys(("save_fields", "load_fields"), {"fields": "by `fields`", "stable": "by a codec"}),
}


def serves_the_manual(case):
    workload, size, container = case.split("/")
    return workload.endswith("memory") or workload.startswith("debug_") or int(size) in SIZES and any(
        workload == work and container in (ours, *rivals) for work, ours, rivals in MANUAL)


def size_name(size):
    return f"{size // KI} Ki" if size >= KI else str(size)


def rounded(number):
    return f"{number:.0f}" if number >= 20 else f"{number:.1f}" if number >= 2 else f"{number:.2f}"


def ratio(results, workload, size, rival, ours="stable"):
    times = [results.get(f"{workload}/{size}/{container}") for container in (rival, ours)]
    return None if None in times else times[0] / times[1]


def table(head, rows):
    """A table with no rows is an empty string."""
    if not rows:
        return ""
    return "\n".join("| " + " | ".join(row) + " |" for row in (head, ["---"] * len(head), *rows))


def joined(parts):
    """Puts a blank line between the parts that are not empty."""
    return "\n\n".join(filter(None, parts))


def figures_table(head, rows):
    """Rows are (labels, cells). A row with no figure in its cells is left out."""
    return table(head, [[*labels, *cells] for labels, cells in rows if any(cells)])


def size_table(head, rows, sizes=SIZES):
    """Rows are (labels, a function from size to cell)."""
    return figures_table([*head, *map(size_name, sizes)],
                         [(labels, [cell(size) for size in sizes]) for labels, cell in rows])


def marked(value, floor=1):
    return "" if value is None else rounded(value) if value >= floor else f"**{rounded(value)}**"


def manual_table(results):
    def title(work, ours):
        return WORKLOADS[work] + (f", {FORMS[work][ours]}" if work in FORMS else "")

    return size_table(("Work", "Rival"), [
        ((title(work, ours) if rival == rivals[0] else "", CONTAINERS[rival]),
         lambda size, args=(work, rival, ours): marked(ratio(results, args[0], size, *args[1:])))
        for work, ours, rivals in MANUAL for rival in rivals
    ])


def debug_table(results):
    head = [f"{rival}, {compiler}" for compiler in ("g++", "clang") for rival in ("`std::list`", "vector")]
    return figures_table(["At `-O0`, 1 Ki", *head], [
        ((title,), [marked(ratio(results, f"debug_{work}_{compiler}", KI, rival))
                    for compiler in ("gcc", "clang") for rival in ("list", vector)])
        for work, (title, vector) in DEBUG_WORKLOADS.items()
    ])


def baseline_table(results):
    return size_table(("Work", "The other version's"), [
        ((title, CONTAINERS[ours]), lambda size, work=work, ours=ours:
         marked(ratio(results, work, size, ours + BASELINE, ours), BASELINE_FLOOR))
        for work, title in WORKLOADS.items() for ours in OURS
    ])


def instructions_table(counts):
    def row(case):
        size, other = int(case.split("/")[1]), counts.get(case + BASELINE)
        return [case, f"{counts[case] / size:.1f}",
                *((f"{other / size:.1f}", f"{other / counts[case]:.2f}") if other else ("", ""))]

    return table(["Case", "Instructions an element", "The other version's", "Theirs / ours"],
                 [row(case) for case in counts if not case.endswith(BASELINE)])


def growth_table(results):
    def cell(pattern, ours):
        small, large = (results.get(f"{pattern}/{size}/{ours}") for size in COST_SIZES)
        if not (small and large):
            return ""
        growth = rounded(large / small) if large / small <= COST_CEILING else f"**{rounded(large / small)}**"
        return f"{growth} ({small:.0f} ns at n)"

    patterns = sorted({case.split("/")[0] for case in results if case.startswith("cost_")})
    return table(["Time at 10n / time at n", *(CONTAINERS[ours] for ours in OURS[:3])],
                 [[pattern, *(cell(pattern, ours) for ours in OURS[:3])] for pattern in patterns])


def targets_table(results):
    def row(target):
        def cell(size):
            value = ratio(results, target.workload, size, target.rival, target.ours)
            if value is None or size not in target.floors:
                return "" if value is None else rounded(value)
            floor = target.floors[size]
            return f"{rounded(value)} ({floor:.3g})" if value >= floor else f"**{rounded(value)}** ({floor:.3g})"

        variant = "" if target.ours == "stable" else f", {CONTAINERS[target.ours]}"
        return (WORKLOADS[target.workload] + variant, CONTAINERS[target.rival]), cell

    return size_table(("Work", "Rival"), map(row, TARGETS))


def all_ratios_table(results):
    rows = []
    for workload, title in WORKLOADS.items():
        def ours(size, workload=workload):
            nanoseconds = results.get(f"{workload}/{size}/stable")
            return f"*{rounded(nanoseconds / size)}*" if nanoseconds else ""

        rows.append(((title, "*ns an element*"), ours))
        for rival in list(CONTAINERS)[1:]:
            def cell(size, workload=workload, rival=rival):
                return marked(ratio(results, workload, size, rival))

            rows.append((("", CONTAINERS[rival]), cell))
    return size_table(("Work", "Rival"), rows)


def memory_table(results):
    found = [c for c in CONTAINERS if f"memory/16384/{c}" in results]
    cells = [f"{results[f'memory/16384/{c}']:.1f}" for c in found]
    parts = [figures_table(["", *(CONTAINERS[c] for c in found)], [(("Bytes a slot beyond `T`",), cells)])]
    slot, group = (results.get(f"groups_memory/16384/{part}") for part in ("slot", "group"))
    if slot and group:
        parts.append(f"A `Groups` with 32-bit keys takes {slot:.0f} bytes a slot, and {group:.0f} a group.")
    return joined(parts)


def costs_tables(results):
    def slowest(container):
        def cell(size):
            nanoseconds = results.get(f"slowest_call/{size}/{container}")
            return rounded(nanoseconds / 1e3) if nanoseconds else ""

        return (CONTAINERS[container],), cell

    return joined((
        memory_table(results),
        size_table(("Slowest call, µs",), map(slowest, ("stable", "table_vector"))),
        table(["Compiling a small program", "ms"],
              [[CONTAINERS[c], f"{results[f'compile/1/{c}'] / 1e6:.0f}"]
               for c in CONTAINERS if f"compile/1/{c}" in results]),
    ))
