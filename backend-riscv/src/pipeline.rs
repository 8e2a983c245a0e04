//! The passes of the back end in their order, and the loop that runs them.

use crate::mir::{Function, MachineModule, Names, RegSet};
use crate::{Options, constants, frame, isel, layout, out_of_ssa, regalloc};
use cranelift_entity::{PrimaryMap, SecondaryMap};
use sysyc_middle::ir::{FuncId, Module};
use sysyc_middle::pass::{
    InternalError, Observer, PassInfo, RemarkKind, Report, guard, run_observed,
};

/// What a pass is given besides its function.
struct Context<'a> {
    options: &'a Options,
    report: &'a mut Report,
    function_name: &'a str,
    /// What a call may change, for each function that has its registers.
    clobbers: &'a mut SecondaryMap<FuncId, Option<RegSet>>,
}

/// A pass over one machine function at a time. Optional ones run only when optimising.
struct Pass {
    info: PassInfo,
    run: fn(&mut Function, &mut Context),
}

const ISEL: PassInfo = PassInfo::required(
    "isel",
    "Selects instructions, folding immediates, addresses and comparisons",
);

const PIPELINE: &[Pass] = &[
    Pass {
        info: PassInfo::required("out-of-ssa", "Replaces phis by as few copies as it can"),
        run: |function, _| out_of_ssa::run(function),
    },
    Pass {
        info: PassInfo::required(
            "constants",
            "Decides where constants and addresses are computed",
        ),
        run: |function, context| constants::run(function, context.options.optimize),
    },
    Pass {
        info: PassInfo::required(
            "regalloc",
            "Allocates registers, by linear scan or colouring",
        ),
        run: allocate_registers,
    },
    Pass {
        info: PassInfo::required(
            "frame",
            "Lays out the stack frame, on the paths that need one",
        ),
        run: |function, context| frame::run(function, context.options.optimize),
    },
    Pass {
        info: PassInfo::required("relax", "Lengthens the branches that do not reach"),
        run: |function, _| layout::relax::run(function),
    },
];

/// The passes of the back end, in the order in which they run.
pub const PASSES: &[PassInfo] = &{
    let mut passes = [ISEL; PIPELINE.len() + 1];
    let mut index = 0;
    while index < PIPELINE.len() {
        passes[index + 1] = PIPELINE[index].info;
        index += 1;
    }
    passes
};

/// Turns a well-formed module into machine code, showing each pass to `observer`.
///
/// # Errors
/// If a pass panics, or if [`Options::verify`] finds fault with its work.
pub fn compile(
    module: &Module,
    options: &Options,
    observer: &mut dyn Observer<MachineModule>,
) -> Result<MachineModule, InternalError> {
    let mut machine = MachineModule {
        isa: options.isa,
        functions: Vec::new(),
        data: PrimaryMap::new(),
        names: Names::default(),
    };
    run_observed(observer, ISEL, &mut machine, |machine, report| {
        report.changed = true;
        select(module, options, machine)
    })?;
    let mut clobbers = SecondaryMap::new();
    for pass in PIPELINE
        .iter()
        .filter(|it| options.optimize || !it.info.optional)
    {
        run_observed(observer, pass.info, &mut machine, |machine, report| {
            report.changed = true;
            for function in &mut machine.functions {
                let (function_name, _) = machine.names.function(function.id);
                let mut context = Context {
                    options,
                    report,
                    function_name,
                    clobbers: &mut clobbers,
                };
                guard(pass.info.name, Some(function_name), || {
                    (pass.run)(function, &mut context)
                })?;
            }
            Ok(())
        })?;
    }
    Ok(machine)
}

fn select(
    module: &Module,
    options: &Options,
    machine: &mut MachineModule,
) -> Result<(), InternalError> {
    let program = guard(ISEL.name, None, || {
        isel::Program::new(module, options, machine)
    })?;
    for (id, body) in isel::callees_first(module) {
        let name = Some(module.declaration(id).name.as_str());
        machine
            .functions
            .push(guard(ISEL.name, name, || program.select(id, body))?);
    }
    Ok(())
}

fn allocate_registers(function: &mut Function, context: &mut Context) {
    if context.options.optimize {
        for site in function.calls.values_mut() {
            site.clobbers = context.clobbers[site.callee].unwrap_or(site.clobbers);
        }
    }
    for note in regalloc::allocate(function, context.options) {
        let (counter, what, how) = match note.is_recomputed {
            true => ("constants recomputed", "this constant", "computed again"),
            false => ("values spilled", "this value", "reloaded from the stack"),
        };
        let places = if note.reloads == 1 { "place" } else { "places" };
        let message = format_args!(
            "{what} does not keep its register: it is {how} in {} {places}",
            note.reloads
        );
        (context.report).remark(
            RemarkKind::Missed,
            context.function_name,
            note.span,
            message,
        );
        context.report.count(counter, 1);
    }
    context.clobbers[function.id] = Some(regalloc::clobbers(function));
}
