//! Benchmarks of the sysyc compiler.
