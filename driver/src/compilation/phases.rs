//! Runs the phases that follow the front end, as far as the options need.

use std::time::Instant;

use sysyc_backend_riscv::{self as backend, MachineModule};
use sysyc_frontend::{Code, Diagnostic, Source};
use sysyc_middle::export;
use sysyc_middle::ir::{FuncId, Function, InstData, Module};
use sysyc_middle::nearest_name;
use sysyc_middle::pass::{PassManager, guard};

use super::annotate::Annotations;
use super::cool_runtime::{needs_runtime, own_executable, with_runtime};
use super::embed;
use super::listener::{Halt, Listener};
use super::options::{Emit, FunctionFilter, Options};
use super::page::Heat;
use super::watch::Watcher;

/// What a compilation makes.
pub(crate) enum Product {
    Text(String),
    Object(Vec<u8>),
    /// The assembly of an object that only an assembler can make.
    Unassembled(String),
    Executable(Vec<u8>),
    /// The assembly of a program that only the system's linker can complete.
    Unlinked(String),
}

pub(crate) struct Compilation<'a> {
    source: &'a Source,
    options: &'a Options,
    listener: &'a dyn Listener,
    watcher: Watcher<'a>,
    start: Instant,
}

impl<'a> Compilation<'a> {
    /// `start` is when the front end began.
    pub(crate) fn new(
        source: &'a Source,
        options: &'a Options,
        listener: &'a dyn Listener,
        start: Instant,
    ) -> Self {
        Self {
            source,
            options,
            listener,
            watcher: Watcher::new(options, listener, source),
            start,
        }
    }

    /// Makes what the options ask for, from the unoptimised IR.
    pub(crate) fn run(mut self, module: Module) -> Result<Product, Halt> {
        // Passes have guards of their own; this one catches a panic between them.
        let output = guard("emit", None, || self.output(module))??;
        match self.watcher.finish() {
            true => Err(Halt::Refused),
            false => Ok(output),
        }
    }

    fn output(&mut self, module: Module) -> Result<Product, Halt> {
        Ok(Product::Text(match self.options.emit {
            Emit::Tokens | Emit::Ast => unreachable!("syntax is shown with no IR"),
            Emit::Ir => self.optimise(module)?.to_string(),
            Emit::Llvm => {
                let module = self.optimise(module)?;
                export::llvm(&self.options.backend.with_thread_pool(&module)).to_string()
            }
            Emit::Dot => {
                let module = self.optimise(module)?;
                export::dot(&module, &self.shown_functions(&module)).to_string()
            }
            Emit::Mir => self.machine_code(module)?.to_string(),
            Emit::Asm | Emit::Obj | Emit::Exe => return self.native_code(module),
            Emit::Html => {
                let machine = self.machine_code(module)?;
                self.page(&machine, None)
            }
        }))
    }

    fn native_code(&mut self, mut module: Module) -> Result<Product, Halt> {
        let options = self.options;
        let embedded = options
            .embeds_ir
            .then(|| embed::contents(&mut module, options));
        let embedded = embedded.transpose()?;

        let machine = self.machine_code(module)?;
        let is_plain = options.annotations == Annotations::default();
        if options.emit == Emit::Exe
            && is_plain
            && let Some(file) = own_executable(&machine)
        {
            return Ok(Product::Executable(file));
        }
        if options.emit == Emit::Obj && is_plain && !machine.needs_assembler() {
            let note = embedded
                .as_ref()
                .map(|it| (embed::IR_SECTION, it.as_bytes()));
            return Ok(Product::Object(machine.object_with_notes(note.as_slice())));
        }
        let mut assembly = match is_plain {
            true => machine.assembly(),
            false => (options.annotations).apply(&machine.assembly_listings(), self.source),
        };
        assembly.extend(embedded.as_deref().map(embed::assembly));
        Ok(match options.emit {
            Emit::Obj => Product::Unassembled(assembly),
            Emit::Exe => Product::Unlinked(assembly),
            _ => Product::Text(assembly),
        })
    }

    /// The page of `--emit=html`, for a compilation that has made `machine`.
    pub(crate) fn page(&mut self, machine: &MachineModule, heat: Option<&Heat>) -> String {
        self.watcher.take_page(machine, heat)
    }

    /// Runs the passes on the IR of the input.
    pub(crate) fn optimise(&mut self, mut module: Module) -> Result<Module, Halt> {
        self.watcher.start(&module, self.start.elapsed());
        self.check_filter(&module)?;
        self.check_machine(&module)?;
        let target = self.options.backend.target();
        let manager = PassManager::with_jobs(&target, self.options.backend.jobs)
            .verify_each(self.options.verify_each);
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

    /// Runs the back end, on the program and any runtime that is compiled with it.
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
            &*with_runtime(module)?,
            &self.options.backend,
            &mut self.watcher,
        )?)
    }

    /// Refuses what the machine lacks, before any pass can make that depend on the level.
    fn check_machine(&self, module: &Module) -> Result<(), Halt> {
        let backend = &self.options.backend;
        if backend.isa.xlen() == 32 && needs_runtime(module) {
            let message = "Cool is compiled for RV64 only, since its objects and its collector have words of 64 bits";
            return Err(Halt::Unsuited(Diagnostic::error(message)));
        }
        let Err(lack) = backend.check(module) else {
            return Ok(());
        };
        let error = Diagnostic::new(Code::Request, lack.message);
        if !lack.span.is_known() {
            return Err(Halt::Unsuited(error));
        }
        self.listener
            .diagnostics(Some(self.source), vec![error.label(lack.span, "here")]);
        Err(Halt::Refused)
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
            .filter(|name| !defined().any(|it| FunctionFilter::covers(name, it)))
            .map(|name| {
                let warning = Diagnostic::new(
                    Code::RequestDoubt,
                    format!("the program defines no function `{name}`"),
                );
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
