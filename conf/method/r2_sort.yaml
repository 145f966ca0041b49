about: Control, sort by R^2 and regress
label: R2-SortnRegress
citation: Reisach et al., 2023
tags: [control, order_free, unit_free, needs_rows]
_target_: dagbench.methods.sort_and_regress.SortAndRegress
revision: 2
requires: scikit-learn
output: dag
prune: 0
by: r2
