about: A monotone skewing of each column
label: Skewed
_target_: dagbench.data.violations.Skewed
revision: 1
strength: 1.0 # at 1, the standard scores are exponentiated
