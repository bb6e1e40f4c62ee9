"""What the tests and the benchmarks both use: sample texts, file makers, and drivers for real servers and browsers."""
