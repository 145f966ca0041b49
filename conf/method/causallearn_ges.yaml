about: causal-learn's greedy equivalence search
_target_: dagbench.methods.libraries.CausalLearn
revision: 1
requires: causal-learn
output: pattern
algorithm: causallearn.search.ScoreBased.GES.ges
score_func: local_score_BIC
