about: The dagma package's nonlinear model
label: DAGMA-MLP
citation: Bello, Aragam and Ravikumar, 2022
tags: [linear]
_target_: dagbench.methods.libraries.DagmaMLP
revision: 1
requires: dagma
output: dag
prune: 0.3
algorithm: dagma.nonlinear.DagmaNonlinear
hidden_units: 10
lambda1: 0.02
lambda2: 0.005
stages: 4
warm_iter: 50000
max_iter: 80000
lr: 0.0002
contract_tests:
  settings: {warm_iter: 1000, max_iter: 300, lr: 0.002, stages: 2}
  # On the short schedule its one edge points as its random start does, in both orders of the columns.
  tolerated: {pair: {reversed: 1}}
