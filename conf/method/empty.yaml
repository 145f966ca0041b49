about: Control, the graph with no edges
label: Empty graph
tags: [control, allowed, categories, environments]
_target_: dagbench.methods.controls.Empty
revision: 1
output: dag
