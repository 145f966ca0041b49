about: andrey's best order score search, for continuous, discrete and mixed data
label: BOSS (andrey)
citation: Andrews et al., 2023
tags: [linear, unit_free, categories, allowed, required, needs_rows]
_target_: dagbench.methods.libraries.AndreyBoss
revision: 1
requires: andrey-core
output: cpdag
algorithm: andrey.boss
lambda_value: 1.0 # the factor on BIC's penalty; BDeu has none
continuous_score: local_score_BIC_from_cov
mixed_score: local_score_cond_gauss # or local_score_degen_gauss
discrete_score: local_score_BDeu # or local_score_BIC_categorical
max_levels: 10 # a discrete column of up to this many values is taken for categories
