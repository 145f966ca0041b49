about: gCastle's PC, whose answer depends on the order of the columns
label: PC (gCastle)
citation: Spirtes, Glymour and Scheines, 2000
tags: [linear]
_target_: dagbench.methods.libraries.GCastle
revision: 1
requires: gcastle
output: cpdag
algorithm: castle.algorithms.PC
variant: original
alpha: 0.05 # the library's default; pc has 0.01
