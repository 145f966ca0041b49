about: F1 against the strength of each violation
kind: plot
x: violation.strength
y: f1
panels: [data, violation]
labels: {violation.strength: strength}
violation!: null
varied: [violation.strength]
