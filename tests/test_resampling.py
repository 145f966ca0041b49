"""The frequencies that `discover` gives for bootstrap=N."""

import numpy as np
import pandas as pd
import pytest

import dagbench

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("method", ["spline_order", "cam", "pc"])
def test_resampling_invents_no_edges(method):
    def edges_a_resample(seed):
        frequency = dagbench.discover(
            np.random.default_rng(seed).standard_normal((500, 10)), method, bootstrap=20
        ).frequency
        return np.triu(np.maximum(frequency, frequency.T)).sum()

    assert max(edges_a_resample(seed) for seed in range(1000, 1003)) < 0.5


def test_resampling_gives_both_directions_and_copes_with_a_value_that_occurs_once():
    rng = np.random.default_rng(1000)
    cause = rng.standard_normal(400)
    frame = pd.DataFrame(
        {"effect": cause**2 + rng.standard_normal(400) / 2, "cause": cause, "rare": np.arange(400) == 7}
    )
    first, second = (dagbench.discover(frame, bootstrap=6, cores=cores) for cores in (1, 2))
    assert first.to_pandas().loc[0, ["source", "target", "frequency", "reverse_frequency"]].tolist() == [
        "cause",
        "effect",
        1,
        0,
    ]
    assert (first.frequency == second.frequency).all()
