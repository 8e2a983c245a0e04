//! The built-in passes, and the edits that they share with passes written outside.
//!
//! A loop pass gets its loops from [`loop_models`], asks [`ScalarEvolution`] about them, and plans for
//! all before it edits any. It turns what it has learnt into code with [`expand`] and its kin, or copies
//! blocks with a [`Region`] and then has [`Copies`] restore SSA form. `docs/write-a-pass.md` has an example.
//!
//! [`ScalarEvolution`]: crate::analysis::ScalarEvolution

mod closed_forms;
mod interprocedural;
mod iterations;
mod loops;
mod memory;
mod nests;
mod pipelines;
mod scalar;
mod strength_reduce;
mod support;
mod table;

pub use memory::mem2reg::promote;
pub use scalar::{
    dce::run as dce, instcombine::run as instcombine, simplifycfg::run as simplify_cfg,
};
pub use support::{
    CloneMap, Copies, Region, expand, expand_count, expand_last, loop_models, loop_size,
    remove_if_dead, retarget, simplified_nests, simplify_loops, trip_count, weight,
};

pub(crate) use {pipelines::level, table::PASSES};
