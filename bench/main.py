"""Measures, and prints tables of rival time / our time. scripts/bench builds first and calls this."""

import argparse
import json
import re
from pathlib import Path

from measure import ROOT, count_instructions, measure
from tables import (all_ratios_table, baseline_table, costs_tables, debug_table, growth_table, instructions_table,
                    joined, manual_table, memory_table, serves_the_manual, targets_table)
from targets import COST_SIZES, serves_a_target

ONE_SIZE = ("memory", "groups_memory", "save_scene")


def publish(sections):
    """Replaces the text between <!-- NAME --> and <!-- /NAME --> in the performance page."""
    page = ROOT / "docs" / "performance.md"
    text = page.read_text(encoding="utf-8")
    for name, body in sections.items():
        head, rest = text.split(f"<!-- {name} -->")
        text = f"{head}<!-- {name} -->\n{body}\n{rest[rest.index(f'<!-- /{name} -->'):]}"
    page.write_text(text, encoding="utf-8")


def main():
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("build", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("compiler", help=argparse.SUPPRESS)
    parser.add_argument("--quick", action="store_true", help="the targets only, in a few minutes")
    parser.add_argument("--once", action="store_true", help="run each case once, at its smaller sizes, unoptimised")
    parser.add_argument("--only", metavar="REGEX", default="", help="cases that match workload/size/container")
    parser.add_argument("--rounds", type=int, default=9, help="samples of each case (default: 9)")
    parser.add_argument("--against", metavar="COMMIT", help="also race that commit's header, or ours with no checks: unchecked")
    parser.add_argument("--instructions", action="store_true", help="count instructions, and time nothing")
    parser.add_argument("--publish", action="store_true", help="measure what docs/ shows, and write it there")
    args = parser.parse_args()
    if args.publish and (args.once or args.only or args.quick or args.instructions):
        parser.error("--publish chooses its own cases")

    def wanted(case):
        if args.publish:
            return serves_the_manual(case)
        if args.once and int(case.split("/")[1]) > COST_SIZES[0] and not case.startswith(ONE_SIZE):
            return False  # the larger sizes run the same code, and ageing them takes most of the time
        return re.search(args.only, case) and (not args.quick or serves_a_target(case))

    if args.instructions:
        print(instructions_table(count_instructions(args.build, wanted, args.against)))
        return

    rounds = 1 if args.once else args.rounds
    results = measure(args.build, args.compiler, wanted, rounds, args.once, args.against)
    if args.once:
        print(f"{len(results)} cases ran, and the checksums of rivals agree.")
        return
    (args.build / "results.json").write_text(json.dumps(results, indent=1))

    tables = [targets_table(results), debug_table(results)]
    if not (args.quick or args.publish):
        tables += [all_ratios_table(results), growth_table(results), costs_tables(results)]
    if args.against:
        tables.append(baseline_table(results))
    print("\nRival time / our time. Targets are in brackets; misses and losses are starred.\n")
    print(joined(tables))

    if args.publish:
        from chart import draw_chart  # only publishing needs matplotlib

        draw_chart(results, ROOT / "docs" / "frame.png")
        publish({"speed": manual_table(results), "debug": debug_table(results), "memory": memory_table(results)})


if __name__ == "__main__":
    main()
