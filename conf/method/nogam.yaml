defaults: [score, _self_]
about: NoGAM's test for a leaf, which needs no Gaussian noise, on the same estimate of the score
label: NoGAM (variant)
citation: Montagna et al., 2023
_target_: dagbench.methods.score_matching.NoGAM
revision: 1
landmarks: 300
pilot_landmarks: 150
draws: 3
contract_tests:
  # The score's wide kernel misses that a child varies fast with its parent, so both look like a leaf.
  tolerated: {triangle: {reversed: 1}}
