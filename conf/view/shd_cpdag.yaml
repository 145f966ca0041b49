extends: sid
about: Each method's SHD between equivalence classes on each data set
title: SHD between equivalence classes
metrics: [shd_cpdag]
