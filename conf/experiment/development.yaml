# @package _global_
about: The published sets on which defaults may be chosen
grids:
  - {<<: &common {method: "spline_order,empty", seed: 1000}, data: sachs_block, data.block: "range(2,10)"}
  - {<<: *common, data: syntren, data.instance: 6..10}
  - {<<: *common, data: chamber_actuator, data.actuator: "red,green,blue,pol_1,pol_2,l_11,l_12,l_21,l_22,l_31,l_32"}
  - {<<: *common, data: causal_assembly, data.station: "1,2,3"}
  - {<<: *common, data: bnlearn, data.network: "ecoli70,child"}
  - {<<: *common, data: known_orders, data.table: "adult,red_wine,pima,auto_mpg", data.samples: 2000}
  - {<<: *common, data: cd_csg, data.table: "abalone,auto_mpg", data.samples: 2000}
  - {<<: *common, data: tuebingen, data.pair: "range(1,100,2)", data.samples: 1000}
