//! The passes of the back end in their order, and the loop that runs them.
//!
//! A pass sees one function and nothing of the others, so those of a large module are shared among threads.

use crate::mir::{Function, MachineModule, Names};
use crate::optimize::{combine, cse, narrow, phi_overlap, returns};
use crate::regalloc::Clobbers;
use crate::schedule::overlap::Pipelined;
use crate::verify::{self, Verdict};
use crate::{
    Options, constants, demote, forward_copies, frame, idle_transfers, isel, layout, legalize,
    out_of_ssa, regalloc, schedule,
};
use cranelift_entity::PrimaryMap;
use std::cmp::Reverse;
use sysyc_middle::ir::Module;
use sysyc_middle::pass::{
    InternalError, Jobs, Observer, PassInfo, RemarkKind, Report, guard, run_observed,
};

/// What a pass is given besides its function.
struct Context<'a> {
    options: &'a Options,
    report: &'a mut Report,
    function_name: &'a str,
    names: &'a Names,
    /// What calls change, if the pass goes from callees to callers.
    clobbers: Option<&'a Clobbers>,
}

/// Compares a function before and after a pass.
type Check = fn(&Function, &Function, &Options) -> Verdict;

/// A pass over one machine function at a time. Optional ones run only when optimising.
struct Pass {
    info: PassInfo,
    run: fn(&mut Function, &mut Context),
    check: Option<Check>,
    /// Whether a function waits for what the pass finds out about its callees.
    is_bottom_up: bool,
}

impl Pass {
    const fn required(
        name: &'static str,
        summary: &'static str,
        run: fn(&mut Function, &mut Context),
    ) -> Pass {
        Pass {
            info: PassInfo::required(name, summary),
            run,
            check: None,
            is_bottom_up: false,
        }
    }

    const fn optional(
        name: &'static str,
        summary: &'static str,
        run: fn(&mut Function, &mut Context),
    ) -> Pass {
        Pass {
            info: PassInfo::optional(name, summary),
            run,
            check: None,
            is_bottom_up: false,
        }
    }

    const fn bottom_up(self) -> Pass {
        Pass {
            is_bottom_up: true,
            ..self
        }
    }

    const fn checked_by(self, check: Check) -> Pass {
        Pass {
            check: Some(check),
            ..self
        }
    }
}

const ISEL: PassInfo = PassInfo::required(
    "isel",
    "Selects instructions, folding immediates, addresses and comparisons",
);

const ORDER_FUNCTIONS: PassInfo = PassInfo::optional(
    "order-functions",
    "Puts functions that run together side by side, and cold ones last",
);

const PIPELINE: &[Pass] = &[
    Pass::required(
        "vector-regalloc",
        "Allocates vector registers, in groups of the advised size if they fit",
        |function, _| regalloc::vector::run(function),
    )
    .checked_by(|before, after, _| verify::check_vectors(before, after)),
    Pass::optional(
        "split-returns",
        "Gives each path a return of its own",
        |function, _| returns::split_returns(function),
    ),
    Pass::optional(
        "sibling-calls",
        "Turns a call before a return into a jump",
        |function, context| {
            let count = returns::make_tail_calls(function);
            context.report.count("calls made jumps", count);
        },
    ),
    Pass::optional(
        "narrow",
        "Drops sign extensions that nothing needs",
        |function, context| {
            if !context.options.isa.is_rv32() {
                narrow::run(function)
            }
        },
    ),
    Pass::optional(
        "combine",
        "Merges pairs of instructions, into those of Zba and Zbb too",
        |function, context| combine::run(function, context.options.isa),
    ),
    Pass::optional(
        "machine-cse",
        "Shares and hoists what selection repeated",
        |function, _| cse::run(function),
    ),
    Pass::optional(
        "phi-overlap",
        "Lets a phi share a register with its next value",
        |function, _| phi_overlap::run(function),
    ),
    Pass::optional(
        "software-pipeline",
        "Overlaps the iterations of small loops",
        pipeline_loops,
    ),
    Pass::required(
        "demote",
        "Moves long-lived values to the stack in a function too large to track them all",
        |function, context| {
            context
                .report
                .count("values demoted", demote::run(function))
        },
    ),
    Pass::required(
        "out-of-ssa",
        "Replaces phis by as few copies as it can",
        |function, _| out_of_ssa::run(function),
    ),
    Pass::required(
        "constants",
        "Decides where constants and addresses are computed",
        |function, context| constants::run(function, context.options.optimize),
    ),
    Pass::optional(
        "preschedule",
        "Orders instructions to hide latency, within the registers there are",
        |function, context| schedule::run(function, context.options.core.model()),
    )
    .checked_by(|before, after, _| verify::check_schedule(before, after)),
    Pass::required(
        "regalloc",
        "Allocates registers, by linear scan or by colouring",
        allocate_registers,
    )
    .bottom_up()
    .checked_by(|before, after, options| {
        verify::check_allocation(before, after, options.allocatable)
    }),
    Pass::optional(
        "idle-transfers",
        "Drops spills, reloads and constants that change nothing",
        |function, context| {
            let count = idle_transfers::run(function);
            context.report.count("transfers dropped", count);
        },
    ),
    Pass::required(
        "frame",
        "Builds the stack frame, on the paths that need one",
        |function, context| frame::run(function, context.options.optimize),
    ),
    Pass::optional(
        "layout",
        "Orders and copies blocks so that frequent paths fall through",
        |function, _| layout::run(function),
    ),
    Pass::optional(
        "forward-copies",
        "Reads a value from the source of its copy",
        |function, _| forward_copies::run(function),
    ),
    Pass::optional(
        "schedule",
        "Orders the final instructions for the core",
        |function, context| schedule::run(function, context.options.core.model()),
    )
    .checked_by(|before, after, _| verify::check_schedule(before, after)),
    Pass::required(
        "relax",
        "Lengthens the branches that do not reach",
        |function, context| layout::relax::run(function, context.options.isa, context.names),
    ),
];

/// The passes of the back end, in the order in which they run.
pub const PASSES: &[PassInfo] = &{
    let mut passes = [ORDER_FUNCTIONS; PIPELINE.len() + 2];
    passes[0] = ISEL;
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
        is_for_venus: options.venus,
        functions: Vec::new(),
        data: PrimaryMap::new(),
        names: Names::default(),
    };
    let jobs = options.jobs.for_size(module.size());
    run_observed(observer, ISEL, &mut machine, |machine, report| {
        report.changed = true;
        let module = guard(ISEL.name, None, || legalize::run(module, options))?;
        let module = module.map_err(|it| InternalError::new(ISEL.name, None, it))?;
        select(&module, options, jobs, machine, report)
    })?;
    if options.verify {
        verify_pass(ISEL, &machine, options, None)?;
    }

    let mut fingerprints = observer.wants_changes().then(|| fingerprints_of(&machine));
    for pass in PIPELINE
        .iter()
        .filter(|it| options.optimize || !it.info.optional)
    {
        let check = pass.check.filter(|_| options.verify);
        let before = check.map(|check| (check, machine.functions.clone()));
        run_observed(observer, pass.info, &mut machine, |machine, report| {
            run_pass(pass, options, jobs, machine, report)?;
            if let Some(old) = &mut fingerprints {
                let new = fingerprints_of(machine);
                report.changed = *old != new;
                *old = new;
            }
            Ok(())
        })?;
        if options.verify {
            verify_pass(pass.info, &machine, options, before)?;
        }
    }
    if options.optimize {
        run_observed(
            observer,
            ORDER_FUNCTIONS,
            &mut machine,
            |machine, report| {
                report.changed = guard(ORDER_FUNCTIONS.name, None, || {
                    layout::functions::run(machine)
                })?;
                Ok(())
            },
        )?;
    }
    Ok(machine)
}

fn run_pass(
    pass: &Pass,
    options: &Options,
    jobs: Jobs,
    machine: &mut MachineModule,
    report: &mut Report,
) -> Result<(), InternalError> {
    let (names, functions) = (&machine.names, &mut machine.functions);
    let clobbers = (pass.is_bottom_up && options.optimize).then(|| Clobbers::new(functions));
    let clobbers = clobbers.as_ref();
    let rank = |it: &&mut Function| {
        let height = clobbers.map(|clobbers| clobbers.height(it.id));
        (height, Reverse(it.order.len()))
    };
    jobs.for_each(functions.iter_mut(), rank, report, |function, report| {
        let function_name = &names.function(function.id).text;
        let mut context = Context {
            options,
            report,
            function_name,
            names,
            clobbers,
        };
        let outcome = guard(pass.info.name, Some(function_name), || {
            (pass.run)(function, &mut context)
        });
        // Even after a panic, no caller is left waiting.
        clobbers.inspect(|it| it.settle(function.id, None));
        outcome
    })
}

fn fingerprints_of(machine: &MachineModule) -> Vec<u64> {
    machine
        .functions
        .iter()
        .map(Function::fingerprint)
        .collect()
}

/// Verifies what `pass` left, and compares it with the functions as they were, if given.
fn verify_pass(
    pass: PassInfo,
    machine: &MachineModule,
    options: &Options,
    before: Option<(Check, Vec<Function>)>,
) -> Result<(), InternalError> {
    for (position, function) in machine.functions.iter().enumerate() {
        let name = Some(machine.names.function(function.id).text.as_str());
        let verdict = guard(pass.name, name, || {
            verify::check_structure(function)?;
            (before.as_ref()).map_or(Ok(()), |(check, old)| {
                check(&old[position], function, options)
            })
        })?;
        verdict.map_err(|fault| InternalError::new(pass.name, name, fault))?;
    }
    Ok(())
}

fn select(
    module: &Module,
    options: &Options,
    jobs: Jobs,
    machine: &mut MachineModule,
    report: &mut Report,
) -> Result<(), InternalError> {
    let program = guard(ISEL.name, None, || {
        isel::Program::new(module, options, machine)
    })?;
    let bodies = isel::callees_first(module);
    let mut selected: Vec<Option<Function>> = bodies.iter().map(|_| None).collect();
    jobs.for_each(
        bodies.into_iter().zip(&mut selected),
        |((_, body), _)| Reverse(body.size()),
        report,
        |((id, body), selected), _| {
            let name = Some(module.declaration(id).name.as_str());
            *selected = Some(guard(ISEL.name, name, || program.select(id, body))?);
            Ok(())
        },
    )?;
    machine.functions = selected.into_iter().flatten().collect();
    Ok(())
}

fn pipeline_loops(function: &mut Function, context: &mut Context) {
    for Pipelined {
        span,
        before,
        after,
    } in schedule::overlap::run(function, context.options)
    {
        let message =
            format_args!("pipelined: an iteration takes {after} cycles in place of {before}");
        (context.report).remark(RemarkKind::Applied, context.function_name, span, message);
        context.report.count("loops pipelined", 1);
    }
}

fn allocate_registers(function: &mut Function, context: &mut Context) {
    context.clobbers.inspect(|it| it.narrow_calls(function));
    for note in regalloc::allocate(function, context.options) {
        let (counter, message) = match note.is_recomputed {
            true => (
                "constants recomputed",
                "a constant or address is computed again at each use, to free its register",
            ),
            false => (
                "values spilled",
                "a value is spilled to the stack: too few registers are free while it lives",
            ),
        };
        (context.report).remark(
            RemarkKind::Missed,
            context.function_name,
            note.span,
            message,
        );
        context.report.count(counter, 1);
    }
    // A call through the linker's table may reach another definition.
    if let Some(clobbers) = context.clobbers
        && context.names.function(function.id).binds_locally
    {
        clobbers.settle(function.id, Some(function.clobbers));
    }
}
