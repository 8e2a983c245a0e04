//! The profile that guides optimisation: how each branch of the unoptimised IR went.
//!
//! To record it, every branch first tells the host its condition. The host counts the outcomes and
//! runs a branch predictor on them, so the counts owe nothing to the code that is made of the branch.
//! To use it, each branch is given [`Odds`], from which the passes draw frequencies and trip counts.
//! Odds never change what a program means, so a wrong profile can only cost time.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use sysyc_backend_riscv as backend;
use sysyc_frontend::{Diagnostic, Source};
use sysyc_middle::ir::{
    Builder, FuncId, Function, Inst, InstData, Linkage, Module, Odds, Signature, Type, UnaryOp,
};
use sysyc_middle::pass::{OptLevel, PassManager, Registry};
use sysyc_simulator::{BranchPredictor, Call, Fault, Host};

use crate::failure::Failure;
use crate::runner::{Code, Launcher};
use crate::runtime::Runtime;
use crate::stored::Stored;

/// No SysY function can have this name.
const PROBE: &str = "profile.branch";
/// A warning names no more functions than this.
const MAX_NAMED: usize = 5;

#[derive(Serialize, Deserialize)]
pub(crate) struct BranchProfile {
    functions: BTreeMap<String, FunctionProfile>,
}

impl Stored for BranchProfile {
    const FORMAT: &str = "sysyc-profile";
    const VERSION: u32 = 1;
    const WRITER: &str = "sysyc profile --save";
}

#[derive(Serialize, Deserialize)]
struct FunctionProfile {
    /// See [`fingerprint`].
    fingerprint: String,
    /// In the order of the source.
    branches: Vec<Outcomes>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Outcomes {
    /// The times that the condition held.
    held: u64,
    failed: u64,
    mispredicted: u64,
}

impl Outcomes {
    fn odds(self) -> Option<Odds> {
        let total = self.held as f64 + self.failed as f64;
        let percent = |count: u64| (100.0 * count as f64 / total).round() as u8;
        // Only what never happened is given no chance at all.
        let (least, most) = (u8::from(self.held > 0), 100 - u8::from(self.failed > 0));
        let odds = Odds::from_percent(percent(self.held).clamp(least, most));
        (total > 0.0).then(|| odds.with_miss_percent(percent(self.mispredicted)))
    }
}

fn branches(body: &Function) -> Vec<Inst> {
    let is_branch = |&inst: &Inst| matches!(body.data(inst), InstData::Branch { .. });
    let mut branches: Vec<Inst> = body.all_insts().filter(is_branch).collect();
    branches.sort_by_key(|&it| body.span(it));
    branches
}

/// The FNV-1a hash of the text of each branch, without white space. So a profile outlives edits
/// that leave a function's conditions as they were.
fn fingerprint(body: &Function, source: &Source) -> String {
    let texts = branches(body)
        .into_iter()
        .map(|it| source.text().get(body.span(it).range()).unwrap_or_default());
    let bytes = texts.flat_map(|text| {
        text.bytes()
            .filter(|it| !it.is_ascii_whitespace())
            .chain([0])
    });
    let hash = bytes.fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    });
    format!("{hash:016x}")
}

fn defined(module: &Module) -> Vec<(FuncId, String)> {
    module
        .bodies()
        .map(|(id, _)| (id, module.declaration(id).name.clone()))
        .collect()
}

impl BranchProfile {
    /// Runs the unoptimised `module` on `input`.
    pub(super) fn record(
        mut module: Module,
        source: &Source,
        input: &[u8],
        launcher: &Launcher,
    ) -> Result<Self, Failure> {
        let probe = module.declare(
            PROBE,
            Signature::new([Type::I32, Type::I32], None),
            Linkage::ExternalReadOnly,
        );
        let (mut functions, mut count) = (Vec::new(), 0);
        for (id, name) in defined(&module) {
            let body = module.body_mut(id).expect("it is defined");
            let (fingerprint, first) = (fingerprint(body, source), count);
            for branch in branches(body) {
                add_probe(body, branch, probe, count);
                count += 1;
            }
            functions.push((name, fingerprint, first..count));
        }

        let options = backend::Options::for_level(OptLevel::O1);
        let pipeline = Registry::default().pipeline(OptLevel::O1);
        PassManager::new(&options.target()).run(&pipeline, &mut module, &mut ())?;
        let code = Code::linked_by_us(&backend::compile(&module, &options, &mut ())?)?;
        let mut recorder = Recorder {
            runtime: Runtime::new(input),
            predictor: BranchPredictor::default(),
            outcomes: vec![Outcomes::default(); count],
        };
        // The program is known to end, and the probes add steps.
        let simulator = launcher
            .simulator(code.program().expect("it is linked"))
            .max_steps(u64::MAX);
        let outcome = simulator.run(&mut recorder);
        outcome.map_err(|trap| {
            Failure::Environment(Diagnostic::error(format!(
                "cannot count the branches: {trap}"
            )))
        })?;

        let functions = functions.into_iter().map(|(name, fingerprint, numbers)| {
            let branches = recorder.outcomes[numbers].to_vec();
            (
                name,
                FunctionProfile {
                    fingerprint,
                    branches,
                },
            )
        });
        Ok(Self {
            functions: functions.collect(),
        })
    }

    /// Gives odds to the branches of the unoptimised `module`. If the profile does not fit some
    /// function, that one gets none, and there is a warning.
    pub(crate) fn apply(&self, module: &mut Module, source: &Source) -> Option<Diagnostic> {
        let mut stale = Vec::new();
        for (id, name) in defined(module) {
            let body = module.body_mut(id).expect("it is defined");
            let branches = branches(body);
            let fits = |it: &&FunctionProfile| {
                it.branches.len() == branches.len() && it.fingerprint == fingerprint(body, source)
            };
            let Some(profile) = self.functions.get(&name).filter(fits) else {
                stale.push(format!("`{name}`"));
                continue;
            };
            for (branch, outcomes) in branches.into_iter().zip(&profile.branches) {
                let mut data = body.data(branch).clone();
                if let InstData::Branch { odds, .. } = &mut data {
                    *odds = outcomes.odds();
                }
                body.set_terminator(body.block_of(branch), data, body.span(branch));
            }
        }
        let more = if stale.len() > MAX_NAMED {
            " and others"
        } else {
            ""
        };
        stale.truncate(MAX_NAMED);
        let warning = Diagnostic::warning(format!(
            "the profile of {} is stale, and is not used for {}{more}",
            source.name(),
            stale.join(", ")
        ));
        (!stale.is_empty()).then(|| warning.help("`sysyc profile --save` makes a new one"))
    }
}

fn add_probe(body: &mut Function, branch: Inst, probe: FuncId, number: usize) {
    let condition = body
        .data(branch)
        .operand(0)
        .expect("a branch has a condition");
    let mut builder = Builder::before(body, branch);
    let arguments = [
        builder.constant(number as i32),
        builder.unary(UnaryOp::ZExt, Type::I32, condition),
    ];
    builder.call(probe, None, &arguments);
}

/// The runtime, with the probe as one more function.
struct Recorder<'a> {
    runtime: Runtime<'a>,
    predictor: BranchPredictor,
    outcomes: Vec<Outcomes>,
}

impl Host for Recorder<'_> {
    fn call(&mut self, name: &str, call: &mut Call<'_>) -> Result<(), Fault> {
        if name != PROBE {
            return self.runtime.call(name, call);
        }
        let (number, holds) = (call.word(0)? as u32, call.word(1)? != 0);
        if let Some(outcomes) = self.outcomes.get_mut(number as usize) {
            outcomes.held += u64::from(holds);
            outcomes.failed += u64::from(!holds);
            outcomes.mispredicted += u64::from(self.predictor.mispredicts(number, holds));
        }
        Ok(())
    }
}
