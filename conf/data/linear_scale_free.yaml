defaults: [linear_gauss, _self_]
about: Linear mechanisms on a scale-free graph, Gaussian noise
label: Linear scale-free
graph: {_target_: dagbench.data.parts.ScaleFree}
