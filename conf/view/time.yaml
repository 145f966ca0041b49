extends: sid
about: Each method's time on each data set
title: Processor seconds for each fit
notes: The fit alone, with its pruning; a batch's time is shared between its fits.
metrics: [cpu_seconds]
