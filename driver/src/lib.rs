//! An optimising compiler from SysY to RISC-V.
