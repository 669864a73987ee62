"""Simulated cohorts, for the demo and for benchmarks. Nothing made here is evidence about patients."""
