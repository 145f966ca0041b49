about: causal-learn's best order score search
label: BOSS (causal-learn)
citation: Andrews et al., 2023
tags: [linear, needs_rows]
_target_: dagbench.methods.libraries.CausalLearnBoss
revision: 2
requires: causal-learn
output: cpdag
algorithm: causallearn.search.PermutationBased.BOSS.boss
score_func: local_score_BIC_from_cov
lambda_value: 0.5 # the penalty for a parameter, over log n: 0.5 is BIC, and the library's default of 2 is four times BIC
verbose: false
