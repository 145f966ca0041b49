about: Exponential, with one scale for all nodes
label: Exponential
_target_: dagbench.data.parts.Exponential
scale: 1.0
