//! The SSA intermediate representation of sysyc, with its analyses and passes.
