extends: shd_differences
about: Each method's F1 minus that of the first, paired
metrics: [f1]
