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
const INLINE: Stage = &["inline", "sccp", "simplifycfg", "instcombine"];
const LOOPS: Stage = &[
    "loop-rotate",
    "instcombine",
    "licm",
    "loop-unroll-full",
    "cse",
    "licm",
    "instcombine",
    "dce",
];
const LOWER: Stage = &[
    "loop-reduce",
    "dce",
    "loop-unroll",
    "instcombine",
    "strength-reduce",
    "cse",
    "licm",
    "instcombine",
];
const FINISH: Stage = &["dce", "simplifycfg"];

pub(crate) fn pipeline(level: OptLevel) -> impl Iterator<Item = &'static str> {
    let stages: &[Stage] = match level {
        OptLevel::O0 => &[],
        OptLevel::O1 => &[
            PREPARE,
            &[
                "loop-rotate",
                "licm",
                "strength-reduce",
                "instcombine",
                "cse",
            ],
            FINISH,
        ],
        OptLevel::O2 => &[PREPARE, INLINE, LOOPS, LOWER, FINISH],
    };
    stages.iter().copied().flatten().copied()
}
