about: Control, a random DAG
label: Random graph
tags: [control, allowed, required, categories, environments]
_target_: dagbench.methods.controls.Random
revision: 1
output: dag
degree: 2
