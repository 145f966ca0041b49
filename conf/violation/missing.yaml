about: Cells that are missing completely at random
label: Missing cells
_target_: dagbench.data.violations.Missing
revision: 1
strength: 0.1 # the probability that a cell is missing
