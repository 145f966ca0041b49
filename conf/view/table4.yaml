extends: table1
about: The DAG-Diffusion paper's Table 4
file: paper_table4
title: Nonlinear models with non-Gaussian noise (the paper's Table 4)
data: nonlinear_gumbel
