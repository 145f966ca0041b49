"""What jobs ask Slurm for, and what they do with it. tests/test_slurm.py needs a real one; these do not."""

import pickle

import pytest
from helpers import CONFIGS, cell
from omegaconf import OmegaConf

from dagbench.errors import UsageError
from dagbench.records.store import Store
from dagbench.runs import devices
from dagbench.runs.options import Options
from dagbench.sweep import slurm
from dagbench.sweep.launching import Job


@pytest.mark.parametrize(
    ("overrides", "with_gpu", "without"),
    [
        (["cluster.gpus=1"], "gpu:1", None),
        (["cluster.gpus=1", "hydra.launcher.gres=gpu:a100:1"], "gpu:a100:1", None),
        (["cluster.gpus=2", "hydra.launcher.gres=gpu:a100"], "gpu:a100:2", None),
        (["hydra.launcher.gres='gpu:a100:2,tmp:9G'"], "gpu:a100:2,tmp:9G", "tmp:9G"),
        (["hydra.launcher.gpus_per_node=1"], None, None),
    ],
)
def test_the_type_of_card_is_kept_and_only_jobs_that_use_one_ask_for_it(overrides, with_gpu, without):
    for wanted, gres in [(True, with_gpu), (False, without)]:
        config = CONFIGS.compose(["cluster=slurm", *overrides])
        assert slurm.asks_for_gpus(config)
        slurm.set_gpus(config, wanted)
        assert config.hydra.launcher.gres == gres
        assert wanted or not config.hydra.launcher.gpus_per_node


def test_a_job_that_cannot_use_its_gpu_says_so_at_once(tmp_path, monkeypatch):
    monkeypatch.setattr(devices, "gpu_faults", list)
    (cells := tmp_path / "cells.pkl").write_bytes(pickle.dumps(("", [cell("method=notears", "seed=0..1")])))
    with pytest.raises(UsageError):
        Job(cells, Options(out=str(tmp_path), force=False, device="cuda"))(OmegaConf.create({"job": 0}))
    assert ["sees no GPU" in record.error for record in Store(tmp_path).records()] == [True, True]
