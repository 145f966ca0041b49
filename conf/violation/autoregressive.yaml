about: Rows that depend on the row before
label: Autoregressive
_target_: dagbench.data.violations.Autoregressive
revision: 1
strength: 0.5 # the weight of a node's previous value
