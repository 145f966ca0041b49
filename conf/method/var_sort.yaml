about: Control, sort by variance and regress
_target_: dagbench.methods.controls.SortAndRegress
revision: 1
requires: scikit-learn
output: dag
prune: 0
by: variance
