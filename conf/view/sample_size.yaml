about: F1 against sample size
kind: plot
x: data.samples
y: f1
varied: [data.samples]
prefer: {data!: bnlearn}
