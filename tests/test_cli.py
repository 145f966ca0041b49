import csv
import io
import json
import subprocess
import sys
from importlib.metadata import version

import numpy as np
import pytest
from helpers import CONFIGS, cell, dataset

from dagbench.files.graph_input import read_graph
from dagbench.records.store import Store
from dagbench.runs.devices import gpus_for
from dagbench.sweep.configs import Configs
from dagbench.sweep.planning import plan


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.mark.slow
def test_the_main_job(cli):
    code, table, _ = cli("run", "method=diffusion", "data=nonlinear_gauss", "seed=0..1")
    assert code == 0
    assert "2/2" in table
    assert "±" in table
    fits = rows(cli("results")[1])
    assert [(fit["method"], fit["seed"], fit["status"]) for fit in fits] == [("diffusion", s, "ok") for s in "01"]
    detail = Store("results/runs").detail(fits[0]["id"])
    assert detail["weights"]
    assert detail["trace"][0].keys() >= {"loss", "elbo", "h", "edges"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("method=difusion", "Did you mean diffusion? Choices: andrey_boss,"),
        ("data=sacks", "Did you mean sachs?"),
        ("data.node=5", "Did you mean data.nodes?"),
        ("sed=1", "Did you mean seed?"),
        ("+unknown=3", "unknown setting 'unknown'"),
        ("method=random +method.dgree=3", "Choices: degree"),
        ("method=pc +method.alfa=3", "alpha"),
        ("+data.colour=red", "unknown setting 'data.colour'"),
        ("method=empty method.alpha=0.1", "unknown setting 'method.alpha'"),
        ("method=cam method.cutoff=2", "method.cutoff=2: Input should be less"),
        ("method=var_sort method.by=size", "'variance' or 'r2'"),
        ("data=sachs data.nodes=5", "unknown setting 'data.nodes'"),
        ("data.degree=10", "above nodes - 1"),
        ("data.samples=0", "data.samples=0"),
        ("data.nodes=2.5", "data.nodes=2.5"),
        ("data.nodes=1000000", "5000"),
        ("data.nodes=5000 data.samples=1000000", "limit"),
        ("data=sachs scale=iscm", "scale=standardized"),
        ("data=syntren data.instance=11", "1..10"),
        ("data=grandag_gp data.nodes=50", "nodes=20 degree=2"),
        ("data=file", "data.path="),
        ("scale=standardised", "standardized"),
        ("seed=0..999999999", "limit"),
        ("seed=5..1", "0..9"),
        ("seed=-1", "0..9"),
        ("seed=0,1", "add -m"),
        ("-m cores=1,2", "one value"),
        ("-m data.nodes=range(2,1000000000)", "combinations"),
        ("method=pc prune=0.3", "edge weights"),
        ("prune=sometimes", "significance"),
        ("method=empty tune=bic", "space"),
        ("timeout=0", "timeout=0"),
        ("device=gpu", "'cuda'"),
        ("diffusion", "KEY=VALUE"),
        ("~seed", "deleted"),
        ("cluster=slurm cluster.partiton=a", "partiton"),
        ("method=empty out=/dev/null/x", "cannot write"),
    ],
)
def test_bad_usage_gets_one_line_before_any_work(cli, tmp_path, arguments, message):
    code, output, errors = cli("run", *arguments.split())
    assert (code, output, errors.count("\n")) == (2, "", 1)
    assert message in errors
    assert not list(tmp_path.iterdir())


def test_cuda_without_a_gpu_is_refused(cli, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert gpus_for("auto") == []
    code, _, errors = cli("run", "device=cuda")
    assert code == 2
    assert "no GPU" in errors


def test_a_missing_extra_is_named_before_the_sweep_starts(cli, monkeypatch, tmp_path):
    monkeypatch.setattr("dagbench.sweep.checks.installed", lambda package: None)
    code, _, errors = cli("run", "-m", "method=empty,gies")
    assert code == 2
    assert "pip install gies" in errors
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("form", "seeds"), [("3", [3]), ("0..2", [0, 1, 2]), ("[1,5]", [1, 5]), ("0,7", [0, 7])])
def test_forms_of_seed(form, seeds):
    [only] = plan(CONFIGS, [f"seed={form}"], multirun=True).cells
    assert [replicate.seed for replicate in only.replicates] == seeds


def test_a_setting_goes_to_the_cells_that_have_it():
    overrides = ["method=glob(*_sort)", "data=linear_gauss,sachs", "data.nodes=10,50"]
    assert len(plan(CONFIGS, overrides, multirun=True).cells) == 2 * 3


def test_the_command_line_replaces_an_experiments_axes():
    cells = plan(CONFIGS, ["experiment=paper", "method=pc", "seed=1"]).cells
    assert [(c.method.name, len(c.replicates)) for c in cells] == [("pc", 1)] * 10


def test_identity_is_what_decides_the_result_and_nothing_else():
    base = cell("method=notears").key
    same = ["device=cpu", "timeout=5", "out=elsewhere", "data.degree=2.0", "prune=0.3"]
    other = ["data.degree=3", "method.l1=0.2", "prune=0.2", "scale=iscm", "data.noise.scale=2"]
    assert {cell("method=notears", override).key for override in same} == {base}
    assert len({base, *(cell("method=notears", override).key for override in other)}) == 6
    assert cell("method=var_sort", "method.by=r2").key == cell("method=r2_sort").key


@pytest.mark.slow
def test_light_commands_do_not_import_torch(cli, tmp_path):
    cli("run", "-m", "method=empty,random", "seed=0")
    (tmp_path / "g.csv").write_text("source,target\nA,B\n")
    program = """
import contextlib, sys, dagbench.cli
assert "numpy" not in sys.modules
for arguments in "--version, --help, list, results, status, score g.csv g.csv, tables, compare method=empty".split(","):
    sys.argv = ["dagbench", *arguments.split()]
    with contextlib.suppress(SystemExit):
        assert dagbench.cli.main() == 0
    assert "status" not in arguments or not {"matplotlib", "scipy"} & sys.modules.keys()
assert "torch" not in sys.modules
"""
    output = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert output.startswith(f"dagbench {version('dagbench')}\n")
    assert "method=diffusion " in output


@pytest.mark.slow
def test_hydra_prints_the_composed_config():
    assert "alpha: 0.01" in subprocess.check_output(
        [sys.executable, "-m", "dagbench", "run", "method=pc", "--cfg", "job"], text=True
    )


def test_export_writes_the_very_samples_and_overwrites_nothing(cli):
    assert cli("export", "data=linear_gumbel", "seed=3", "out=my sets")[0] == 0
    data = dataset("linear_gumbel", 3)
    assert (np.loadtxt("my sets/3/data.csv", delimiter=",", skiprows=1) == data.X).all()
    assert (read_graph("my sets/3/edges.csv").over(data.names).adjacency == data.truth).all()
    assert json.loads(cli("score", "my sets/3/edges.csv", "my sets/3/edges.csv")[1])["shd"] == 0
    assert cli("export", "data=linear_gauss", "seed=3", "out=my sets")[0] == 2


@pytest.mark.slow
def test_tuning_keeps_the_best_bic_and_records_every_trial(cli, tmp_path):
    (tmp_path / "method").mkdir()
    (tmp_path / "method/searched.yaml").write_text("defaults: [var_sort, _self_]\nspace: {prune: [0.3, 1.5, 100]}")
    assert cli("run", "-cd", ".", "method=searched", "tune=bic", "data=linear_gauss", "seed=0")[0] == 0
    [record] = Store("results/runs").records(edges=True)
    trials = {trial["settings"].get("prune"): trial for trial in record.notes["trials"]}
    assert trials[0.3]["bic"] < trials[1.5]["bic"] < trials[100]["bic"] == 0
    assert record.edges == min(trials[0.3], trials[None], key=lambda trial: trial["bic"])["edges"]


def trials_of(*overrides):
    return cell("method=diffusion_paper", "tune=bic", *overrides).method.trials


def test_a_setting_that_refers_to_a_searched_one_follows_it():
    trials = trials_of("tune.trials=20")
    assert len({repr(trial) for trial in trials}) == 20
    assert trials[0] == {}
    assert {trial.get("learning_rate") for trial in trials} == {None, 5e-5, 1e-4}
    assert all(trial.get("denoiser_rate") == trial.get("learning_rate") for trial in trials)


def test_a_setting_that_the_user_gives_is_not_searched():
    assert not any("rounds" in trial for trial in trials_of("method.rounds=12"))
    assert not any("rounds" in trial for trial in trials_of("method.rounds=15"))  # which is also its default
    assert not any("denoiser_rate" in trial for trial in trials_of("method.denoiser_rate=0.01"))


@pytest.mark.slow
@pytest.mark.parametrize("space", ["{prune: []}", "{prune: 0.3}", "{prune: [0.3, thick]}", "{thickness: [1, 2]}"])
def test_a_bad_space_is_refused_before_any_fit(cli, tmp_path, space):
    (tmp_path / "method").mkdir()
    (tmp_path / "method/searched.yaml").write_text(f"defaults: [var_sort, _self_]\nspace: {space}")
    assert cli("run", "-cd", ".", "method=searched", "tune=bic", "seed=0")[0] == 2
    assert not (tmp_path / "results/runs").exists()


@pytest.mark.slow
def test_a_searched_command_finds_its_script_wherever_the_configs_are(tmp_path):
    def searched(folder):
        (folder / "method").mkdir(parents=True)
        (folder / "fit.py").write_text("")
        (folder / "method/mine.yaml").write_text(
            "command: [python, fit.py, '${..level}']\nlevel: 1\nspace: {level: [1, 2]}"
        )
        return plan(Configs(folder), ["method=mine", "tune=bic"]).cells[0]

    here, there = searched(tmp_path / "here"), searched(tmp_path / "there")
    assert here.method.trials == [{}, {"command": ["python", str(tmp_path / "here/fit.py"), "2"], "level": 2}]
    assert here.key == there.key
