about: A table for each simulated set, with its interventions
kind: by_data
title: with interventions
suffix: interventions
rows: [nodes, data.intervention_kind, data.interventions]
labels: {data.intervention_kind: kind}
violation: null
data.interventions!: [0, null]
