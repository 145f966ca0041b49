about: gCastle's PC, whose answer depends on the order of the columns
_target_: dagbench.methods.libraries.GCastle
revision: 1
requires: gcastle
output: pattern
algorithm: castle.algorithms.PC
variant: original
alpha: 0.05
