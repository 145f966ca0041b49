about: causal-learn's best order score search
label: BOSS (causal-learn)
citation: Andrews et al., 2023
tags: [linear]
_target_: dagbench.methods.libraries.CausalLearn
revision: 1
requires: causal-learn
output: cpdag
algorithm: causallearn.search.PermutationBased.BOSS.boss
score_func: local_score_BIC_from_cov
verbose: false
