about: The course of a training run
kind: training
