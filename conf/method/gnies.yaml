about: GnIES, for interventions on the noise of unknown targets
label: GnIES
citation: Gamella et al., 2022
tags: [linear, environments]
_target_: dagbench.methods.libraries.Gnies
revision: 1
requires: gnies
output: cpdag
algorithm: gnies.fit
approach: rank # or greedy, which is slower
