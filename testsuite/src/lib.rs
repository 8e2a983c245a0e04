//! File tests and whole-program tests of sysyc.
