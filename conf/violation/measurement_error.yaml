about: Noise in the recording of each column
label: Measurement error
_target_: dagbench.data.violations.MeasurementError
revision: 1
strength: 0.25 # its variance over the column's
