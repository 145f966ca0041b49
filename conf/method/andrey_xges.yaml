about: andrey's extremely greedy equivalence search
label: XGES (andrey)
citation: Nazaret and Blei, 2024
tags: [linear, unit_free, allowed, required, needs_rows]
_target_: dagbench.methods.libraries.Andrey
revision: 1
requires: andrey-core
output: cpdag
algorithm: andrey.xges
lambda_value: 1.0 # the factor on BIC's penalty
extended_search: true
