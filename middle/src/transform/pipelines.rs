//! The order in which each optimisation level runs the passes.

use crate::pass::OptLevel;

/// Passes that run one after another for one purpose.
type Stage = &'static [&'static str];

/// Makes SSA form and shrinks each function, so that the inliner sees true sizes.
const PREPARE: Stage = &[
    "mem2reg",
    "instcombine",
    "expand-copies",
    "simplifycfg",
    "cse",
    "dead-ends",
    "linear-recursion",
];

/// Removes calls, and what stands between a caller's facts and its callee.
const WHOLE_PROGRAM: Stage = &[
    "modular-product",
    "devirtualize",
    "inline",
    "dead-ends",
    "specialize",
    "arguments",
    "globals",
    "expand-copies",
    "sroa",
    "switch-index",
];

/// Draws the consequences within each function.
const SIMPLIFY: Stage = &["sccp", "simplifycfg", "instcombine", "cse"];

/// Uses what has come to be known of the addresses that are called.
const CALLS: Stage = &["direct-calls", "null-checks"];

/// Takes objects off the heap. One that only another held is found when that one has been split.
const OBJECTS: Stage = &[
    "simplifycfg",
    "cse",
    "instcombine",
    "simplifycfg",
    "heap-to-stack",
    "instcombine",
    "sroa",
];

/// Removes whole loops and iterations, while they are still as they were written.
const SHORTCUTS: Stage = &[
    "instcombine",
    "dce",
    "loop-simplify",
    "subscripts",
    "licm",
    "loop-last-round",
    "loop-steady",
    "loop-hoist",
    "loop-sink",
    "recurrences",
    "modular-product",
    "bit-operations",
    "correlate",
    "jump-threading",
    "instcombine",
    "simplifycfg",
];

/// Reorders nests, which needs the tests of their loops at the top.
const NESTS: Stage = &[
    "loop-simplify",
    "loop-normalize",
    "loop-fuse",
    "loop-distribute",
    "loop-interchange",
    "array-layout",
    "loop-parallelize",
    "loop-vectorize",
    "loop-tile",
    "loop-jam",
    "loop-split",
];

/// Comes after calls have been hoisted and merged, since a memoised function no longer looks pure.
const RECURSION: Stage = &[
    "memoize",
    "tail-recursion",
    "inline-recursion",
    "loop-simplify",
    "loop-rotate",
];

/// Loops are final now, so this is the time for the facts of the whole program.
const CORRELATE: Stage = &["globals", "program-ranges", "jump-threading"];

/// Takes work out of loops, and removes loops where it can.
const LOOPS: Stage = &[
    "loop-rotate",
    "instcombine",
    "reassociate",
    "licm",
    "loop-unswitch",
    "loop-peel",
    "exit-values",
    "bit-counts",
    "loop-unroll-full",
    "sroa",
];

/// Settles the shape of each body, while subscripts still tell what may overlap.
const BODIES: Stage = &[
    "dse",
    "merge-bytes",
    "dce",
    "simplifycfg",
    "form-switch",
    "range-tests",
    "if-convert",
    "instcombine",
    "reassociate",
    "loop-simplify",
    "licm",
    "pre",
    "instcombine",
    "heap-to-stack",
    "sroa",
];

/// Trades the form that is easy to analyse for the one that is quick to run.
const LOWER: Stage = &[
    "array-regroup",
    "loop-simplify",
    "loop-widen",
    "loop-reciprocal",
    "extend-counters",
    "instcombine",
    "loop-simplify",
    "loop-reduce",
    "dce",
    "loop-simplify",
    "loop-unroll",
    "strength-reduce",
    "instcombine",
    "demanded-bits",
    "pool-constants",
    "licm",
    "cse",
    "sink",
];

/// The part of the above that gains most for its time.
const QUICK: Stage = &[
    "tail-recursion",
    "loop-simplify",
    "loop-rotate",
    "strength-reduce",
    "instcombine",
    "licm",
    "cse",
];

const FINISH: Stage = &["dce", "simplifycfg"];

pub(crate) fn level(level: OptLevel) -> Vec<&'static str> {
    let stages: &[Stage] = match level {
        OptLevel::O0 => &[],
        OptLevel::O1 => &[PREPARE, QUICK, FINISH],
        _ => &[
            PREPARE,
            WHOLE_PROGRAM,
            SIMPLIFY,
            CALLS,
            OBJECTS,
            OBJECTS,
            SHORTCUTS,
            NESTS,
            LOOPS,
            RECURSION,
            SIMPLIFY,
            CORRELATE,
            BODIES,
            LOWER,
            FINISH,
        ],
    };
    stages.concat()
}
