about: Ours, a fast search over orders with splines and interactions, and edge probabilities
label: SplineOrder
tags: [linear, nonlinear, order_free, unit_free, allowed, required, categories, environments, missing, group, time, collinear, needs_rows]
_target_: dagbench.methods.spline_order.SplineOrder
revision: 3
output: dag
prune: 0
splines: 12
waves: 12
wave_variables: 4
false_edges: 0.03
kicks: 2
variances: auto # or shared, free
arrow_threshold: 0.9 # the share of an edge's probability that one direction needs, to be given as an arrow
full_dag: true # the most likely DAG; false, which is the default of `discover`, leaves unsure edges undirected
