about: Noise whose scale depends on the parents
label: Heteroscedastic
_target_: dagbench.data.violations.Heteroscedastic
revision: 1
strength: 1.0 # the slope of the log scale
