defaults: [chamber_interventional, _self_]
about: One of the light tunnel's eleven actuator experiments alone, with data.actuator=NAME; for development (CC BY 4.0)
label: Light tunnel (one experiment)
_target_: dagbench.data.measured.SingleExperiment
revision: 1
actuator: red
actuators: [red, green, blue, pol_1, pol_2, l_11, l_12, l_21, l_22, l_31, l_32]
