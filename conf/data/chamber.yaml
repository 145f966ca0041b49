about: A light tunnel, 10,000 measured rows of 20 columns and 39 edges (Causal Chambers; CC BY 4.0)
label: Light tunnel
citation: Gamella, Peters and Bühlmann, 2025
licence: CC BY 4.0
_target_: dagbench.data.measured.Measured
revision: 1
samples: null # all rows; or a number, which the seed chooses
neutral: {samples: null}
origin: # the CDFM repository's copy of lt_interventions_standard_v1
  address: https://raw.githubusercontent.com/DMIRLAB-Group/CDFM/996816049ac5d36fc85e3c2b501509cbd8bc3d7f/tests/data/causal_chamber/
  folder: chamber
columns: [red, green, blue, current, ir_1, ir_2, ir_3, vis_1, vis_2, vis_3, pol_1, pol_2, angle_1, angle_2,
  l_11, l_12, l_21, l_22, l_31, l_32]
truth:
  path: dag.csv
  sha256: 04af138b9df5e8b60ff8d83db2b3d234259a5e5840b4dba75c08e30f652ef844
tables:
  - path: task_a1/uniform_reference.csv
    sha256: dabfabf99e7919941a761335c813063b243f35e0302eb53cfdf69d7c9368719f
