"""A method's output changes only together with its revision, or stored fits would pass for current ones.

After raising a revision or adding a method, run this file as a script to store the new output.
"""

import json
from pathlib import Path

import numpy as np
import pytest
from helpers import BRIEF, CONFIGS, learn, spec
from test_contract import available, is_adapter

from dagbench.packages import installed
from dagbench.specs.identity import digest

STORED = Path(__file__).with_name("fixtures") / "outputs.json"
# Enough steps for every part of a method to act, and in float64, so that no processor's rounding shows.
SETTINGS = BRIEF | {"dtype": "float64", "rounds": 2, "epochs": 12, "stretch": 4, "patience": 0, "window": 10}
SETTINGS |= {"steps": 20, "max_steps": 40, "narrow_units": 8, "neighbours_from": 2, "trees": 20}
NAMES = [name for name in CONFIGS.names("method") if not spec(name).has("unrepeatable")]


def library(name):
    """The version of the library that makes this method's fits, if dagbench only passes them on."""
    package = spec(name).description.requires
    return f"{package} {installed(package)}" if is_adapter(name) else None


def samples():
    """Six columns with strong and weak edges, which are partly linear so that every method finds some."""
    rng = np.random.default_rng(1000)
    X = rng.uniform(-1, 1, (300, 6))
    for i, j, weight in [(3, 0, 1.2), (5, 0, -0.9), (0, 4, 0.8), (3, 1, 0.15), (4, 1, 0.5), (5, 2, 0.12)]:
        X[:, j] += weight * (X[:, i] + np.sin(2 * X[:, i]) / 2)
    return X


def output(name):
    settings = [f"{key}={value}" for key, value in SETTINGS.items() if key in spec(name).config]
    estimate, graph, _ = learn(name, samples(), *settings)
    weights = np.zeros(1) if estimate.weights is None else estimate.weights
    numbers = [np.abs(weights).sum(), weights.ravel() @ np.cos(np.arange(weights.size))]
    numbers += [entry["loss"] for entry in estimate.trace[-1:]]
    return {"edges": np.argwhere(graph).tolist(), "order": estimate.notes.get("order"), "numbers": numbers}


@pytest.mark.parametrize("name", available(NAMES))
def test_a_methods_output_is_that_of_its_revision(name):
    stored = json.loads(STORED.read_text()).get(name, {})
    assert stored.get("identity") == digest(spec(name).settings), "run `python tests/test_revisions.py`"
    if stored["library"] != library(name):
        pytest.skip(f"the stored output is that of {stored['library']}")
    found, advice = output(name), f"if the change is meant, raise the revision in conf/method/{name}.yaml"
    assert (found["edges"], found["order"]) == (stored["edges"], stored["order"]), advice
    assert found["numbers"] == pytest.approx(stored["numbers"], rel=1e-6, abs=1e-9), advice


if __name__ == "__main__":
    earlier, lines = json.loads(STORED.read_text()), []
    for name in NAMES:
        version = {"identity": digest(spec(name).settings), "library": library(name)}
        unchanged = version.items() <= earlier.get(name, {}).items()  # so an output cannot be replaced in silence
        lines.append(f'"{name}": {json.dumps(earlier[name] if unchanged else version | output(name))}')
    STORED.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    print(f"Stored the output of {len(lines)} methods in {STORED}")
