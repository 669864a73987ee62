"""How unlike two scans are, and the kernels that turn this into affinity."""
