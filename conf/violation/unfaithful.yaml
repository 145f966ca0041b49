about: Paths that cancel, in triangles; raise data.degree to have more of those
label: Unfaithful
_target_: dagbench.data.violations.Unfaithful
revision: 1
strength: 1.0 # the probability that a triangle cancels
