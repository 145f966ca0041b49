about: PC (causal-learn), stable, with colliders that do not depend on the order of the columns
label: PC
citation: Spirtes, Glymour and Scheines, 2000
tags: [linear, order_free, unit_free, allowed, required]
_target_: dagbench.methods.libraries.CausalLearn
revision: 1
requires: causal-learn
output: cpdag
algorithm: causallearn.search.ConstraintBased.PC.pc
alpha: 0.01
indep_test: fisherz
stable: true
uc_rule: 1
uc_priority: 4
show_progress: false
