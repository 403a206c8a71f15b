"""Turns results into Markdown tables."""

from targets import KI, SIZES, TARGETS

WORKLOADS = {
    "frame_0.1_back": "Frame, 0.1% at the back",
    "frame_1_back": "Frame, 1% at the back",
    "frame_10_back": "Frame, 10% at the back",
    "frame_0.1_middle": "Frame, 0.1% in the middle",
    "frame_1_middle": "Frame, 1% in the middle",
    "frame_10_middle": "Frame, 10% in the middle",
    "frame_8_bytes": "Frame, 1%, 8-byte elements",
    "frame_256_bytes": "Frame, 1%, 256-byte elements",
    "frame_debug": "Frame, 1%, at `-O0`",
    "churn": "Pure churn",
    "lru": "Move to front",
    "range_for_aged": "Range-for, aged",
    "for_each_aged": "`for_each`, aged",
    "for_each_fresh": "`for_each`, fresh",
    "unordered": "Unordered walk",
    "look_up": "Random look-up",
    "fill": "Fill",
    "clear": "Clear",
    "copy": "Copy assignment",
    "save_raw": "Save, `RawCodec`",
    "load_raw": "Load, `RawCodec`",
    "sort_random": "Sort, random keys",
    "sort_1_changed": "Sort, 1% of keys changed",
    "y_sorted_frame": "Move all, sort, walk",
}
CONTAINERS = {
    "stable": "StableList",
    "list": "`std::list`",
    "pmr_list": "`pmr::list`",
    "intrusive": "intrusive list",
    "table_vector": "table vector",
    "plain_vector": "plain vector",
    "indexed_vector": "indexed vector",
    "colony": "`plf::colony`",
    "memcpy": "`memcpy`",
    "uncached": "cache off",
    "by_key": "`sort_by_key`",
    "inline": "`Inline`",
    "paged": "`Paged`",
    "stable_16_bit": "16-bit",
    "uncached_16_bit": "16-bit, cache off",
}


def size_name(size):
    return f"{size // KI // KI} Mi" if size >= KI * KI else f"{size // KI} Ki" if size >= KI else str(size)


def rounded(number):
    return f"{number:.0f}" if number >= 20 else f"{number:.1f}" if number >= 2 else f"{number:.2f}"


def ratio(results, workload, size, rival, ours="stable"):
    times = [results.get(f"{workload}/{size}/{container}") for container in (rival, ours)]
    return None if None in times else times[0] / times[1]


def table(head, rows):
    return "\n".join("| " + " | ".join(row) + " |" for row in (head, ["---"] * len(head), *rows))


def size_table(head, rows):
    """Rows are (labels, a function from size to cell). Empty rows are left out."""
    cells = [(labels, [cell(size) for size in SIZES]) for labels, cell in rows]
    return table([*head, *map(size_name, SIZES)], [[*a, *b] for a, b in cells if any(b)])


def targets_table(results):
    def row(target):
        def cell(size):
            value = ratio(results, target.workload, size, target.rival, target.ours)
            if value is None or size not in target.floors:
                return "" if value is None else rounded(value)
            floor = target.floors[size]
            return f"{rounded(value)} ({floor:.2g})" if value >= floor else f"**{rounded(value)}** ({floor:.2g})"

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
                value = ratio(results, workload, size, rival)
                return "" if value is None else rounded(value) if value >= 1 else f"**{rounded(value)}**"

            rows.append((("", CONTAINERS[rival]), cell))
    return size_table(("Work", "Rival"), rows)


def costs_tables(results):
    def slowest(container):
        def cell(size):
            nanoseconds = results.get(f"slowest_call/{size}/{container}")
            return rounded(nanoseconds / 1e3) if nanoseconds else ""

        return (CONTAINERS[container],), cell

    def snapshot(part, title):
        return (title,), lambda size: f"{results.get(f'snapshot_bytes/{size}/{part}', 0):.0f}"

    def across(title, prefix, unit):
        found = [c for c in CONTAINERS if prefix + c in results]
        return table(["", *(CONTAINERS[c] for c in found)],
                     [[title, *(f"{results[prefix + c] / unit:.1f}" for c in found)]])

    return "\n\n".join((
        across("Bytes a slot beyond `T`", "memory/16384/", 1),
        size_table(("Slowest call, µs",), map(slowest, ("stable", "table_vector"))),
        size_table(("`RawCodec` snapshot, bytes an element",), (
            snapshot("file", "The file"),
            snapshot("saving", "Allocated to save into a reused buffer"),
            snapshot("loading", "Allocated to load"),
        )),
        across("Compiling a small program, ms", "compile/1/", 1e6),
    ))
