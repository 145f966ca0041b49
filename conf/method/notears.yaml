about: NOTEARS, linear least squares under the acyclicity constraint
label: NOTEARS
citation: Zheng et al., 2018
tags: [batched, linear, order_free, allowed]
_target_: dagbench.methods.notears.Notears
revision: 1
output: dag
prune: 0.3
l1: 0.1
# Augmented Lagrangian
c_start: 1.0
c_max: 1.0e+16
eta: 10
omega: 0.25
on_slow_progress: retry
h_tolerance: 1.0e-8
rounds: 100
max_steps: 100000
# L-BFGS
tolerance: 1.0e-5
stretch: 10
memory: 10
dtype: float64
