//! Optimisations of machine code in SSA form. They clean up what selection exposes, and shape the
//! code for the allocator.

pub(crate) mod combine;
pub(crate) mod cse;
mod dead_code;
mod marking;
pub(crate) mod narrow;
pub(crate) mod phi_overlap;
pub(crate) mod returns;

pub(crate) use dead_code::remove_dead_code;
