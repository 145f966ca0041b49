about: How often the edges that are given a probability are true, pooled over the fits
kind: reliability
