extends: versus_paper
about: How many of each method's SHDs in the DAG-Diffusion paper are reproduced
title: SHD cells beside the paper's
counts: shd
