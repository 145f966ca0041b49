about: Laplace, with one scale for all nodes
label: Laplace
_target_: dagbench.data.parts.Laplace
scale: 1.0
