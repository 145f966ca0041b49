"""Methods that find a leaf from the score of the density, remove it and repeat; then prune as CAM does.

SCORE (Rolland et al., 2022): under Gaussian noise, j is a leaf just if d^2 log p / dx_j^2 is constant.
NoGAM (Montagna et al., 2023): under any noise, j is a leaf just if d log p / dx_j is a function of j's residual.
"""

from abc import abstractmethod

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from dagbench.data.samples import Samples, standardize
from dagbench.fitting.method import Estimate, Method, require_more_rows
from dagbench.graphs.dag import complete_dag
from dagbench.regression import kernels
from dagbench.regression.additive import AdditiveModels
from dagbench.regression.significance import significant_edges


class ScoreOrdering(Method):
    max_rows: int = Field(ge=10)  # for the ordering
    cutoff: float = Field(gt=0, le=1)  # the p-value below which pruning keeps a parent

    @abstractmethod
    def leaf_statistics(self, X: np.ndarray) -> np.ndarray:
        """Return a (d,) statistic for the columns of X, which is smallest for a leaf."""

    def fit(self, samples: Samples, seed: int) -> Estimate:
        """Order the nodes by removing one leaf at a time, and keep the significant edges that the order allows."""
        require_more_rows(samples.X)
        X = np.random.default_rng(seed).permutation(samples.X)[: self.max_rows]
        remaining, leaves = list(range(X.shape[1])), []
        while len(remaining) > 1:
            leaves.append(remaining.pop(int(self.leaf_statistics(X[:, remaining]).argmin())))
        dag = complete_dag(remaining + leaves[::-1]) & samples.allowed
        notes = {"ordering_rows": len(X)} if len(X) < len(samples.X) else {}
        return Estimate(significant_edges(AdditiveModels(samples.X), dag, self.cutoff), notes=notes)


class SteinScore(ScoreOrdering):
    eta: PositiveFloat  # the ridge of the Stein estimates

    def leaf_statistics(self, X: np.ndarray) -> np.ndarray:
        """Return the variance of each diagonal entry of the Hessian of log p. This is SCORE as published."""
        return kernels.stein_estimates(X, self.eta)[1].var(0)


class SteinNoGAM(ScoreOrdering):
    eta: PositiveFloat
    alpha: PositiveFloat
    gamma: PositiveFloat
    folds: int = Field(ge=2)
    landmarks: PositiveInt

    def leaf_statistics(self, X: np.ndarray) -> np.ndarray:
        """Return the mean squared error in predicting each column's score from its residual: NoGAM as published."""
        score, X = kernels.stein_estimates(X, self.eta)[0], X - X.mean(0)
        residuals = (self.residuals(np.delete(X, j, axis=1), x) for j, x in enumerate(X.T))
        return np.array([np.mean(self.residuals(r[:, None], s) ** 2) for r, s in zip(residuals, score.T)])

    def residuals(self, X: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Return the cross-validated residuals of a kernel ridge regression of y on X."""
        features = kernels.landmark_features(X, self.gamma, self.landmarks)
        return kernels.held_out_residuals(features, y, self.alpha, self.folds)


class Score(ScoreOrdering):
    """SCORE's test for a leaf, on an estimate of column j's score that has r = x_j - E[x_j | the others] for x_j.

    That leaves derivatives in x_j as they are, and widens the thin ridge that a node with little noise lies on.
    """

    alpha: PositiveFloat
    gamma: PositiveFloat
    landmarks: PositiveInt
    pilot_landmarks: NonNegativeInt
    score_alpha: PositiveFloat
    score_gamma: PositiveFloat
    score_landmarks: PositiveInt
    draws: PositiveInt

    def leaf_statistics(self, X: np.ndarray) -> np.ndarray:
        """Return how unlike a leaf each column is, averaged over `draws` choices of the kernels' centres."""
        # The centres are the first rows, so each draw rotates the rows.
        draws = (np.roll(standardize(X), k * len(X) // self.draws, axis=0) for k in range(self.draws))
        return np.mean([[self.column_statistic(rows, j) for j in range(X.shape[1])] for rows in draws], axis=0)

    def column_statistic(self, X: np.ndarray, j: int) -> float:
        """Return how unlike a leaf column j is, from the estimated score of its residual on the other columns."""
        others = np.delete(X, j, axis=1) / np.sqrt(X.shape[1] - 1)
        if self.pilot_landmarks:  # weight the other columns by their slopes in a first regression
            others *= np.sqrt(kernels.relevance(others, X[:, j], self.gamma, self.alpha, self.pilot_landmarks))
        residual = standardize(kernels.fitted_residuals(others, X[:, j], self.gamma, self.alpha, self.landmarks))
        score, slope = kernels.matched_score(residual, others, self.score_gamma, self.score_alpha, self.score_landmarks)
        return self.statistic(residual, score, slope)

    def statistic(self, residual: np.ndarray, score: np.ndarray, slope: np.ndarray) -> float:
        """Return the variance of the score's slope, relative to its squared mean. It is zero for a leaf."""
        return slope.var() / slope.mean() ** 2


class NoGAM(Score):
    def statistic(self, residual: np.ndarray, score: np.ndarray, slope: np.ndarray) -> float:
        """Return the share of the score's variance that the residual does not explain. It is zero for a leaf."""
        errors = kernels.fitted_residuals(residual[:, None], score, self.score_gamma, self.alpha, self.score_landmarks)
        return errors.var() / score.var()
