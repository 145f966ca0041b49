"""The critical-difference diagram."""

from math import ceil

from dagbench.report.comparison import contest
from dagbench.report.folder import Fits
from dagbench.report.ranks import Ranking, ranking
from dagbench.report.style import COLUMN, PAGE, Chart, chart, inches, wrapped
from dagbench.report.views import View


def all_ranks(fits: Fits, view: View) -> Chart:
    return rank_diagram(ranking(contest(fits, view)), view.width)


def rank_diagram(ranked: Ranking, width: float | None) -> Chart:
    """Demšar's: the methods hang from a scale of ranks, and a bar joins those that cannot be told apart."""
    count, cliques = len(ranked.methods), ranked.cliques()
    width = width or (COLUMN if count < 9 else PAGE)
    labels = [
        wrapped(f"{method.label} ({rank:.2f})", 0.3 * width) for method, rank in zip(ranked.methods, ranked.ranks)
    ]
    half, pitch = ceil(count / 2), 0.04 + 0.11 * max(label.count("\n") + 1 for label in labels)
    first = 0.14 + 0.06 * len(cliques)  # these are inches below the scale
    top, bottom = 0.5, first + pitch * (half - 0.4)
    with chart(width, top + bottom, layout=None) as figure:
        left, right = ((max(map(inches, side)) + 0.16) / width for side in (labels[:half], labels[half:]))
        axes = figure.add_axes((left, 0, 1 - left - right, bottom / (top + bottom)), xlim=(1, count), ylim=(bottom, 0))
        axes.set(xticks=range(1, count + 1, 1 + count // 16), yticks=[], facecolor="none")
        axes.xaxis.tick_top()
        axes.spines[["left", "bottom"]].set_visible(False)
        axes.spines["top"].set_visible(True)
        for k, (label, rank) in enumerate(zip(labels, ranked.ranks)):
            end, row, side = (1, k, -1) if k < half else (count, count - 1 - k, 1)
            depth = first + pitch * row
            elbow = [rank, rank, end + side * 0.03 * (count - 1)], [0, depth, depth]
            axes.plot(*elbow, color="#52606d", linewidth=0.6, clip_on=False)
            axes.text(end + side * 0.04 * (count - 1), depth, label, ha="right" if side < 0 else "left", va="center")
        for k, ends in enumerate(cliques):
            axes.plot(ranked.ranks[list(ends)], [0.08 + 0.06 * k] * 2, color="black", linewidth=2.2, clip_on=False)
        axes.plot([1, min(count, 1 + ranked.critical)], [-0.28] * 2, "|-", color="black", linewidth=0.8, clip_on=False)
        axes.text(1, -0.35, f"critical difference {ranked.critical:.2f}")
    figure.caption = " ".join([f"{ranked.title}.", "A bar joins methods that cannot be told apart.", *ranked.notes])
    return figure
