about: Gumbel, with one scale for all nodes
label: Gumbel
_target_: dagbench.data.parts.Gumbel
scale: 1.0
