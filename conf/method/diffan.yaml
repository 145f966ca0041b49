about: DiffAN, which orders nodes by the Hessian of a diffusion model, then prunes
label: DiffAN
citation: Sanchez et al., 2023
tags: [batched, slow, nonlinear, allowed, needs_rows]
_target_: dagbench.methods.diffan.DiffAN
revision: 2
output: dag
wide_units: 1024
narrow_units: 128
# Adam
learning_rate: 1.0e-3
batch_size: 1024
epochs: 3000
patience: 300
dtype: float32
mixed_precision: true
# Ordering and pruning
masking: true
residue_up_to: 20 # nodes; larger graphs use masking alone
residue_sign: -1
cutoff: 0.001
contract_tests:
  settings: {wide_units: 64, narrow_units: 32, epochs: 400, learning_rate: 0.005}
  # The Hessian of a noised density blurs the sign of a leaf, and one wrong place in the order costs an edge.
  tolerated: {collider: {missing: 1}, triangle: {reversed: 1}}
