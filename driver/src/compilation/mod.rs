//! One compilation, in memory: from a program's text to the bytes that were asked for.
//!
//! `reading` takes the text to IR through one of the `front_ends`, and `phases` takes that as far as the [`Options`] ask, under the
//! observer in `watch`, which feeds the `page`. `in_memory` is the public call of them.
//!
//! Nothing here prints or knows the command line, and only `#include` opens a file.
//! What a compilation has to say goes to
//! its [`Listener`] at once, so that the dumps before a pass that hangs are not lost.

mod annotate;
mod code;
mod cool_runtime;
pub(crate) mod diff;
mod embed;
mod front_ends;
mod in_memory;
mod listener;
mod options;
pub(crate) mod outline;
pub(crate) mod page;
mod pass_run;
mod phases;
mod reading;
mod remarks;
mod schedule;
mod watch;

pub(crate) use self::annotate::{Annotations, SPAN_SECTION, with_span_table};
pub(crate) use self::cool_runtime::{needs_runtime, own_executable, with_runtime};
pub(crate) use self::embed::{IR_SECTION, embedded_ir};
pub(crate) use self::front_ends::FrontEnd;
pub use self::in_memory::{Compiled, compile};
pub(crate) use self::listener::{Halt, Listener};
pub(crate) use self::options::{DumpRequests, FunctionFilter, Language};
pub use self::options::{Emit, Options};
pub(crate) use self::pass_run::{PassRun, Selector};
pub(crate) use self::phases::{Compilation, Product};
pub(crate) use self::reading::{lower, lower_together, preprocessed, syntax};
pub(crate) use self::remarks::WordedRemark;
pub(crate) use self::schedule::Schedule;
