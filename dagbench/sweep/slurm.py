"""What is particular to Slurm: the GPUs that a job asks for, and the sweeps that are still in its queue."""

import os
import re
import subprocess

from omegaconf import DictConfig

from dagbench.errors import UsageError
from dagbench.records.manifests import planned_cells
from dagbench.records.store import Store

ENDED = {
    "BOOT_FAIL",
    "CANCELLED",
    "COMPLETED",
    "DEADLINE",
    "FAILED",
    "NODE_FAIL",
    "OUT_OF_MEMORY",
    "PREEMPTED",
    "TIMEOUT",
}
GPU_KEYS = ("gpus_per_node", "gpus_per_task")


def resources_of(launcher: DictConfig) -> tuple[list[str], list[str]]:
    """Return the launcher's generic resources (`gres`) that are GPUs, and the others."""
    resources = list(filter(None, str(launcher.get("gres") or "").split(",")))
    gpus = [resource for resource in resources if resource.partition(":")[0] == "gpu"]
    return gpus, [resource for resource in resources if resource not in gpus]


def asks_for_gpus(config: DictConfig) -> bool:
    """Return whether any setting of the cluster or of its launcher asks for a GPU."""
    launcher, cluster = config.hydra.launcher, config.get("cluster") or {}
    return bool(cluster.get("gpus") or resources_of(launcher)[0] or any(map(launcher.get, GPU_KEYS)))


def set_gpus(config: DictConfig, wanted: bool) -> None:
    """Make a launcher's config ask for GPUs, of any type that the user named, or else for none."""
    launcher, cluster = config.hydra.launcher, config.get("cluster") or {}
    gpus, others = resources_of(launcher)
    if not wanted:
        gpus = []
        for key in (*GPU_KEYS, "cpus_per_gpu", "mem_per_gpu"):
            launcher[key] = None
    elif count := cluster.get("gpus"):
        gpus = [f"{re.sub(r':[0-9]+$', '', resource)}:{count}" for resource in gpus or ["gpu"]]
    launcher.gres = ",".join(gpus + others) or None
    if wanted and cluster.get("gpu_partition"):
        launcher.partition = cluster["gpu_partition"]


def is_queued(name: str) -> bool | None:
    """Return whether any job of that name waits or runs, in any partition, or None if Slurm does not answer."""
    unfiltered = {key: value for key, value in os.environ.items() if not key.startswith("SQUEUE_")}
    command = ["squeue", "--noheader", "--all", "--states=all", "--format=%T", "--name", name]
    queue = subprocess.run(command, capture_output=True, text=True, env=unfiltered, check=False)
    return None if queue.returncode else bool(set(queue.stdout.split()) - ENDED)


def queued_sweeps(store: Store, wanted: set[str]) -> dict[str, set[str]]:
    """Return the folder's earlier sweeps that still have jobs, each with the `wanted` fits that it took on."""
    sweeps = {}
    for folder in store.folder.glob("logs/dagbench-*"):
        if fits := wanted & {identity for _, planned in planned_cells(store, folder) for identity in planned}:
            if (queued := is_queued(folder.name)) is None:
                raise UsageError(f"squeue failed, so it is not known whether the jobs of {folder} still run; try again")
            if queued:
                sweeps[folder.name] = fits
    return sweeps
