//! The SysY front end of sysyc: source text to IR, with diagnostics.
