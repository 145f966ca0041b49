about: A table for each data set, under its violations
kind: by_data
title: under violations
suffix: violations
rows: [nodes, violation, violation.strength]
labels: {violation.strength: strength}
violation!: null
