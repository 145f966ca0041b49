about: Linear mechanisms, Gaussian noise (the paper's Table 1)
_target_: dagbench.data.simulator.Simulator
revision: 1
nodes: 10
samples: 1000
degree: 2 # expected edges at a node, in plus out
graph: {_target_: dagbench.data.parts.ErdosRenyi}
mechanism: {_target_: dagbench.data.parts.Linear, low: 0.5, high: 2.0}
noise: {_target_: dagbench.data.parts.Gaussian, scale: 1.0}
