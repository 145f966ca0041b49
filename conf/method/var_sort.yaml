about: Control, sort by variance and regress
label: Var-SortnRegress
citation: Reisach et al., 2021
tags: [control, linear, order_free, unit_free, needs_rows]
_target_: dagbench.methods.sort_and_regress.SortAndRegress
revision: 2
requires: scikit-learn
output: dag
prune: 0
by: variance
