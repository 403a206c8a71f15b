"""Measures, and prints tables of rival time / our time. scripts/bench builds first and calls this."""

import argparse
import json
import re
from pathlib import Path

from measure import ROOT, measure, output_of
from tables import all_ratios_table, costs_tables, targets_table
from targets import SIZES, serves_a_target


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
    parser.add_argument("--quick", action="store_true", help="the targets only, in about a minute")
    parser.add_argument("--once", action="store_true", help="run each case once, to see that it works")
    parser.add_argument("--only", metavar="REGEX", default="", help="cases that match workload/size/container")
    parser.add_argument("--publish", action="store_true", help="write the figures into docs/")
    args = parser.parse_args()
    if args.publish and (args.once or args.only):
        parser.error("--publish needs a whole run")

    def wanted(case):
        if args.quick and not args.publish and f"/{SIZES[-1]}/" in case:
            return False  # ageing the largest size would take most of the time
        return re.search(args.only, case) and (not args.quick or serves_a_target(case))

    rounds, seconds = (1, 1e-9) if args.once else (3, 0.02) if args.quick else (5, 0.03)
    results = measure(args.build, args.compiler, wanted, rounds, seconds)
    if args.once:
        print(f"{len(results)} cases ran, and the checksums of rivals agree.")
        return
    (args.build / "results.json").write_text(json.dumps(results, indent=1))

    family = "clang" if "clang" in output_of(args.compiler, "--version") else "g++"
    sections = {f"targets {family}": targets_table(results)}
    if not args.quick:
        sections |= {"all": all_ratios_table(results), "costs": costs_tables(results)}
    print("\nRival time / our time. Targets are in brackets; misses and losses are starred.\n")
    print("\n\n".join(sections.values()))

    if args.publish and family == "g++" and not args.quick:
        from chart import draw_chart  # only publishing needs matplotlib

        draw_chart(results, ROOT / "docs" / "frame.png")
        publish(sections)
    elif args.publish:
        publish(dict(list(sections.items())[:1]))


if __name__ == "__main__":
    main()
