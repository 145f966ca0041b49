from itertools import combinations
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from invented import fits, folder
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text
from scipy import stats

import dagbench

pytestmark = pytest.mark.usefixtures("cli")
STUDY = Path(__file__).parents[1] / "results/paper"


def styles(figure):
    [legend] = figure.legends
    return {t.get_text(): (h.get_color(), h.get_marker()) for t, h in zip(legend.get_texts(), legend.legend_handles)}


def test_a_curve_has_the_means_and_students_intervals(cli):
    scores = {10: [4, 5, 7, 8], 20: [20, 22, 27, 29]}
    folder(*(fits("a", values, nodes=nodes) for nodes, values in scores.items()))
    before = dict(matplotlib.rcParams)
    figure = dagbench.plot(x="nodes", y="shd", out=["f.pdf", "f.png"])
    assert figure.axes[0].lines[0].get_xydata().tolist() == [[10, 6], [20, 24.5]]
    bars = [segment[:, 1] for segment in figure.axes[0].collections[0].get_segments()]
    np.testing.assert_allclose(bars, [stats.ttest_1samp(v, 0).confidence_interval() for v in scores.values()])
    assert (figure.get_figwidth() < 3.5, dict(matplotlib.rcParams)) == (True, before)
    assert not any(part in Path("f.pdf").read_bytes() for part in (b"/Type3", b"/Subtype /Image"))


def test_a_method_keeps_its_colour_whatever_is_filtered_or_added():
    first = [fits(name, [1, 2], planned="1") for name in "bcdefg"]
    before = styles(dagbench.plot(folder(*first), x="nodes"))
    assert len({colour for colour, _ in before.values()}) == 6
    folder(*first, *(fits(f"a{k}", [1, 2], planned="2") for k in range(20)))
    after = styles(dagbench.plot(x="nodes"))
    assert len(set(after.values())) == 26
    assert after.items() >= before.items() >= styles(dagbench.plot(x="nodes", method="g,d")).items()


def test_other_data_get_panels_and_a_baseline_is_level_against_a_methods_setting():
    swept = [fits("a", [k, k], settings={"w": k}, name=name) for k in (2, 4) for name in ("one", "two")]
    figure = dagbench.plot(folder(*swept, fits("b", [7, 7], name="one")), x="method.w")
    assert [axes.get_title() for axes in figure.axes] == ["one", "two"]
    assert [list(line.get_ydata()) for line in figure.axes[0].lines[:2]] == [[2, 4], [7, 7]]


@pytest.mark.slow
def test_the_clean_data_start_each_violations_curve(cli):
    cli("run", "-m", "method=empty", "data=linear_gauss", "violation=null,outliers,skewed", "seed=0..1", "cores=1")
    figure = dagbench.plot(x="violation.strength", panels="violation")
    assert {a.get_title(): list(a.lines[0].get_xdata()) for a in figure.axes} == {
        "Outliers": [0, 0.01],
        "Skewed": [0, 1],
    }


def test_a_failure_shows_and_a_label_is_no_formula(cli):
    folder(
        fits("a", [1, None], label=r"_$\nonsense{$"),
        fits("a", [None, None], nodes=20, label=r"_$\nonsense{$"),
        fits("b", [1, 1]),
    )
    code, caption, _ = cli("plot", "x=nodes", "y=shd", "out=f.svg")
    assert (code, "3 fits failed" in caption, "Not drawn: 1 point" in caption) == (0, True, True)
    assert r"_$\nonsense{$" in Path("f.svg").read_text()
    assert cli("plot", "x=method", "y=seconds", "out=f.png")[0] == 0


def test_a_metric_against_another_has_a_point_for_each_method_and_intervals_in_range():
    tpr, fdr = np.array([1, 1, 0.7]), np.array([0, 0, 0.3])
    folder(fits("a", [1] * 3, tpr=tpr, fdr=fdr), fits("b", [1] * 3, tpr=tpr - 0.6, fdr=fdr + 0.7))
    [axes] = dagbench.plot(x="fdr", y="tpr").axes
    np.testing.assert_allclose([line.get_xydata() for line in axes.lines], [[[0.1, 0.9]], [[0.8, 0.3]]])
    ends = np.array([bars.get_segments() for bars in axes.collections])
    assert (len(ends), ends.min(), ends.max()) == (4, 0, 1)


@pytest.mark.parametrize(
    "settings",
    [
        {"x": "nodes", "y": "cpu_seconds", "data": "linear_gauss", "scale": "raw", "samples": 1000},
        {"x": "method", "y": "f1", "data": "sachs", "scale": "raw", "method_variant": None},
        {"x": "fdr", "y": "tpr", "data": "gp", "data_variant": None, "scale": "raw", "nodes": 10},
        {"view": "sample_size"},
        {"view": "ranks"},
    ],
)
@pytest.mark.slow
def test_no_text_overlaps_or_leaves_the_figure(settings):
    figure = dagbench.plot(STUDY, **settings)
    drawn, draw = [], Text.draw
    with pytest.MonkeyPatch.context() as patch:
        FigureCanvasAgg(figure).draw()
        patch.setattr(Text, "draw", lambda text, renderer: (drawn.append(text), draw(text, renderer)))
        figure.canvas.draw()
    boxes = [
        (text.get_text(), text.get_window_extent().padded(-1))
        for text in set(drawn)
        if text.get_visible() and text.get_text()
    ]
    assert len(boxes) > 15
    assert not [(a, b) for (a, one), (b, other) in combinations(boxes, 2) if one.overlaps(other)]
    assert all(figure.bbox.contains(*corner) for _, box in boxes for corner in box.corners())
