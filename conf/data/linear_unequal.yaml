about: Linear mechanisms, Gaussian noise whose variance differs from node to node
_target_: dagbench.data.simulator.Simulator
revision: 1
nodes: 10
samples: 1000
degree: 2
graph: {_target_: dagbench.data.parts.ErdosRenyi}
mechanism: {_target_: dagbench.data.parts.Linear, low: 0.5, high: 2.0}
noise: {_target_: dagbench.data.parts.UnequalGaussian, low: 0.25, high: 4.0}
