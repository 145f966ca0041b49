"""Drawing the settings that `tune=` tries from a method's `space`."""

import random
from collections.abc import Callable, Collection
from typing import Annotated, Any, Literal

from pydantic import Field

from dagbench.settings import Settings
from dagbench.specs.identity import Config, canonical, digest, runs_users_code

MAX_TRIALS = 1000


class RandomSearch(Settings):
    """A random search over the listed values of each setting. All fits get the same trials, to share a batch."""

    criterion: Literal["bic"]
    trials: int = Field(gt=0, le=MAX_TRIALS)
    space: dict[str, Annotated[list[Any], Field(min_length=1)]]

    def draw(self, method_with: Callable[[Config], Config], fixed: Collection[str]) -> list[Config]:
        """Return up to `trials` distinct changes to a method, of which the first is none. `fixed` settings stay.

        `method_with` returns the whole config for some drawn settings, so that interpolations follow them.
        """
        rng = random.Random(0)
        space = {name: values for name, values in sorted(self.space.items()) if name not in fixed}
        points: dict[str, Config] = {}
        for _ in range(100 * self.trials):  # bounded, as the space may have fewer points than `trials`
            if len(points) < self.trials:
                point = {name: rng.choice(values) for name, values in space.items()}
                points[repr(point)] = point
        changes = (differences(method_with(point), method_with({})) for point in points.values())
        return [{}, *filter(None, changes)][: self.trials]


def differences(config: Config, original: Config) -> Config:
    """Return the settings of a config that the original lacks, or has at another value."""
    exact = tells_types_apart(config)
    new, old = ({key: digest(canonical(value, exact)) for key, value in each.items()} for each in (config, original))
    return {key: value for key, value in config.items() if new[key] != old.get(key)}


def tells_types_apart(config: Config) -> bool:
    """Return whether a config's settings go to a user's code or a library, which may treat 1 and 1.0 differently."""
    return runs_users_code(config) or "algorithm" in config
