# @package _global_
defaults:
  - override /hydra/launcher: submitit_slurm

cluster:
  partition: null
  account: null
  minutes: 240 # a job's wall time; one that runs out is requeued and goes on
  requeues: 20
  cores: 2 # for each job, which is one cell
  memory_gb: 8
  gpus: 0 # for each job whose method can use one
  gpu_partition: null # for those jobs, if it differs
  array_size: 1000 # the most jobs in one array; larger sweeps take several
  at_once: 256 # the most running jobs of each array

hydra:
  launcher:
    partition: ${cluster.partition}
    account: ${cluster.account}
    timeout_min: ${cluster.minutes}
    max_num_timeout: ${cluster.requeues}
    cpus_per_task: ${cluster.cores}
    mem_gb: ${cluster.memory_gb}
    array_parallelism: ${cluster.at_once}
    signal_delay_s: 20
