about: Columns cut into levels, or drawn as counts
label: Discretised
_target_: dagbench.data.violations.Discretized
revision: 1
strength: 0.5 # the share of the columns
levels: 2 # or counts
