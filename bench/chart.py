"""Draws the README's chart."""

import matplotlib

matplotlib.use("Agg")
import matplotlib.pyplot as plt

from tables import CONTAINERS, size_name
from targets import SIZES

COLOURS = {"stable": "#d95f02", "bare_vector": "#a6d8c8", "table_vector": "#1b9e77",
           "intrusive": "#7570b3", "list": "#666666"}
LABELS = {"bare_vector": "vector with no handles",
          "table_vector": "vector with a handle table", "intrusive": "boost::intrusive::list"}


def draw_chart(results, path):
    figure, panels = plt.subplots(1, len(SIZES), figsize=(10, 2.5), sharey=True, layout="constrained")
    containers = [c for c in COLOURS if f"bullets/128/{c}" in results]
    labels = [LABELS.get(c, CONTAINERS[c].strip("`")) for c in containers]
    for panel, size in zip(panels, SIZES):
        times = [results[f"bullets/{size}/{c}"] / size for c in containers]
        bars = panel.barh(labels, times, color=[COLOURS[c] for c in containers])
        panel.bar_label(bars, [f"{t:.2g}" if t < 10 else f"{t:.0f}" for t in times], padding=3)
        panel.set(title=f"{size_name(size)} objects", xlim=(0, max(times) * 1.3), xticks=[])
        panel.tick_params(left=False)
        panel.spines[["top", "right", "bottom"]].set_visible(False)
    panels[0].invert_yaxis()
    figure.suptitle("One frame: move every bullet, kill and spawn 1 in 60, draw in order", fontweight="bold")
    figure.supxlabel("Nanoseconds an object; shorter is better. Each panel has its own scale.", fontsize=10)
    figure.savefig(path, dpi=110)
