//! The RISC-V back end of sysyc: IR to RV64GC assembly.
