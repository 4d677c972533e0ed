"""Latency and accuracy benchmarks."""
