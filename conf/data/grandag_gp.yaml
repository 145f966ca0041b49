about: The GraN-DAG authors' Gaussian-process sets; ER1 is degree 2, and ER4 degree 8
label: GraN-DAG sets
_target_: dagbench.data.published.GranDagGP
revision: 2
instance: 1
nodes: 10
degree: 2
archives:
  nodes=10 degree=2:
    file: data_p10_e10_n1000_GP.zip
    sha256: 979ba7b78e82c76d27aa56e86bd17bc020e7105bbb0bae32d9f7863b2ed42303
    sets: 50
  nodes=10 degree=8:
    file: data_p10_e40_n1000_GP.zip
    sha256: c0799ca90e92c007c59e7008e327d86c8e48f4e58b05bb7df158fdc6d5fc5a31
    sets: 50
  nodes=20 degree=2:
    file: data_p20_e20_n1000_GP.zip
    sha256: 3a2f25f234f5baecb1f2b3e1b7d864e13fec1c5ba4f4f47f233dcee0fe8d0a06
    sets: 26
