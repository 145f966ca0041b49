defaults:
  - _self_
  - method: diffusion
  - data: nonlinear_gauss
  - violation: null
  - tune: null
  - cluster: null
  - experiment: null
  - override hydra/job_logging: disabled
  - override hydra/hydra_logging: disabled

# What to fit
seed: 0..4 # also 3 or [1,5]
scale: raw # or standardized, iscm
prune: null # the method's own rule; or a threshold, half_mean, significance, significance:0.01
grids: [] # an experiment's sweeps, each a mapping from key to comma-separated values

# How to run it
out: results/runs
force: false # refit what is already recorded
reuse: null # study, or a folder: copy the fits that it holds instead of fitting them
device: auto # or cpu, cuda
compile: auto # or true, false; whether the torch methods' step is compiled
cores: null # all that this process may use
threads: 1 # for each worker
timeout: 3600 # seconds a fit; null for no limit
memory_gb: null # for each worker

hydra:
  job: {name: dagbench}
  help: {app_name: dagbench run}
  output_subdir: null
  sweep: {subdir: .}
