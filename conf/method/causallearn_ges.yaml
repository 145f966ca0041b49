about: causal-learn's greedy equivalence search
label: GES
citation: Chickering, 2002
tags: [linear, needs_rows]
_target_: dagbench.methods.libraries.CausalLearn
revision: 1
requires: causal-learn
output: cpdag
algorithm: causallearn.search.ScoreBased.GES.ges
score_func: local_score_BIC
lambda_value: null # the penalty for a parameter, over log n: null is the library's 0.5, which is BIC
neutral: {lambda_value: null}
