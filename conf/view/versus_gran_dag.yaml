about: The table of the GraN-DAG slides, and whether it is reproduced
kind: verdicts
title: Beside the GraN-DAG slides
published: gran_dag.csv
data.samples: [1000, null]
method_variant: null
