about: GnIES, for interventions on the noise of unknown targets
label: GnIES
citation: Gamella et al., 2022
tags: [linear, environments, needs_rows]
_target_: dagbench.methods.libraries.Gnies
revision: 1
requires: gnies
output: cpdag
algorithm: gnies.fit
approach: rank # the library's default, greedy, is slower
lmbda: null # the penalty for a parameter: null is the library's (log n) / 2, which is BIC
neutral: {lmbda: null}
