about: causal-learn's PC, set up as dagbench's own pc
label: PC (causal-learn)
citation: Spirtes, Glymour and Scheines, 2000
tags: [linear, unit_free, needs_rows]
_target_: dagbench.methods.libraries.CausalLearn
revision: 1
requires: causal-learn
output: cpdag
algorithm: causallearn.search.ConstraintBased.PC.pc
alpha: 0.01 # the library's default is 0.05
indep_test: fisherz
stable: true
uc_rule: 1 # colliders by the largest p-value; the library's default is 0
uc_priority: 4 # the best separated collider first; the library's default is 2
show_progress: false
