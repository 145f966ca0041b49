extends: table1
about: The DAG-Diffusion paper's Table 2
file: paper_table2
title: Linear models with non-Gaussian noise (the paper's Table 2)
data: linear_gumbel
