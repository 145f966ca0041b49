about: Causal additive models, with neighbour selection and pruning
label: CAM
citation: Bühlmann, Peters and Ernest, 2014
tags: [nonlinear, order_free, unit_free, allowed, required, needs_rows]
_target_: dagbench.methods.cam.CAM
revision: 1
output: dag
basis_size: 10
neighbours: 10
cutoff: 0.001
