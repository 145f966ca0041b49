extends: table1
about: The DAG-Diffusion paper's Table 5
file: paper_table5
title: Sachs (the paper's Table 5)
data: sachs
rows: [metric]
metrics: [tpr, nnz, shd, f1]
method: [diffusion, pc, cam, ica_lingam, dag_gnn, gran_dag, notears, notears_mlp]
nodes: 11
samples: 853
