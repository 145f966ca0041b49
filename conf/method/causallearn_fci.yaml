about: causal-learn's FCI, which allows hidden common causes
label: FCI
citation: Spirtes, Glymour and Scheines, 2000
tags: [linear, unit_free, needs_rows]
_target_: dagbench.methods.libraries.CausalLearn
revision: 1
requires: causal-learn
output: pag
algorithm: causallearn.search.ConstraintBased.FCI.fci
alpha: 0.01 # as for pc; the library's default is 0.05
independence_test_method: fisherz
depth: -1 # no limit on the size of a separating set
show_progress: false
