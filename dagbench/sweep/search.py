"""The settings that `tune=` tries, drawn from a method's `space`."""

import random
from collections.abc import Collection
from typing import Annotated, Any, Literal

from pydantic import Field

from dagbench.settings import Settings
from dagbench.sweep.configs import resolved

MAX_TRIALS = 1000


class RandomSearch(Settings):
    criterion: Literal["bic"]
    trials: int = Field(gt=0, le=MAX_TRIALS)
    space: dict[str, Annotated[list[Any], Field(min_length=1)]]

    def draw(self, config: dict[str, Any], fixed: Collection[str]) -> list[dict[str, Any]]:
        """Up to `trials` distinct changes to `config`'s method, starting with none.

        `config` is unresolved, so a setting that refers to a drawn one follows it. `fixed` ones are not drawn.
        Every fit gets the same trials, so fits can share a batch.
        """
        rng, own = random.Random(0), resolved(config)["method"]
        space = {name: values for name, values in sorted(self.space.items()) if name not in fixed}
        drawn: list[dict[str, Any]] = []
        for _ in range(100 * self.trials):
            if len(drawn) < self.trials and (point := {k: rng.choice(v) for k, v in space.items()}) not in drawn:
                drawn.append(point)
        methods = (resolved(config | {"method": config["method"] | point})["method"] for point in drawn)
        changes = (
            {name: value for name, value in method.items() if (name, value) not in own.items()} for method in methods
        )
        return [{}, *filter(None, changes)][: self.trials]
