"""One point of a sweep's grid: from a value for each key to a configured method and data set."""

from typing import Any

from dagbench.errors import UsageError, unknown
from dagbench.settings import checked
from dagbench.specs.cell import Cell, Replicate
from dagbench.specs.description import Description
from dagbench.specs.identity import Config, as_text, canonical, digest, flat, without_neutral
from dagbench.specs.spec import DESCRIPTIVE, RESERVED, Spec
from dagbench.sweep.configs import Configs, resolved
from dagbench.sweep.overrides import whole_numbers
from dagbench.sweep.tuning import RandomSearch, differences, tells_types_apart
from dagbench.user.yaml_files import Locator, with_defaults

MAX_FITS = 1_000_000
SCALES = ("raw", "standardized", "iscm")
SIZE_KEYS = ("instance", "nodes", "samples")  # tables give these a column each, so they are no part of a label
CELL_GROUPS = ("method", "data", "violation", "tune")  # the keys whose value is the name of a YAML file
CELL_KEYS = (*CELL_GROUPS, "seed", "scale", "prune")  # the other keys say how to run, and cannot be swept
SIMULATOR_PARTS = {"graph": "graph", "mechanism": "mechanism", "noise": "noise", "root_noise": "noise"}  # and groups


class GridPoint:
    """The configs that one combination of values selects. Its steps apply the overrides, and note which were used."""

    def __init__(self, configs: Configs, base: list[str], values: Config, added: set[str]) -> None:
        """`base` has the overrides that select an experiment, and `added` the keys that were written as +KEY."""
        self.configs, self.base, self.values, self.added = configs, base, dict(values), added
        config = configs.load(*base)
        self.names: dict[str, str] = config["hydra"]["choices"]
        self.config: Config = {key: config.get(key) for key in CELL_KEYS}
        self.config |= {key: values[key] for key in ("seed", "scale", "prune") if key in values}
        self.changes: dict[str, Config] = {group: {} for group in CELL_GROUPS}  # what differs from each YAML
        self.offered: set[str] = set()  # the keys that could have been given
        self.used: set[str] = set()  # the given keys that had an effect

    def method_alone(self) -> Spec:
        """Return the configured method, without looking at any data set."""
        self.configure_method()
        return self.method_spec()

    def cell(self) -> Cell:
        """Return the configured method on the configured data, with its seeds."""
        self.configure_method()
        self.configure_data()
        config = resolved(self.config)
        if config["scale"] not in SCALES:
            raise unknown("scale", str(config["scale"]), SCALES)
        data = dict(config["data"])
        instances = whole_numbers("data.instance", data.pop("instance")) if "instance" in data else [None]
        seeds = whole_numbers("seed", config["seed"])
        if len(instances) * len(seeds) > MAX_FITS:
            raise UsageError(f"the sweep is above the limit of {MAX_FITS:,} fits")
        replicates = [Replicate(seed, instance) for instance in instances for seed in seeds]
        return Cell(self.method_spec(), self.data_spec(data, config["violation"]), config["scale"], replicates)

    @property
    def goes_untuned(self) -> bool:
        """Whether `tune=` is given, and the method has no `space` to search."""
        return bool(self.config["tune"]) and not self.config["method"].get("space")

    def configure_method(self) -> None:
        """Load the YAML files of the method and of any tuning, and apply `method.KEY`, `prune` and `tune.KEY`."""
        if self.config["prune"] is not None:
            self.values["method.prune"] = self.config["prune"]
        for group in ("method", "tune"):
            self.choose(group)
            self.override(group)

    def configure_data(self) -> None:
        """Load the chosen data set and violation, and apply `data.KEY` and `violation.KEY`."""
        self.choose("data")
        self.choose("violation")
        if self.config["data"]["_target_"] in ("Simulator", "dagbench.data.simulator.Simulator"):
            self.choose_simulator_parts()
        else:  # only simulated data can have a violation of an assumption
            self.config["violation"] = None
        self.override("data")
        self.override("violation")

    def choose(self, group: str) -> None:
        """Load the YAML that `GROUP=NAME` selects, if given. Note its keys, and what an experiment changes in it."""
        if (name := self.values.get(group)) is not None:
            self.names[group] = str(name)
            self.config[group] = self.configs.load(*self.base, f"{group}={name}")[group]
        elif group == "violation" and group in self.values:  # violation=null
            self.config[group] = None
        if group in ("method", "data"):
            config = self.config[group] = with_defaults(group, self.names[group], self.config[group])
            if "label" in config and "label" not in self.configs.file(f"{group}/{self.names[group]}"):
                del config["label"]  # a config that extends another does not take its label
            set_by_experiment = differences(flat(config), flat(self.preset(group))) if self.base else {}
            for key, value in set_by_experiment.items():
                if is_setting(f"{group}.{key}"):
                    self.changes[group][key] = canonical(value, tells_types_apart(config))
        self.offered |= set(filter(is_setting, flat(self.config[group] or {}, f"{group}.")))

    def preset(self, group: str) -> Config:
        """Return the chosen method's or data set's config as its YAML has it, before any override."""
        name = self.names[group]
        return with_defaults(group, name, self.configs.cached((f"{group}={name}",))[group])

    def choose_simulator_parts(self) -> None:
        """Load the graph, mechanism and noise that are given by name, as in `data.noise=laplace`."""
        names = {key: name for key in SIMULATOR_PARTS if isinstance(name := self.values.get(f"data.{key}"), str)}
        default = with_parts(self.configs, self.config["data"], {})
        chosen = self.config["data"] = with_parts(self.configs, self.config["data"], names)
        if canonical(chosen) != canonical(default):
            self.changes["data"] |= names
        self.offered |= {*filter(is_setting, flat(chosen, "data.")), *(f"data.{key}" for key in SIMULATOR_PARTS)}
        for key in names:  # so that `override` does not put the name back in place of its config
            del self.values[f"data.{key}"]
            self.used.add(f"data.{key}")

    def override(self, group: str) -> None:
        """Apply each `GROUP.KEY=VALUE` whose key this config has or `+` adds, and note real changes for the label."""
        for key, value in self.values.items():
            if not (key.startswith(f"{group}.") and is_setting(key)):
                continue
            _, *path, name = key.split(".")
            mapping = self.config[group]
            for step in path:
                mapping = mapping.get(step) if isinstance(mapping, dict) else None
            if isinstance(mapping, dict) and (name in mapping or key in self.added):
                exact = tells_types_apart(self.config[group])  # whether 1 and 1.0 count as different
                new_value = canonical(value, exact, name)
                if name not in mapping or digest(canonical(mapping[name], exact, name)) != digest(new_value):
                    in_label = as_text(value, exact) if isinstance(value, str) else new_value
                    self.changes[group][key.partition(".")[2]] = in_label
                mapping[name] = value
                self.used.add(key)

    def method_spec(self) -> Spec:
        """Return the method, with the trials of its search if `tune=` is given."""
        method, changes = self.method_with({}), self.changes["method"]
        if self.config["tune"] and not self.goes_untuned:
            search = checked(RandomSearch, resolved(self.config)["tune"] | {"space": method["space"]}, "tune")
            # A setting that is given by an override is not searched over.
            fixed = {name: self.values[key] for name in search.space if (key := f"method.{name}") in self.values}
            method = method | {"tune": {"criterion": search.criterion, "trials": search.draw(self.method_with, fixed)}}
            changes |= canonical(fixed, tells_types_apart(method)) | {"tune": self.names["tune"]} | self.changes["tune"]
        return self.spec("method", method, changes)

    def method_with(self, settings: Config) -> Config:
        """Return the method's config with these settings, its interpolations resolved and its paths absolute."""
        config = resolved(self.config | {"method": self.config["method"] | settings})
        return Locator("method", self.configs.folder).absolute(config["method"])

    def data_spec(self, data: Config, violation: Config | None) -> Spec:
        """Return the data set that a resolved config describes, with its violation if it has one."""
        data = Locator("data", self.configs.folder).absolute(data)
        changes = {key: value for key, value in self.changes["data"].items() if key not in SIZE_KEYS}
        if violation:
            name = self.names["violation"]
            data["violation"] = without_description("violation", name, violation)
            in_label = {"strength": canonical(violation.get("strength"))} | self.changes["violation"]
            changes |= {"violation": name, **flat(in_label, "violation.")}
            self.used.add("violation")
        return self.spec("data", data, changes)

    def spec(self, group: str, config: Config, changes: Config) -> Spec:
        """Return a finished method or data config as a `Spec`, with its name and the user's files that it names."""
        name, files = self.names[group], Locator(group, self.configs.folder).own_files(config)
        return Spec(name, config, changes, preset_hash(self.preset(group)), files, self.configs.built_in(group, name))


def is_setting(key: str) -> bool:
    """Return whether a key such as `method.alpha` may be overridden. Those such as `method.tags` may not."""
    name = key.split(".")[1]
    return name == "prune" or name not in {*RESERVED, "_target_"}


def preset_hash(preset: Config) -> str:
    """Return a hash of a YAML's settings. Paths are left out, as files are hashed by their content elsewhere."""
    left_out = {*DESCRIPTIVE, *SIZE_KEYS, "file", "command"}
    settings: dict[str, Any] = {key: value for key, value in preset.items() if key not in left_out}
    return digest(without_neutral(canonical(settings), preset.get("neutral", {})))


def with_parts(configs: Configs, data: Config, names: Config) -> Config:
    """Return a simulator's config in which each name of a graph, mechanism or noise is replaced by its config.

    `names`, such as {"noise": "laplace"}, take the place of those in `data`.
    """
    data = data | names
    if "noise" in names and "root_noise" not in names:  # a noise that is chosen is the roots' too
        data.pop("root_noise", None)
    for key, group in SIMULATOR_PARTS.items():
        if isinstance(name := data.get(key), str):
            if name not in configs.names(group):
                raise unknown(group, name, configs.names(group))
            data[key] = without_description(group, name, configs.load(f"+{group}={name}")[group])
    return data


def without_description(group: str, name: str, config: Config) -> Config:
    """Return the config of a graph, mechanism, noise or violation, without the keys that only describe it."""
    if "_target_" not in config:
        raise UsageError(f"{group}/{name}.yaml needs `_target_`, the name of its class")
    return {key: value for key, value in config.items() if key not in Description.model_fields}
