extends: table1
about: The DAG-Diffusion paper's Table 3
file: paper_table3
title: Nonlinear models with Gaussian noise (the paper's Table 3)
data: nonlinear_gauss
