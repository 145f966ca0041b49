about: Stable PC, with colliders that do not depend on the order of the columns
label: PC
citation: Spirtes, Glymour and Scheines, 2000
tags: [linear, order_free, unit_free, allowed, required, needs_rows]
_target_: dagbench.methods.pc.PC
revision: 2
requires: causal-learn
output: cpdag
alpha: 0.01
indep_test: fisherz # or another of causal-learn's
# The variant that this code repeats, in causal-learn's terms. To change one of these, use method=causallearn_pc.
algorithm: causallearn.search.ConstraintBased.PC.pc
stable: true
uc_rule: 1
uc_priority: 4
show_progress: false
