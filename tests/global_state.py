"""Calls `discover` twice with every method, in a process that has imported no method's library before."""

import logging
import os
import random
import warnings

import numpy as np
import torch
from helpers import BRIEF, CONFIGS, spec

import dagbench
from dagbench.packages import installed


def state():
    return {
        "generators": (random.getstate(), np.random.get_state()[1].tolist(), torch.get_rng_state().tolist()),
        "torch": (torch.get_default_dtype(), torch.empty(0).type(), torch.get_num_threads(), torch.is_grad_enabled()),
        "numpy": (np.get_printoptions(), np.geterr()),
        "logging": (logging.root.level, logging.root.handlers[:]),
        "warnings": warnings.filters[:],
        "environment": dict(os.environ),
    }


X = np.random.default_rng(0).uniform(size=(100, 3)) @ np.tri(3)
dagbench.discover(X, "empty")
for name in CONFIGS.names("method"):
    if installed(spec(name).description.requires or "numpy"):
        before, settings = state(), {key: value for key, value in BRIEF.items() if key in spec(name).config}
        first, second = (dagbench.discover(X, name, **settings).rows() for _ in range(2))
        assert not (changed := [key for key, value in state().items() if value != before[key]]), (name, changed)
        assert first == second or spec(name).has("unrepeatable"), name
