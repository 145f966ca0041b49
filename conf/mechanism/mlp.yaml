about: The DAG-Diffusion paper's network
label: MLP
_target_: dagbench.data.parts.MLP
low: 0.5
high: 2.0
width: 256
shallow_from: 50
