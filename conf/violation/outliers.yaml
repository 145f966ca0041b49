about: Stray cells and whole bad rows
label: Outliers
_target_: dagbench.data.violations.Outliers
revision: 1
strength: 0.01 # the probability that a cell strays
rows: 0.5 # a whole row's probability, over a cell's
distance: 5.0 # the shortest move, in deviations
