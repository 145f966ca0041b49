about: Control, the graph with no edges
_target_: dagbench.methods.controls.Empty
revision: 1
output: dag
