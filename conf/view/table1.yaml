about: The DAG-Diffusion paper's Table 1
file: paper_table1
title: Linear models with Gaussian noise (the paper's Table 1)
published: dag_diffusion.csv
rows: [nodes, metric]
columns: [method]
metrics: [tpr, fdr, shd, f1]
needs: method
method: [diffusion, pc, cam, ica_lingam, dag_gnn, notears, notears_mlp, gae, diffan]
data: linear_gauss
nodes: [10, 50]
samples: 1000
scale: raw
method_variant: null
data_variant: null
labels: {source: ""}
