"""From samples to a graph, for `run`, `discover`, resampling and the API alike."""

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dagbench.data.samples import Samples, is_constant
from dagbench.errors import Declined, some
from dagbench.fitting.bic import bic
from dagbench.fitting.finishing import finish
from dagbench.fitting.method import Estimate, Method
from dagbench.global_state import seeded
from dagbench.graphs.graph import Graph
from dagbench.runtime import Runtime
from dagbench.specs.description import Tag
from dagbench.specs.prune_rule import parse_rule
from dagbench.specs.spec import Spec


class Outcome(NamedTuple):
    """What a method returned, and either the finished graph or the reason why there is none."""

    estimate: Estimate
    graph: Graph | None  # None if the fit failed, or the method declined
    error: Exception | None = None


def required_tags(samples: Samples) -> dict[Tag, str]:
    """Return the tags that a method needs for these samples, each with what would go wrong without it."""
    unordered_columns = samples.unordered()
    requirements = [
        (Tag.ALLOWED, samples.forbidden.any(), "cannot leave out forbidden edges"),
        (Tag.REQUIRED, samples.required.any(), "cannot keep required edges"),
        (Tag.MISSING, samples.has_gaps, "cannot use rows with missing values"),
        (Tag.GROUP, samples.group is not None, "would take the rows of a group for independent samples"),
        (Tag.TIME, samples.time is not None, "cannot use the rows' order in time"),
        (Tag.COLLINEAR, samples.collinear, "cannot use collinear columns"),
        (Tag.CATEGORIES, unordered_columns, f"would take the categories of {some(unordered_columns)} for numbers"),
    ]
    return {tag: shortcoming for tag, needed, shortcoming in requirements if needed}


class Learner:
    """A configured method with its pruning and its search over settings. It is given samples, never a truth."""

    def __init__(self, spec: Spec, runtime: Runtime | None = None) -> None:
        """Build the method once for each setting that `tune=` tries, or else just once."""
        self.spec, self.runtime = spec, runtime or Runtime()
        with spec.own.imported(), seeded(0):  # a user's module may draw as it is imported
            self.methods: list[Method] = [spec.build("method", **trial) for trial in spec.trials]
        self.description = spec.description.tagged(self.methods[0].tags())
        self.prunes_by_significance = parse_rule(spec.config.get("prune") or 0)[0] == "significance"

    def __call__(self, batch: list[Samples], seeds: list[int]) -> list[Outcome]:
        """Fit each set of samples with its seed. A batched method fits those of one shape together."""
        outcomes: dict[int, Outcome] = {}
        groups: dict[object, dict[int, Samples]] = defaultdict(dict)  # each is fitted at once; k is a place in `batch`
        for k, samples in enumerate(batch):
            try:
                usable = self.usable_rows(samples)
                groups[usable.X.shape if Tag.BATCHED in self.description.tags else k][k] = usable
            except Declined as error:
                outcomes[k] = Outcome(Estimate(), None, error)
        for group in groups.values():
            group_samples, group_seeds = list(group.values()), [seeds[k] for k in group]
            # There is a trial for each setting that `tune=` tries, and otherwise just one.
            by_trial = [self.fit_trial(trial, group_samples, group_seeds) for trial in range(len(self.methods))]
            for (k, usable), *trials in zip(group.items(), *by_trial):
                outcomes[k] = self.best_trial(usable.X, trials) if "tune" in self.spec.config else trials[0]
                if len(usable.X) < len(batch[k].X):
                    outcomes[k].estimate.notes["observational_rows"] = len(usable.X)
        return [outcomes[k] for k in range(len(batch))]

    def usable_rows(self, samples: Samples) -> Samples:
        """Return the rows that the method can use. Raise Declined if it would have to ignore or misread anything."""
        tags = self.description.tags
        for tag, shortcoming in required_tags(samples).items():
            if tag not in tags:
                raise Declined(f"this method {shortcoming}")
        if ("tune" in self.spec.config or self.prunes_by_significance) and samples.has_gaps:
            raise Declined("tune= and prune=significance cannot use rows with missing values")
        kept = samples if Tag.ENVIRONMENTS in tags or len(samples.targets) == 1 else samples.observational()
        if Tag.CATEGORIES not in tags and (constant := np.array(kept.names)[is_constant(kept.X)].tolist()):
            raise Declined(f"this method needs columns that vary, unlike {', '.join(constant[:10])}")
        return kept

    def fit_trial(self, trial: int, batch: list[Samples], seeds: list[int]) -> list[Outcome]:
        """Run the method with one trial's settings on copies of the samples, and finish each estimate."""
        copies = [replace(s, X=s.X.copy(), allowed=s.allowed.copy(), required=s.required.copy()) for s in batch]
        try:
            with self.spec.own.imported(), seeded(seeds[0]):
                estimates = self.methods[trial].fit_batch(copies, seeds, self.runtime)
        except Declined as error:
            return [Outcome(Estimate(), None, error) for _ in batch]
        rule, outcomes = (self.spec.config | self.spec.trials[trial]).get("prune"), []
        for estimate, samples in zip(estimates, batch):
            try:
                outcomes.append(Outcome(estimate, finish(estimate, samples, rule, self.description.output)))
            except (ValueError, FloatingPointError) as error:  # the batch's other fits go on
                outcomes.append(Outcome(estimate, None, error))
        return outcomes

    def best_trial(self, X: np.ndarray, outcomes: list[Outcome]) -> Outcome:
        """Return the outcome whose graph has the lowest BIC, with every trial's settings and score in its notes."""
        scores = [bic(X, graph.adjacency) if graph else None for _, graph, _ in outcomes]
        chosen = int(np.argmin([np.inf if value is None else value for value in scores]))
        outcomes[chosen].estimate.notes["chosen_trial"] = chosen
        outcomes[chosen].estimate.notes["trials"] = [
            {"settings": trial, "bic": value, "edges": graph and np.argwhere(graph.adjacency).tolist()}
            for trial, value, (_, graph, _) in zip(self.spec.trials, scores, outcomes)
        ]
        return outcomes[chosen]
