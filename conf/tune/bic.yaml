criterion: bic
trials: 10
