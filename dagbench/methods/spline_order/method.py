"""The method: screen the rows, search, prune, and say what is left open."""

import numpy as np

from dagbench.data.samples import Samples
from dagbench.errors import Declined
from dagbench.fitting.method import Estimate, Method
from dagbench.methods.spline_order import remarks
from dagbench.methods.spline_order.directions import undecided
from dagbench.methods.spline_order.leaks import information
from dagbench.methods.spline_order.passes import Passes
from dagbench.methods.spline_order.preparation import Table
from dagbench.methods.spline_order.pruning import pruned
from dagbench.methods.spline_order.screening import screened
from dagbench.methods.spline_order.variances import is_standardized

MAX_NODES = 1500
MAX_NOTED_ROWS = 1000


class SplineOrder(Passes, Method):
    full_dag: bool  # whether to direct even the edges that the data leave undecided

    def fit(self, samples: Samples, seed: int) -> Estimate:
        n, d = samples.X.shape
        if d > MAX_NODES or n < 10:
            raise Declined(f"spline_order takes up to {MAX_NODES:,} columns and at least 10 rows, not {n} x {d}")
        rng, screening = np.random.default_rng(seed), screened(samples)
        is_unitless = self.variances == "auto" and is_standardized(samples.observational().X)
        passes = self.model_copy(update={"variances": "free"}) if is_unitless else self
        found = passes.explored(Table.of(screening.samples, rng), rng)
        final, places = pruned(found, self.wave_variables, self.false_edges), found.table.places
        # The root of the share of a child's variance that a parent explains, of what the other parents leave.
        weights, back = np.sqrt(-np.expm1(-2 * information(final.fits))), np.ix_(*[np.argsort(places)] * 2)
        return Estimate(
            weights=weights[back],
            undecided=None if self.full_dag else (undecided(found) & (weights + weights.T > 0))[back],
            remarks=[
                *remarks.on_columns(found, samples.names),
                *remarks.on_rows(screening),
                *remarks.on_edges(final, [samples.names[place] for place in places]),
            ],
            notes={
                "variances": "shared" if found.shared else "free",
                "log_odds_of_shared": found.odds,
                "model": "flexible" if found.flexible else "plain",
                "set_aside": np.flatnonzero(screening.repeated | screening.outlying)[:MAX_NOTED_ROWS].tolist(),
            },
        )
