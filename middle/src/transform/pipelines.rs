//! The order in which each optimisation level runs the passes.

use crate::pass::OptLevel;

/// Passes that run one after another for one purpose.
type Stage = &'static [&'static str];

/// Makes SSA form and shrinks each function, so that the inliner sees true sizes.
const PREPARE: Stage = &[
    "mem2reg",
    "instcombine",
    "simplifycfg",
    "cse",
    "tail-recursion",
];

/// Removes calls, and what stands between a caller's facts and its callee.
const WHOLE_PROGRAM: Stage = &[
    "inline",
    "specialize",
    "arguments",
    "globals",
    "inline-recursion",
    "sroa",
];

/// Draws the consequences within each function.
const SIMPLIFY: Stage = &[
    "sccp",
    "simplifycfg",
    "instcombine",
    "cse",
    "correlate",
    "jump-threading",
];

/// The same once more, now that loops are final, and with the facts of the whole program.
const SIMPLIFY_AGAIN: Stage = &[
    "sccp",
    "simplifycfg",
    "instcombine",
    "cse",
    "program-ranges",
    "jump-threading",
];

/// Takes work out of loops, and removes loops where it can.
const LOOPS: Stage = &[
    "loop-rotate",
    "instcombine",
    "reassociate",
    "licm",
    "loop-unswitch",
    "loop-peel",
    "exit-values",
    "loop-unroll-full",
    "sroa",
];

/// Settles the shape of each body, while subscripts still tell what may overlap.
const BODIES: Stage = &[
    "dse",
    "dce",
    "simplifycfg",
    "form-switch",
    "range-tests",
    "if-convert",
    "instcombine",
    "reassociate",
    "licm",
    "pre",
    "instcombine",
];

/// Trades the form that is easy to analyse for the one that is quick to run.
const LOWER: Stage = &[
    "loop-widen",
    "loop-reciprocal",
    "loop-reduce",
    "dce",
    "loop-unroll",
    "strength-reduce",
    "instcombine",
    "licm",
    "cse",
    "sink",
];

/// The part of the above that gains most for its time.
const QUICK: Stage = &[
    "loop-rotate",
    "strength-reduce",
    "instcombine",
    "licm",
    "cse",
];

const FINISH: Stage = &["dce", "simplifycfg"];

pub(crate) fn pipeline(level: OptLevel) -> impl Iterator<Item = &'static str> {
    let stages: &[Stage] = match level {
        OptLevel::O0 => &[],
        OptLevel::O1 => &[PREPARE, QUICK, FINISH],
        OptLevel::O2 => &[
            PREPARE,
            WHOLE_PROGRAM,
            SIMPLIFY,
            LOOPS,
            SIMPLIFY_AGAIN,
            BODIES,
            LOWER,
            FINISH,
        ],
    };
    stages.iter().copied().flatten().copied()
}
