"""The settings that `tune=` tries, drawn from a method's `space`."""

import random
from collections.abc import Callable, Collection
from typing import Annotated, Any, Literal

from pydantic import Field

from dagbench.settings import Settings

MAX_TRIALS = 1000
Config = dict[str, Any]


class RandomSearch(Settings):
    criterion: Literal["bic"]
    trials: int = Field(gt=0, le=MAX_TRIALS)
    space: dict[str, Annotated[list[Any], Field(min_length=1)]]

    def draw(self, method_with: Callable[[Config], Config], fixed: Collection[str]) -> list[Config]:
        """Up to `trials` distinct changes to a method, starting with none. `fixed` settings are not drawn.

        `method_with` gives the whole config for some drawn settings, so those that refer to them follow.
        Every fit gets the same trials, so fits can share a batch.
        """
        rng, own = random.Random(0), method_with({}).items()
        space = {name: values for name, values in sorted(self.space.items()) if name not in fixed}
        points: list[Config] = []
        for _ in range(100 * self.trials):
            if len(points) < self.trials and (point := {k: rng.choice(v) for k, v in space.items()}) not in points:
                points.append(point)
        changes = (dict(item for item in method_with(point).items() if item not in own) for point in points)
        return [{}, *filter(None, changes)][: self.trials]
