"""The method, under causal-learn's names for its settings."""

from typing import Any

from pydantic import Field

from dagbench.data.samples import Samples
from dagbench.errors import Declined
from dagbench.fitting.method import Estimate, require_more_rows
from dagbench.methods.libraries import CausalLearn
from dagbench.methods.pc.directions import directed
from dagbench.methods.pc.independence import independence_test
from dagbench.methods.pc.search import colliders, skeleton

RULES = {"stable": True, "uc_rule": 1, "uc_priority": 4, "show_progress": False}


class PC(CausalLearn):
    """Any other variant than that of `RULES` is left to causal-learn."""

    alpha: float = Field(gt=0, lt=1)
    indep_test: str

    def model_post_init(self, context: Any) -> None:
        if self.model_extra != RULES or self.indep_test != "fisherz":
            super().model_post_init(context)

    def call(self, *args: Any, **kwargs: Any) -> Any:
        return super().call(*args, alpha=self.alpha, indep_test=self.indep_test, **kwargs)

    def fit(self, samples: Samples, seed: int) -> Estimate:
        if self.model_extra != RULES:
            if samples.has_knowledge:
                raise Declined("pc honours knowledge only if no setting but alpha and indep_test is changed")
            return super().fit(samples, seed)
        require_more_rows(samples.X)
        p_values, allowed, required = independence_test(samples.X, self.indep_test), samples.allowed, samples.required
        joined = skeleton(p_values, self.alpha, allowed | allowed.T, required | required.T)
        return Estimate(directed(joined & allowed & ~required.T, colliders(p_values, joined)))
