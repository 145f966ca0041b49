about: The dagma package's linear model
label: DAGMA
citation: Bello, Aragam and Ravikumar, 2022
tags: [linear]
_target_: dagbench.methods.libraries.Dagma
revision: 1
requires: dagma
output: dag
prune: 0.3
algorithm: dagma.linear.DagmaLinear
loss_type: l2
lambda1: 0.03
stages: 5
