about: causal-learn's greedy equivalence search
label: GES
citation: Chickering, 2002
tags: [linear]
_target_: dagbench.methods.libraries.CausalLearn
revision: 1
requires: causal-learn
output: cpdag
algorithm: causallearn.search.ScoreBased.GES.ges
score_func: local_score_BIC
