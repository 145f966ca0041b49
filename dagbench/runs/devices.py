"""The cores and GPUs that this process may use."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from dagbench.errors import UsageError, warn
from dagbench.packages import installed

# is_available() is true for a card that this build has no kernels for, so something is run on each.
TRIAL = """
import json, torch
def fault(index):
    try:
        ones = torch.ones(2, 2, device=index)
        (ones @ ones + 1).sum().item()
    except Exception as error:
        return str(error).strip().partition("\\n")[0] or type(error).__name__
print(json.dumps([fault(index) for index in range(torch.cuda.device_count() * torch.cuda.is_available())]))
"""


def core_count() -> int:
    """Return how many cores this process may use."""
    import joblib

    # joblib respects affinity and a container's quota, but Slurm may set neither.
    return min(joblib.cpu_count(), int(os.environ.get("SLURM_CPUS_PER_TASK") or sys.maxsize))


def may_have_gpus() -> bool:
    """Return whether there is a GPU driver and a build of torch for it. This quick test starts no process."""
    has_driver = shutil.which("nvidia-smi") or any(Path("/dev", name).exists() for name in ("nvidiactl", "kfd", "dxg"))
    return bool(has_driver) and not str(installed("torch")).endswith("+cpu")


def gpu_faults() -> list[str | None]:
    """Return, for each visible GPU, why it cannot be used, or None. Another process asks, to keep CUDA out of this."""
    if not may_have_gpus():
        return []
    trial = subprocess.run([sys.executable, "-P", "-c", TRIAL], capture_output=True, text=True, check=False)
    if trial.returncode:
        return [trial.stderr.strip().rpartition("\n")[2] or "torch crashed"]
    return json.loads(trial.stdout.splitlines()[-1])


def gpus_for(device: str) -> list[str]:
    """Return each usable GPU as the value of CUDA_VISIBLE_DEVICES that shows it alone. `cuda` must have one."""
    faults = [] if device == "cpu" else gpu_faults()
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    names = map(str.strip, visible.split(",")) if visible else map(str, range(len(faults)))
    faults_by_gpu, build = dict(zip(names, faults)), f"torch {installed('torch')}"
    usable = [name for name, fault in faults_by_gpu.items() if fault is None]
    unusable = "; ".join(f"{build} cannot use GPU {name}: {fault}" for name, fault in faults_by_gpu.items() if fault)
    if device == "cuda" and not usable:
        cause = unusable or f"{build} sees no GPU"
        raise UsageError(f"device=cuda, but {cause}; use device=cpu, or another build of torch")
    if unusable:
        warn(unusable)
    return usable
