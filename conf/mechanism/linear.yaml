about: A weighted sum of the parents
label: Linear
_target_: dagbench.data.parts.Linear
low: 0.5
high: 2.0
