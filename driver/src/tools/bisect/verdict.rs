//! Who is to blame, and how that is told.

use sysyc_middle::export::Listing;

use crate::compilation::{PassRun, diff};

pub(super) enum Verdict {
    /// Every stage does what the unoptimised program does.
    NoFault,
    Pass(Accusation),
    MachinePass(Accusation),
    /// The machine code is wrong, as described, with no optional pass of the back end.
    MachineCode(String),
}

pub(super) struct Accusation {
    pub(super) run: PassRun,
    /// How the code misbehaves after it.
    pub(super) evidence: String,
    /// The code before and after it, if it left any.
    pub(super) change: Option<[Vec<Listing>; 2]>,
}

impl Verdict {
    pub(super) fn text(&self, color: bool) -> String {
        const IR_IS_RIGHT: &str = "The IR is right after every pass";
        match self {
            Self::NoFault => {
                format!("No fault found. {IR_IS_RIGHT}, and so is the machine code.\n")
            }
            Self::Pass(accusation) => accusation.text(color),
            Self::MachinePass(accusation) => {
                format!(
                    "{IR_IS_RIGHT}, but the machine code is wrong.\n{}",
                    accusation.text(color)
                )
            }
            Self::MachineCode(evidence) => format!(
                "{IR_IS_RIGHT}, but the machine code is wrong.\n{evidence}\n\n\
                 No optional pass of the back end is to blame. That leaves its required steps, \
                 the assembler and the runtime.\n"
            ),
        }
    }
}

impl Accusation {
    fn text(&self, color: bool) -> String {
        let Self { run, evidence, .. } = self;
        let mut text = format!("The guilty pass is `{run}`.\n{evidence}\n");
        if let Some([before, after]) = &self.change {
            text += &format!("\n{}", diff::unified(before, after, run, color));
        }
        if run.pass.optional {
            text += &format!(
                "\n`--opt-bisect-limit={}` stops before it, and `--disable-pass={run}` leaves it out.\n",
                run.position - 1
            );
        }
        text
    }
}
