about: Control, a random DAG
_target_: dagbench.methods.controls.Random
revision: 1
output: dag
degree: 2
