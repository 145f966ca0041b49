# @package _global_
about: The measured sets that are for reporting only, and must not shape a default
grids:
  - {<<: &common {method: "spline_order,empty", seed: 0}, data: "sachs,chamber,petshop"}
  - {<<: *common, data: syntren, data.instance: 1..5}
  - {<<: *common, data: causal_assembly, data.station: "4,5"}
  - {<<: *common, data: known_orders, data.table: "airfoil,seoul_bikes,galton,yacht", data.samples: 2000}
  - {<<: *common, data: cd_csg, data.table: "arrhythmia,concrete,weather,ozone", data.samples: 2000}
  - {<<: *common, data: tuebingen, data.pair: "range(2,100,2)", data.samples: 1000}
