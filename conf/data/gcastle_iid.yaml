about: Samples from gCastle's own simulator, linear or nonlinear, with data.sem_type=NAME
label: gCastle's simulator
citation: Zhang et al., 2021
licence: Apache-2.0
requires: gcastle
_target_: dagbench.data.gcastle.GCastleIID
revision: 1
nodes: 10
samples: 1000
degree: 2 # gCastle is asked for nodes x degree / 2 edges
graph: erdos_renyi # or scale_free
sem_type: gauss # linear: gauss, exp, gumbel, uniform, logistic; nonlinear: mlp, mim, gp, gp-add, quadratic
noise_scale: 1.0
low: 0.5 # the magnitude of a linear weight
high: 2.0
