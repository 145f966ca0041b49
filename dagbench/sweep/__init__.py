"""From a command line to finished fits. Only this layer knows Hydra."""
