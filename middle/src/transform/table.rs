//! Every built-in pass, by name.

use super::{
    closed_forms, interprocedural, iterations, loops, memory, nests, scalar, strength_reduce,
    support,
};
use crate::pass::Pass;

/// Each row is a constructor of [`Pass`] with its name and body, then its summary and its settings.
/// A pass that reads other bodies than the one that it edits must be a `module` pass.
macro_rules! passes {
    ($($kind:ident($name:literal, $run:path): $summary:literal $(.$set:ident($($to:expr)?))*;)*) => {
        &[$(Pass::$kind($name, $summary, $run).isolated()$(.$set($($to)?))*),*]
    };
}

pub(crate) const PASSES: &[Pass] = passes! {
    function("instcombine", scalar::instcombine::run):
        "Fold constants and apply algebraic identities".idempotent();
    function("simplifycfg", scalar::simplifycfg::run):
        "Decide constant branches; merge and skip blocks".idempotent();
    function("sccp", scalar::sccp::run):
        "Propagate constants through branches and loops".idempotent();
    function("dce", scalar::dce::run):
        "Remove code, branches and loops that have no effect".idempotent();
    function("cse", scalar::cse::run):
        "Reuse values that were already computed or loaded".idempotent();
    function("correlate", scalar::correlate::run):
        "Decide comparisons and simplify divisions by the ranges of values";
    function("jump-threading", scalar::jump_threading::run):
        "Skip a branch on the paths where its outcome is known";
    function("reassociate", scalar::reassociate::run):
        "Regroup integer expressions so that more of them is invariant".idempotent();
    function("if-convert", scalar::if_convert::run):
        "Replace unpredictable branches by selects";
    function("form-switch", scalar::form_switch::run):
        "Turn a chain of tests of one value into a switch";
    function("switch-index", scalar::switch_index::run):
        "Switch on the index of a constant table, and not on its entry";
    function("range-tests", scalar::range_tests::run):
        "Test a lower and an upper bound by one comparison";
    function("demanded-bits", scalar::demanded_bits::run):
        "Drop masks and extensions whose work no user looks at";
    function("sink", scalar::sink::run):
        "Move computations down to where they run least often";
    function("strength-reduce", strength_reduce::run):
        "Reduce induction expressions, subscripts, and arithmetic with constants";
    function("mem2reg", memory::mem2reg::run):
        "Turn local variables into SSA values";
    function("sroa", memory::sroa::run):
        "Split local arrays and aggregates into scalars".idempotent();
    function("expand-copies", memory::copies::run):
        "Replace short copies and fills by loads and stores".idempotent();
    function("subscripts", memory::subscripts::run):
        "Give extents to the subscripts of globals and locals".idempotent();
    function("merge-bytes", memory::merge_bytes::run):
        "Load, store or swap a whole number in place of its bytes";
    function("pre", memory::pre::run):
        "Reuse what most paths, or the previous iteration, loaded or computed";
    function("dse", memory::dse::run):
        "Remove stores that change nothing or are never read";
    function("loop-simplify", support::loop_form::run):
        "Give each loop a preheader, one latch and an exit block".idempotent();
    function("loop-rotate", loops::rotate::run):
        "Move a loop's test to its end".idempotent();
    function("licm", loops::licm::run):
        "Hoist invariants, and keep locations in registers through loops".idempotent();
    function("loop-unswitch", loops::unswitch::run):
        "Test invariant conditions before the loop";
    function("loop-peel", loops::peel::run):
        "Run a special first iteration before the loop";
    function("exit-values", loops::exit_values::run):
        "Compute the results of counted loops in closed form";
    function("loop-widen", loops::widen::run):
        "Fill and copy arrays 64 bits at a time";
    function("loop-reciprocal", loops::reciprocal::run):
        "Multiply by the reciprocal of a divisor that a loop does not change";
    function("extend-counters", loops::extend::run):
        "Reckon 32-bit counters and subscripts in 64 bits, where they do not wrap";
    function("loop-reduce", loops::reduce::run):
        "Replace subscripts and products in loops by running sums";
    function("loop-unroll-full", loops::unroll::run_full):
        "Replace short loops of known length by their iterations";
    function("loop-unroll", loops::unroll::run):
        "Unroll loops: fully, or in part with a run-time trip count"
        .with_options(&[loops::unroll::FACTOR]);
    function("loop-last-round", iterations::last_iteration::run):
        "Run only the last of iterations that overwrite one another";
    function("loop-steady", iterations::steady::run):
        "Skip the remaining iterations once an iteration changes nothing";
    function("loop-hoist", iterations::hoist::run):
        "Run once an inner loop that always computes the same";
    function("loop-sink", scalar::sink::run):
        "Another name for sink";
    function("recurrences", closed_forms::recurrences::run):
        "Solve repeated halving, doubling and modular addition";
    function("bit-operations", closed_forms::bits::run):
        "Find the bit operations and shifts that loops and tables spell";
    function("bit-counts", closed_forms::bit_counts::run):
        "Count bits at once where a loop uses them up one by one";
    module("modular-product", closed_forms::modular_product::run):
        "Multiply once where a modular product is built by doubling";
    function("loop-normalize", nests::normalize::run):
        "Give a nest counters of 32 bits and subscripts, by proof or behind one test";
    function("loop-fuse", nests::fuse::run):
        "Make one loop of two that visit the same elements";
    function("loop-distribute", nests::distribute::run):
        "Cut an outer loop apart, to leave a nest that can be interchanged";
    function("loop-interchange", nests::interchange::run):
        "Swap nested loops, so that the inner one walks along rows";
    module("loop-parallelize", nests::parallelize::run):
        "Share independent iterations among threads".with_options(&[nests::parallelize::WORK]);
    function("loop-vectorize", nests::vectorize::run):
        "Run many iterations side by side, on a machine with vectors";
    function("loop-tile", nests::tile::run):
        "Run a nest in strips that stay in the cache";
    function("loop-jam", nests::jam::run):
        "Unroll an outer loop and fuse the copies of the inner one";
    function("loop-split", nests::split::run):
        "Cut the range of a counter to remove boundary and triangle tests";
    function("linear-recursion", interprocedural::tail_recursion::run_linear):
        "Turn recursion into a loop where no recursion is then left";
    function("tail-recursion", interprocedural::tail_recursion::run):
        "Turn tail and accumulator recursion into loops";
    function("inline-recursion", interprocedural::inline_recursion::run):
        "Inline a small recursive function into itself";
    module("inline", interprocedural::inline::run):
        "Replace calls by the callee's body".with_options(&[interprocedural::inline::WEIGHT]);
    module("dead-ends", interprocedural::dead_ends::run):
        "Cut off what follows calls that never return, and expect them not to run";
    module("direct-calls", interprocedural::direct_calls::run):
        "Call a function by its name where its address is known, and perhaps inline it";
    module("devirtualize", interprocedural::devirtualize::run):
        "Call the few functions of a constant table by name";
    module("heap-to-stack", interprocedural::heap_to_stack::run):
        "Make a local of an allocated object that does not escape";
    module("null-checks", interprocedural::null_checks::run):
        "Decide the tests for null of addresses that never are";
    module("pool-constants", interprocedural::pool_constants::run):
        "Load the constants that would take long to build";
    module("specialize", interprocedural::specialize::run):
        "Copy a function for calls with useful constant arguments";
    module("arguments", interprocedural::arguments::run):
        "Propagate constant arguments and results, and drop unused ones";
    module("program-ranges", interprocedural::program_ranges::run):
        "Correlate, with ranges that flow through calls and global arrays";
    module("memoize", interprocedural::memoize::run):
        "Remember the results of pure recursions that repeat their calls";
    module("array-layout", interprocedural::layout::run):
        "Pad or transpose global arrays to suit the cache";
    module("array-regroup", interprocedural::layout::regroup::run):
        "Interleave global arrays that are reached by the same scattered subscripts";
    module("globals", interprocedural::globals::run):
        "Make globals constant or local, and remove those never read";
};
