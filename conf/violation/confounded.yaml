about: Hidden common causes
label: Confounded
_target_: dagbench.data.violations.Confounded
revision: 1
strength: 0.2 # the probability that a pair is given one
low: 0.5 # the weights of a hidden cause, in deviations of the noise
high: 2.0
