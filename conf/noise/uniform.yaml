about: Uniform, with one scale for all nodes
label: Uniform
_target_: dagbench.data.parts.Uniform
scale: 1.0
