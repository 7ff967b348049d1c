"""Benchmarks. docs/performance.md and docs/bots.md hold their figures."""
