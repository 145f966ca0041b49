about: Each number of the DAG-Diffusion paper's tables, and whether it is reproduced
kind: verdicts
title: Every cell beside the paper's
published: dag_diffusion.csv
also: {diffusion_paper: diffusion}
notes: DAG-Diffusion (literal) has no additions, and is set against the same published numbers as DAG-Diffusion.
data.samples: [1000, null]
instance: [1, null]
scale: raw
method_variant: null
data_variant: null
