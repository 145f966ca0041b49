about: Ours, a fast search over orders with splines and interactions
label: SplineOrder
tags: [linear, nonlinear, order_free, unit_free, allowed, required, categories, environments, missing, group, time, collinear, needs_rows]
_target_: dagbench.methods.spline_order.SplineOrder
revision: 2
output: dag
prune: 0
splines: 12
waves: 12
wave_variables: 4
false_edges: 0.03
kicks: 2
variances: auto # or shared, free
arrow_threshold: 0.9
full_dag: true # false, which is the default of `discover`, leaves undecided edges undirected
neutral: {full_dag: true}
