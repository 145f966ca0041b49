"""The torch methods' one driver: batches, and steps that can be compiled and captured."""

import gc
import weakref

import numpy as np
import pytest
import torch
from helpers import dataset, method, spec, tagged
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from dagbench.data.samples import Samples
from dagbench.fitting.learner import Learner
from dagbench.records.store import Store
from dagbench.runtime import Runtime
from dagbench.training import batch, compiler, driver
from dagbench.training.state import State

BATCHED = tagged("batched")
SHORT = {
    "dag_gnn": ["epochs=4", "stretch=2", "rounds=2", "c_max=1000", "hidden_units=8"],
    "diffan": ["epochs=40", "patience=0", "wide_units=16", "narrow_units=8"],
    "diffusion": ["steps=10", "rounds=3"],
    "gae": ["epochs=10", "stretch=5", "rounds=2", "c_max=100"],
    "gran_dag": ["window=3", "max_steps=30"],
    "notears": ["stretch=3", "max_steps=30", "tolerance=0.01"],
}


def short(name):
    return ["dtype=float64", *(SHORT.get(name) or SHORT[name.rpartition("_")[0]])]


def shortened(name):
    """The method, as a function of (B, n, d) samples."""
    made = method(name, *short(name))
    return lambda X, seeds, runtime=None: made.fit_batch(
        list(map(Samples.of, X)), seeds, runtime or Runtime(compile=False)
    )


def samples(count=3):
    return np.stack([dataset("nonlinear_gauss", seed, "nodes=4", "samples=130").X for seed in range(count)])


def result(estimate):
    return np.array([entry["loss"] for entry in estimate.trace]) if estimate.weights is None else estimate.weights


@pytest.mark.slow
@pytest.mark.parametrize("name", BATCHED)
def test_a_fit_does_not_depend_on_its_batch_mates(name, monkeypatch):
    fit, X = shortened(name), samples()
    together = fit(X, [5, 6, 7])
    monkeypatch.setattr(batch, "CPU_CACHE_BYTES", 1)  # too little room for two: the batch is split
    for mate, alone in zip(together, fit(X, [5, 6, 7])):
        assert mate.notes == alone.notes
        assert result(mate) == pytest.approx(result(alone), abs=1e-8)


@pytest.mark.slow
@pytest.mark.parametrize("name", BATCHED)
def test_a_fit_does_not_depend_on_the_samples_layout_in_memory(name):
    fit, X = shortened(name), samples(1)
    assert (result(fit(np.asfortranarray(X), [0])[0]) == result(fit(X, [0])[0])).all()


@pytest.mark.parametrize("name", ["notears", "notears_mlp", "dag_gnn", "gae", "gran_dag"])
def test_a_fit_that_diverges_says_so_and_spoils_no_other(name):
    X, learner = samples(2), Learner(spec(name, *short(name)))
    [alone] = learner([Samples.of(X[1])], [1])
    overflowing, mate = learner([Samples.of(X[0] * 1e200), Samples.of(X[1])], [0, 1])
    assert "diverged" in str(overflowing.error)
    assert mate.estimate.weights == pytest.approx(alone.estimate.weights, abs=1e-8)


def test_a_fit_that_hits_its_step_cap_says_so():
    assert shortened("gran_dag")(samples(1), [0])[0].notes == {"stop": "step cap", "steps": 30, "step": "eager"}


class OnDevice(TorchDispatchMode):
    """Refuses an upload. The device is `meta`, which has no values, so reading one on the host fails by itself."""

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        if "lift_fresh" in str(function) or any(
            isinstance(t, torch.Tensor) and not t.is_meta and t.ndim for t in tree_leaves([args, kwargs])
        ):
            raise RuntimeError(f"{function} has a tensor of the host's")
        return function(*args, **(kwargs or {}))


class NoNewValues(torch.overrides.TorchFunctionMode):
    def __torch_function__(self, function, types, args=(), kwargs=None):
        if function in (torch.tensor, torch.as_tensor, torch.Tensor.new_tensor):
            raise RuntimeError(f"{function} uploads")
        return function(*args, **(kwargs or {}))


def on_meta(state):
    """Only what is declared is moved, so an undeclared tensor counts as an upload."""
    for name in state.per_fit + state.shared:
        if isinstance(value := getattr(state, name), State):
            on_meta(value)
        elif isinstance(value, torch.Tensor):
            setattr(state, name, value.to("meta"))
    if hasattr(state, "made"):
        state.made = state.split(state.flat)
    return state


def guarded(function, state, inputs):
    """Take a step that may not touch the host, nor put a new tensor in the place of one of the state's."""
    state, inputs = on_meta(state.only([0])), [tensor[:1].to("meta") for tensor in inputs]
    before = [tensor for tensor, _ in state.tensors()]
    with OnDevice(), NoNewValues():
        function(state, *inputs)
    if not all(old is new for old, (new, _) in zip(before, state.tensors(), strict=True)):
        raise RuntimeError("a tensor was replaced")


class Toy(State):
    per_fit = ("x",)

    def __init__(self):
        self.x, self.undeclared = torch.ones(2, 3), torch.ones(3)

    def step(self):
        self.x.mul_(2)


@pytest.mark.parametrize(
    "step",
    [
        lambda toy: toy.x.tolist(),
        lambda toy: toy.x.cpu().numpy(),
        lambda toy: toy.x.sum().item(),
        lambda toy: toy.x[toy.x > 0],
        lambda toy: toy.x.add_(toy.x.new_tensor([1.0, 2, 3])),
        lambda toy: toy.x.add_(torch.from_numpy(np.ones(3)).to(toy.x)),
        lambda toy: toy.x.add_(toy.undeclared),
        lambda toy: setattr(toy, "x", toy.x + 1),
    ],
)
def test_the_guard_catches_each_way_of_touching_the_host(step):
    guarded(Toy.step, Toy(), ())
    with pytest.raises((RuntimeError, NotImplementedError)):
        guarded(step, Toy(), ())


@pytest.mark.parametrize("name", BATCHED)
def test_no_step_touches_the_host(name, monkeypatch):
    repeat, steps = driver.Driver.repeat, set()

    def watched(self, step, inputs):
        if inputs and step.__name__ not in steps:
            steps.add(step.__name__)
            guarded(step.__func__, step.__self__, inputs[0])
        repeat(self, step, inputs)

    monkeypatch.setattr(driver.Driver, "repeat", watched)
    shortened(name)(samples(2), [0, 1])
    assert "step" in steps


class NoDefaultDevice(TorchDispatchMode):
    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        output = function(*args, **(kwargs or {}))
        assert not any(getattr(leaf, "is_meta", False) for leaf in tree_leaves([args, kwargs, output])), function
        return output


@pytest.mark.slow
@pytest.mark.parametrize("name", BATCHED)
def test_tensors_follow_the_samples_device(name):
    with torch.device("meta"), NoDefaultDevice():
        assert len(shortened(name)(samples(2), [0, 1])) == 2


@pytest.fixture
def graphs(monkeypatch, tmp_path):
    """The graphs that torch.compile makes. They are traced as usual, and then run with no C++ in between."""
    made = []

    def machine_code(graph, inputs, options):
        made.append(graph)
        return torch._dynamo.lookup_backend("aot_eager")(graph, inputs)

    monkeypatch.setattr(compiler, "machine_code", machine_code)
    monkeypatch.setattr(compiler, "has_cpp_compiler", lambda: True)
    monkeypatch.setattr(compiler, "cache_folder", lambda: tmp_path)
    monkeypatch.setenv("TORCHINDUCTOR_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(driver, "COMPILED", {})
    return made


def agree(name, counts):
    for count in counts:
        eager = shortened(name)(samples(count), list(range(count)))
        runtime = Runtime(compile=True)
        fast = shortened(name)(samples(count), list(range(count)), runtime)
        assert (runtime.setup_seconds > 0) == (count == counts[0])
        for expected, found in zip(eager, fast, strict=True):
            assert found.notes == expected.notes | {"step": "compiled"}
            assert result(found) == pytest.approx(result(expected), abs=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize("name", BATCHED)
def test_each_step_is_one_graph_for_any_number_of_fits(name, graphs):
    agree(name, [3, 2, 1])
    assert len(graphs) == len(driver.COMPILED)


@pytest.mark.slow
@pytest.mark.skipif(not compiler.has_cpp_compiler(), reason="needs a C++ compiler")
@pytest.mark.parametrize("name", ["notears", "gran_dag"])
def test_a_step_that_is_compiled_to_machine_code_gives_the_eager_result(name, monkeypatch):
    monkeypatch.setattr(driver, "COMPILED", {})
    agree(name, [3, 1])


@pytest.mark.slow
@pytest.mark.skipif(not compiler.has_cpp_compiler(), reason="needs a C++ compiler")
def test_the_rounding_of_bfloat16_is_not_taken_for_a_fault_of_the_compiler(monkeypatch):
    monkeypatch.setattr("dagbench.methods.diffan.method.has_bfloat16", lambda device: True)
    [estimate] = method("diffan", "epochs=1", "wide_units=128").fit_batch(
        [Samples.of(samples(1)[0])], [0], Runtime(compile=True)
    )
    assert (estimate.notes["step"], estimate.notes["products"]) == ("compiled", "torch.bfloat16")


def test_one_cell_repays_compiling_on_a_core_and_only_many_do_on_a_gpu():
    on_core, on_gpu = (method("gran_dag").saving(1000, 10, 10, device) for device in ("cpu", "cuda"))
    assert 10 * on_core > driver.COMPILING_SECONDS["cpu"]
    assert 10 * on_gpu < driver.COMPILING_SECONDS["cuda"] < 100 * on_gpu


@pytest.mark.parametrize(("n", "size"), [(800, 64), (7, 7), (5, 1)])
def test_minibatches_are_those_that_numpy_draws_one_at_a_time(n, size):
    found = batch.subsets([np.random.default_rng(seed) for seed in range(3)], n, size, 20)
    for seed, own in enumerate(found.swapaxes(0, 1)):
        rng = np.random.default_rng(seed)
        assert own.tolist() == [rng.choice(n, size, replace=False, shuffle=False).tolist() for _ in range(20)]


def toy_steps(saving=0, mode="auto"):
    with driver.Driver(batch.Plan("toy", saving, Runtime(compile=mode))) as own:
        toy = Toy()
        own.repeat(toy.step, [()] * 3)
    assert (toy.x == 8).all()
    return own.notes


def test_auto_compiles_what_repays_it_whatever_was_compiled_before(graphs):
    assert [toy_steps(saving)["step"] for saving in (5, 60, 5, 60)] == ["eager", "compiled", "eager", "compiled"]
    assert toy_steps(60, mode=False) == {"step": "eager"}


@pytest.mark.slow
def test_a_compiled_step_keeps_no_finished_state_alive(graphs):
    first, later, step = Toy(), Toy(), compiler.CompiledStep(Toy.step, "cpu")
    step(first)
    step(later)
    values = weakref.ref(later.x)
    del later
    gc.collect()
    assert values() is None


@pytest.mark.parametrize(
    ("name", "replacement", "reason"),
    [
        ("has_cpp_compiler", lambda: False, "there is no C++ compiler"),
        ("CompiledStep", lambda *_: lambda toy: toy.x.zero_().sum() / "0", "compiling failed: TypeError"),
        ("CompiledStep", lambda *_: lambda toy: toy.x.mul_(3), "differs from the eager one"),
        ("CompiledStep", lambda *_: lambda toy: toy.x.mul_(torch.nan), "differs from the eager one"),
    ],
)
def test_a_fit_goes_on_eagerly_and_says_why(graphs, monkeypatch, name, replacement, reason):
    monkeypatch.setattr(compiler, name, replacement)
    notes = toy_steps(mode=True)
    assert (notes["step"], reason in notes["fallback"]) == ("eager", True)


@pytest.mark.slow
def test_the_record_says_how_the_step_ran_and_compile_is_no_part_of_its_identity(cli, monkeypatch):
    monkeypatch.setenv("CXX", "no-such-compiler")
    arguments = ["run", "method=notears", "data.nodes=3", "seed=0"]
    assert cli(*arguments, "compile=true")[0] == 0
    [record] = Store("results/runs").records()
    assert (record.notes["step"], record.notes["fallback"]) == ("eager", "there is no C++ compiler")
    assert record.setup_seconds > 0
    assert "1 reused" in cli(*arguments, "compile=false")[2]


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("mode", [False, True])
@pytest.mark.parametrize("name", BATCHED)
def test_cuda_agrees_with_the_cpu(name, mode):
    on_cuda = shortened(name)(samples(), [0, 1, 2], Runtime("cuda", mode))
    for expected, found in zip(shortened(name)(samples(), [0, 1, 2]), on_cuda):
        assert "fallback" not in found.notes
        assert result(found) == pytest.approx(result(expected), abs=1e-6)
