//! Records how each branch of the unoptimised IR goes.
//!
//! Every branch first tells the host its condition. The host counts the outcomes and runs a branch
//! predictor on them, so the counts owe nothing to the code that is made of the branch.

use sysyc_backend_riscv as backend;
use sysyc_frontend::Diagnostic;
use sysyc_middle::ir::{
    Builder, FuncId, Function, Inst, Linkage, Module, Signature, Type, UnaryOp,
};
use sysyc_middle::pass::{OptLevel, PassManager, Registry};
use sysyc_simulator::{BranchPredictor, Call, Fault, Host, Stream};

use crate::console::{Console, Failure};
use crate::runtime::Runtime;
use crate::tools::branch_profile::{
    BranchProfile, FunctionProfile, Outcomes, branches, defined, fingerprint,
};
use crate::tools::input::Input;
use crate::tools::runner::{Code, Launcher};

/// No function of SysY or C can have this name.
const PROBE: &str = "profile.branch";

/// Runs the unoptimised `module` on `input`.
pub(super) fn record(
    mut module: Module,
    program: &Input<'_>,
    input: &[u8],
    launcher: &Launcher,
    console: &Console,
) -> Result<BranchProfile, Failure> {
    let probe = module.declare(
        PROBE,
        Signature::new([Type::I32, Type::I32], None),
        Linkage::ExternalReadOnly,
    );
    let (mut functions, mut count) = (Vec::new(), 0);
    for (id, name) in defined(&module) {
        let body = module.body_mut(id).expect("it is defined");
        let (fingerprint, first) = (fingerprint(body, &program.source), count);
        for branch in branches(body) {
            add_probe(body, branch, probe, count);
            count += 1;
        }
        functions.push((name, fingerprint, first..count));
    }

    let options = backend::Options::for_level(OptLevel::O1);
    let pipeline = Registry::default().pipeline(OptLevel::O1);
    PassManager::new(&options.target()).run(&pipeline, &mut module, &mut ())?;
    let machine = backend::compile(&module, &options, &mut ())?;
    let code = match program.settings.c {
        Some(_) => Code::with_hook(&machine, PROBE, program.settings, console)?,
        None => Code::linked_by_us(&machine)?,
    };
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
    Ok(BranchProfile {
        functions: functions.collect(),
    })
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
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, Fault> {
        Host::read(&mut self.runtime, buffer)
    }

    fn write(&mut self, stream: Stream, bytes: &[u8]) -> Result<(), Fault> {
        Host::write(&mut self.runtime, stream, bytes)
    }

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
