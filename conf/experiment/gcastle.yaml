# @package _global_
about: Time and accuracy of five gradient methods beside gCastle's, each run to its end (two processor hours)
grids:
  - &common
    method: gcastle_gae
    data: linear_gauss,nonlinear_gauss
    seed: 1000..1002
  - {<<: *common, method: gcastle_dag_gnn, seed: 1000..1004}
  - {<<: *common, method: "gcastle_gran_dag,gcastle_notears_mlp,gcastle_notears", seed: 1000..1009}
  - {<<: *common, method: "gae,dag_gnn,gran_dag,notears_mlp,notears", seed: 1000..1009}
