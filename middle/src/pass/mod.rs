//! Defining, naming, running and watching passes.
//!
//! A [`Pass`] is a plain function with a name. A [`Registry`] holds the passes that users can ask
//! for, and turns names or an [`OptLevel`] into a [`Pipeline`]. A [`PassManager`] runs that, gives
//! each pass a [`Context`] with cached analyses, and shows every step to an [`Observer`]. It can share
//! the functions of a large module among several [`Jobs`].

mod cache;
mod context;
mod definition;
mod facts;
mod jobs;
mod manager;
mod observer;
mod registry;
mod sweep;

pub use context::{Context, ModuleContext};
pub use definition::{Pass, PassOption};
pub use jobs::Jobs;
pub use manager::PassManager;
pub use observer::{
    Decision, InternalError, Observer, PassInfo, Remark, RemarkKind, Report, guard, run_observed,
};
pub use registry::{OptLevel, Pipeline, Registry, UnknownPass};
