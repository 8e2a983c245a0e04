//! Every built-in pass, by name.

use super::{
    closed_forms, interprocedural, iterations, loops, memory, nests, scalar, strength_reduce,
    support,
};
use crate::pass::Pass;

pub(crate) const PASSES: &[Pass] = &[
    Pass::function(
        "instcombine",
        "Fold constants and apply algebraic identities",
        scalar::instcombine::run,
    )
    .idempotent(),
    Pass::function(
        "simplifycfg",
        "Decide constant branches; merge and skip blocks",
        scalar::simplifycfg::run,
    )
    .idempotent(),
    Pass::function(
        "sccp",
        "Propagate constants through branches and loops",
        scalar::sccp::run,
    )
    .idempotent(),
    Pass::function(
        "dce",
        "Remove code, branches and loops that have no effect",
        scalar::dce::run,
    )
    .idempotent(),
    Pass::function(
        "cse",
        "Reuse values that were already computed or loaded",
        scalar::cse::run,
    )
    .idempotent(),
    Pass::function(
        "correlate",
        "Decide comparisons and simplify divisions by the ranges of values",
        scalar::correlate::run,
    ),
    Pass::function(
        "jump-threading",
        "Skip a branch on the paths where its outcome is known",
        scalar::jump_threading::run,
    ),
    Pass::function(
        "reassociate",
        "Regroup integer expressions so that more of them is invariant",
        scalar::reassociate::run,
    )
    .idempotent(),
    Pass::function(
        "if-convert",
        "Replace unpredictable branches by selects",
        scalar::if_convert::run,
    ),
    Pass::function(
        "form-switch",
        "Turn a chain of tests of one value into a switch",
        scalar::form_switch::run,
    ),
    Pass::function(
        "range-tests",
        "Test a lower and an upper bound by one comparison",
        scalar::range_tests::run,
    ),
    Pass::function(
        "sink",
        "Move computations down to where they run least often",
        scalar::sink::run,
    ),
    Pass::function(
        "strength-reduce",
        "Reduce induction expressions, subscripts, and arithmetic with constants",
        strength_reduce::run,
    ),
    Pass::function(
        "mem2reg",
        "Turn local variables into SSA values",
        memory::mem2reg::run,
    ),
    Pass::function(
        "sroa",
        "Split local arrays with constant subscripts into scalars",
        memory::sroa::run,
    )
    .idempotent(),
    Pass::function(
        "pre",
        "Reuse what most paths, or the previous iteration, loaded or computed",
        memory::pre::run,
    ),
    Pass::function(
        "dse",
        "Remove stores that change nothing or are never read",
        memory::dse::run,
    ),
    Pass::function(
        "loop-simplify",
        "Give each loop a preheader, one latch and an exit block",
        support::loop_form::run,
    )
    .idempotent(),
    Pass::function(
        "loop-rotate",
        "Move a loop's test to its end",
        loops::rotate::run,
    )
    .idempotent(),
    Pass::function(
        "licm",
        "Hoist invariants, and keep locations in registers through loops",
        loops::licm::run,
    )
    .idempotent(),
    Pass::function(
        "loop-unswitch",
        "Test invariant conditions before the loop",
        loops::unswitch::run,
    ),
    Pass::function(
        "loop-peel",
        "Run a special first iteration before the loop",
        loops::peel::run,
    ),
    Pass::function(
        "exit-values",
        "Compute the results of counted loops in closed form",
        loops::exit_values::run,
    ),
    Pass::function(
        "loop-widen",
        "Fill and copy arrays 64 bits at a time",
        loops::widen::run,
    ),
    Pass::function(
        "loop-reciprocal",
        "Multiply by the reciprocal of a divisor that a loop does not change",
        loops::reciprocal::run,
    ),
    Pass::function(
        "loop-reduce",
        "Replace subscripts and products in loops by running sums",
        loops::reduce::run,
    ),
    Pass::function(
        "loop-unroll-full",
        "Replace short loops of known length by their iterations",
        loops::unroll::run_full,
    ),
    Pass::function(
        "loop-unroll",
        "Unroll loops: fully, or in part with a run-time trip count",
        loops::unroll::run,
    )
    .with_options(&[loops::unroll::FACTOR]),
    Pass::function(
        "loop-last-round",
        "Run only the last of iterations that overwrite one another",
        iterations::last_iteration::run,
    ),
    Pass::function(
        "loop-steady",
        "Skip the remaining iterations once an iteration changes nothing",
        iterations::steady::run,
    ),
    Pass::function(
        "loop-hoist",
        "Run once an inner loop that always computes the same",
        iterations::hoist::run,
    ),
    Pass::function("loop-sink", "Another name for sink", scalar::sink::run),
    Pass::function(
        "recurrences",
        "Solve repeated halving, doubling and modular addition",
        closed_forms::recurrences::run,
    ),
    Pass::function(
        "bit-operations",
        "Find the bit operations and shifts that loops and tables spell",
        closed_forms::bits::run,
    ),
    Pass::module(
        "modular-product",
        "Multiply once where a modular product is built by doubling",
        closed_forms::modular_product::run,
    ),
    Pass::function(
        "loop-fuse",
        "Make one loop of two that visit the same elements",
        nests::fuse::run,
    ),
    Pass::function(
        "loop-distribute",
        "Cut an outer loop apart, to leave a nest that can be interchanged",
        nests::distribute::run,
    ),
    Pass::function(
        "loop-interchange",
        "Swap nested loops, so that the inner one walks along rows",
        nests::interchange::run,
    ),
    Pass::function(
        "loop-vectorize",
        "Run many iterations side by side, on a machine with vectors",
        nests::vectorize::run,
    ),
    Pass::function(
        "loop-tile",
        "Run a nest in strips that stay in the cache",
        nests::tile::run,
    ),
    Pass::function(
        "loop-jam",
        "Unroll an outer loop and fuse the copies of the inner one",
        nests::jam::run,
    ),
    Pass::function(
        "loop-split",
        "Cut the range of a counter to remove boundary and triangle tests",
        nests::split::run,
    ),
    Pass::function(
        "linear-recursion",
        "Turn recursion into a loop where no recursion is then left",
        interprocedural::tail_recursion::run_linear,
    ),
    Pass::function(
        "tail-recursion",
        "Turn tail and accumulator recursion into loops",
        interprocedural::tail_recursion::run,
    ),
    Pass::function(
        "inline-recursion",
        "Inline a small recursive function into itself",
        interprocedural::inline_recursion::run,
    ),
    Pass::module(
        "inline",
        "Replace calls by the callee's body",
        interprocedural::inline::run,
    )
    .with_options(&[interprocedural::inline::WEIGHT]),
    Pass::module(
        "specialize",
        "Copy a function for calls with useful constant arguments",
        interprocedural::specialize::run,
    ),
    Pass::module(
        "arguments",
        "Propagate constant arguments and results, and drop unused ones",
        interprocedural::arguments::run,
    ),
    Pass::module(
        "program-ranges",
        "Correlate, with ranges that flow through calls and global arrays",
        interprocedural::program_ranges::run,
    ),
    Pass::module(
        "memoize",
        "Remember the results of pure recursions that repeat their calls",
        interprocedural::memoize::run,
    ),
    Pass::module(
        "array-layout",
        "Pad or transpose global arrays to suit the cache",
        interprocedural::layout::run,
    ),
    Pass::module(
        "globals",
        "Make globals constant or local, and remove those never read",
        interprocedural::globals::run,
    ),
];
