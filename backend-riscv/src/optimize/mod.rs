//! Optimisations of machine code in SSA form. They clean up what selection exposes.

mod dead_code;

pub(crate) use dead_code::remove_dead_code;
