about: A table for each data set, with every method
kind: by_data
rows: [data.network, data.station, data.table, data.block, data.actuator, data.pair, nodes]
violation: null
data.interventions: [0, null]
files:
  linear_gauss: table1_linear_gauss
  linear_gumbel: table2_linear_gumbel
  nonlinear_gauss: table3_nonlinear_gauss
  nonlinear_gumbel: table4_nonlinear_gumbel
  sachs: table5_sachs
  syntren: table6_syntren
