about: The methods that were run with several pruning rules, beside each other under each
title: Under equal pruning
metrics: [shd, f1]
rows: [data, nodes, samples, prune]
columns: [method]
varied: [prune, method]
prefer: {instance: [1, null]}
