//! Runs the phases, as far as the options need.
//!
//! Lowering stands apart from the rest, so that a tool can keep the unoptimised IR or give it a profile.

use std::time::Instant;

use sysyc_backend_riscv::{self as backend, MachineModule};
use sysyc_frontend::{Diagnostic, Diagnostics, Source};
use sysyc_middle::export;
use sysyc_middle::ir::{self, FuncId, Function, InstData, Module};
use sysyc_middle::nearest_name;
use sysyc_middle::pass::{InternalError, PassManager, guard};

use super::annotate::Annotations;
use super::front_ends::{FrontEnd, Reader, Syntax};
use super::listener::{Halt, Listener};
use super::options::{Emit, Options};
use super::page::Heat;
use super::watch::Watcher;

/// The unoptimised IR of `source`, from the front end that its name chooses.
pub(crate) fn lower(
    source: &Source,
    options: &Options,
    listener: &dyn Listener,
) -> Result<Module, Halt> {
    let front_end = FrontEnd::of(source.name());
    let module = read(front_end.lower, source, options, listener)?;
    if options.verify_each {
        ir::verify(&module).map_err(|error| InternalError::new(front_end.phase, None, error))?;
    }
    Ok(module)
}

/// Runs a reader of the front end of `source`, and passes on its diagnostics.
fn read<T>(
    reader: Reader<T>,
    source: &Source,
    options: &Options,
    listener: &dyn Listener,
) -> Result<T, Halt> {
    let mut diagnostics = Diagnostics::new(options.pedantic);
    let phase = FrontEnd::of(source.name()).phase;
    let result = guard(phase, None, || reader(source, &mut diagnostics))?;
    let is_refused = listener.diagnostics(Some(source), diagnostics.into_sorted());
    result.filter(|_| !is_refused).ok_or(Halt::Refused)
}

pub(crate) struct Compilation<'a> {
    source: &'a Source,
    options: &'a Options,
    listener: &'a dyn Listener,
    watcher: Watcher<'a>,
    start: Instant,
}

impl<'a> Compilation<'a> {
    pub(crate) fn new(
        source: &'a Source,
        options: &'a Options,
        listener: &'a dyn Listener,
    ) -> Self {
        Self {
            source,
            options,
            listener,
            watcher: Watcher::new(options, listener, source),
            start: Instant::now(),
        }
    }

    /// Makes what the options ask for. If that needs the unoptimised IR, `ir` gives it.
    pub(crate) fn run<E: From<Halt>>(
        mut self,
        ir: impl FnOnce() -> Result<Module, E>,
    ) -> Result<Vec<u8>, E> {
        // Passes have guards of their own; this one catches a panic between them.
        let output = guard("emit", None, || self.output(ir)).map_err(Halt::Internal)??;
        match self.watcher.finish() {
            true => Err(Halt::Refused.into()),
            false => Ok(output),
        }
    }

    fn output<E: From<Halt>>(
        &mut self,
        ir: impl FnOnce() -> Result<Module, E>,
    ) -> Result<Vec<u8>, E> {
        let text = match self.options.emit {
            Emit::Tokens => self.syntax(|it| it.tokens)?,
            Emit::Ast => self.syntax(|it| it.tree)?,
            Emit::Ir => self.optimise(ir()?)?.to_string(),
            Emit::Llvm => export::llvm(&self.optimise(ir()?)?).to_string(),
            Emit::Dot => {
                let module = self.optimise(ir()?)?;
                export::dot(&module, &self.shown_functions(&module)).to_string()
            }
            Emit::Mir => self.machine_code(ir()?)?.to_string(),
            Emit::Asm => {
                let (machine, annotations) = (self.machine_code(ir()?)?, self.options.annotations);
                match annotations == Annotations::default() {
                    true => machine.assembly(),
                    false => annotations.apply(&machine.assembly_listings(), self.source),
                }
            }
            Emit::Obj => return Ok(self.machine_code(ir()?)?.object()),
            Emit::Html => {
                let machine = self.machine_code(ir()?)?;
                self.page(&machine, None)
            }
        };
        Ok(text.into_bytes())
    }

    fn syntax(&self, view: fn(&Syntax) -> Reader<String>) -> Result<String, Halt> {
        let syntax = FrontEnd::of(self.source.name()).syntax();
        let syntax = syntax.map_err(|message| Halt::Unsuited(Diagnostic::error(message)))?;
        read(view(syntax), self.source, self.options, self.listener)
    }

    /// The page of `--emit=html`, for a compilation that has made `machine`.
    pub(crate) fn page(&mut self, machine: &MachineModule, heat: Option<&Heat>) -> String {
        self.watcher.take_page(machine, heat)
    }

    /// Runs the passes on the IR of the input.
    pub(crate) fn optimise(&mut self, mut module: Module) -> Result<Module, Halt> {
        self.watcher.start(&module, self.start.elapsed());
        self.check_filter(&module)?;
        let target = self.options.backend.target();
        let manager = PassManager::new(&target).verify_each(self.options.verify_each);
        manager.run(&self.options.pipeline, &mut module, &mut self.watcher)?;
        for analysis in &self.options.analyses {
            let found = analysis.print(&module, &self.shown_functions(&module));
            self.listener
                .show(&format_args!("; *** {} ***\n{found}\n", analysis.name));
        }
        Ok(module)
    }

    /// Runs the passes on the IR of the input, and then the back end.
    pub(crate) fn machine_code(&mut self, module: Module) -> Result<MachineModule, Halt> {
        let module = self.optimise(module)?;
        self.generate(&module)
    }

    /// Runs the back end.
    pub(crate) fn generate(&mut self, module: &Module) -> Result<MachineModule, Halt> {
        let has_vectors = |body: &Function| {
            body.all_insts()
                .any(|it| matches!(body.data(it), InstData::Vector { .. }))
        };
        if !self.options.backend.isa.v && module.bodies().any(|(_, body)| has_vectors(body)) {
            let error = Diagnostic::error("the program uses vectors, which need `-march=rv64gcv`");
            return Err(Halt::Unsuited(error));
        }
        Ok(backend::compile(
            module,
            &self.options.backend,
            &mut self.watcher,
        )?)
    }

    fn shown_functions(&self, module: &Module) -> Vec<FuncId> {
        let is_shown = |&id: &FuncId| {
            self.options
                .functions
                .includes(&module.declaration(id).name)
        };
        module.functions().filter(is_shown).collect()
    }

    /// Warns of each name in `--filter-func` that the program does not define.
    fn check_filter(&self, module: &Module) -> Result<(), Halt> {
        let defined = || {
            module
                .bodies()
                .map(|(id, _)| module.declaration(id).name.as_str())
        };
        let wanted = self.options.functions.names.iter();
        let warnings = wanted
            .filter(|name| !defined().any(|it| it == *name))
            .map(|name| {
                let warning =
                    Diagnostic::warning(format!("the program defines no function `{name}`"));
                match nearest_name(name, defined()) {
                    Some(nearest) => {
                        warning.help(format!("did you mean `--filter-func={nearest}`?"))
                    }
                    None => warning,
                }
            });
        match self.listener.diagnostics(None, warnings.collect()) {
            true => Err(Halt::Refused),
            false => Ok(()),
        }
    }
}
