about: SCORE's test for a leaf, on our estimate of the score, which copes with little noise
label: SCORE (variant)
citation: Rolland et al., 2022
tags: [nonlinear, order_free, unit_free, allowed, needs_rows]
_target_: dagbench.methods.score_matching.Score
revision: 1
output: dag
alpha: 0.01 # the ridge of a column's regression on the others
gamma: 1.0 # its kernel is exp(-gamma x their mean squared difference)
landmarks: 200 # rows that its kernels are centred on
pilot_landmarks: 0 # those of a first regression, by whose slopes the others are weighted; 0 for none
score_alpha: 1.0 # the ridge, kernel and landmarks for the score
score_gamma: 0.125
score_landmarks: 60
draws: 1 # sets of landmarks that the test is averaged over
max_rows: 2000 # the ordering takes a random sample of this many; the pruning takes all
cutoff: 0.001
