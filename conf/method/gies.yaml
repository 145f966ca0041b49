about: Greedy interventional equivalence search, for hard interventions on known targets
label: GIES
citation: Hauser and Bühlmann, 2012
tags: [linear, environments, needs_rows]
_target_: dagbench.methods.libraries.Gies
revision: 1
requires: gies
output: cpdag
algorithm: gies.fit_bic
