extends: table5
about: The DAG-Diffusion paper's Table 6
file: paper_table6
title: SynTReN, 20 nodes (the paper's Table 6)
data: syntren
nodes: 20
samples: 500
instance: 1
