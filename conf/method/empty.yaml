about: Control, the graph with no edges
label: Empty graph
tags: [control, allowed, required, categories, environments, missing, group, time, collinear]
_target_: dagbench.methods.controls.Empty
revision: 1
output: dag
