//! The built-in passes, and the pipelines made of them.

mod interprocedural;
mod loops;
mod memory;
mod pipelines;
mod scalar;
mod support;

pub(crate) use pipelines::pipeline;

use crate::pass::Pass;

#[rustfmt::skip]
pub(crate) const PASSES: &[Pass] = &[
    Pass::function("mem2reg", "Turn local variables into SSA values", memory::mem2reg::run),
    Pass::function("instcombine", "Fold constants and apply algebraic identities", scalar::instcombine::run),
    Pass::function("simplifycfg", "Decide constant branches; merge and skip blocks", scalar::simplifycfg::run),
    Pass::function("sccp", "Propagate constants through branches and loops", scalar::sccp::run),
    Pass::function("dce", "Remove code, branches and loops that have no effect", scalar::dce::run),
    Pass::function("cse", "Reuse values that were already computed or loaded", scalar::cse::run),
    Pass::function("loop-rotate", "Move a loop's test to its end", loops::rotate::run),
    Pass::function("licm", "Hoist invariants, and keep locations in registers through loops", loops::licm::run),
    Pass::function("loop-reduce", "Replace subscripts and products in loops by running sums", loops::reduce::run),
    Pass::function("loop-unroll-full", "Replace short loops of known length by their rounds", loops::unroll::run_full),
    Pass::function("loop-unroll", "Unroll loops: fully, or in part with a run-time trip count", loops::unroll::run),
    Pass::function("strength-reduce", "Reduce induction expressions, and arithmetic with constants", scalar::strength_reduce::run),
    Pass::function("tail-recursion", "Turn tail and accumulator recursion into loops", interprocedural::tail_recursion::run),
    Pass::module("inline", "Replace calls by the callee's body", interprocedural::inline::run),
];
