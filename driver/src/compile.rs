//! One compilation: runs the phases as far as `--emit` needs, and delivers the result.
//!
//! The result is complete in memory before anything is written, so an error leaves no output.

use std::time::Instant;

use sysyc_backend_riscv::{self as backend, MachineModule};
use sysyc_frontend::{self as frontend, Diagnostic};
use sysyc_middle::export;
use sysyc_middle::ir::{FuncId, Function, InstData, Module};
use sysyc_middle::nearest_name;
use sysyc_middle::pass::{PassManager, guard};

use crate::annotate::Annotations;
use crate::arguments::Emit;
use crate::console::Console;
use crate::failure::Failure;
use crate::input::Input;
use crate::profile::Heat;
use crate::settings::Settings;
use crate::watch::Watcher;

pub(crate) fn run(settings: &Settings, console: &Console) -> Result<(), Failure> {
    let input = Input::read(settings, console)?;
    let mut compilation = Compilation::new(&input, console);
    // Passes have guards of their own; this one catches a panic between them.
    let bytes = guard("emit", None, || compilation.output())??;
    if compilation.watcher.finish() {
        return Err(Failure::Refused);
    }
    if settings.emit == Emit::Exe {
        let assembly = String::from_utf8(bytes).expect("assembly is text");
        let executable = settings
            .toolchain
            .link(&assembly, settings.backend.isa, console)?;
        return settings.destination.write_executable(&executable);
    }
    settings.destination.write_data(&bytes)
}

pub(crate) struct Compilation<'a> {
    settings: &'a Settings,
    console: &'a Console,
    input: &'a Input<'a>,
    watcher: Watcher<'a>,
    start: Instant,
}

impl<'a> Compilation<'a> {
    pub(crate) fn new(input: &'a Input<'a>, console: &'a Console) -> Self {
        Self {
            settings: input.settings,
            console,
            input,
            watcher: Watcher::new(input.settings, console, &input.source),
            start: Instant::now(),
        }
    }

    /// What `--emit` asks for; for an executable, its assembly.
    fn output(&mut self) -> Result<Vec<u8>, Failure> {
        let text = match self.settings.emit {
            Emit::Tokens => self.input.front_end(|source, diagnostics| {
                Some(frontend::lex(source, diagnostics).to_string())
            }),
            Emit::Ast => self.input.front_end(|source, diagnostics| {
                let ast = frontend::parse(&frontend::lex(source, diagnostics), diagnostics)?;
                Some(ast.to_string())
            }),
            Emit::Ir => Ok(self.optimised_ir()?.to_string()),
            Emit::Llvm => Ok(export::llvm(&self.optimised_ir()?).to_string()),
            Emit::Dot => {
                let module = self.optimised_ir()?;
                Ok(export::dot(&module, &self.shown_functions(&module)).to_string())
            }
            Emit::Mir => Ok(self.machine_code()?.to_string()),
            Emit::Asm | Emit::Exe => {
                let (machine, annotations) = (self.machine_code()?, self.settings.annotations);
                if annotations == Annotations::default() {
                    return Ok(machine.assembly().into_bytes());
                }
                Ok(annotations.apply(&machine.assembly_listings(), &self.input.source))
            }
            Emit::Obj => return Ok(self.machine_code()?.object()),
            Emit::Html => {
                let machine = self.machine_code()?;
                Ok(self.page(&machine, None))
            }
        };
        text.map(String::into_bytes)
    }

    /// The page of `--emit=html`, for a compilation that has made `machine`.
    pub(crate) fn page(&mut self, machine: &MachineModule, heat: Option<&Heat<'_>>) -> String {
        self.watcher.take_page(machine, heat)
    }

    fn optimised_ir(&mut self) -> Result<Module, Failure> {
        self.optimise(self.input.ir()?)
    }

    /// Runs the passes on the IR of the input.
    pub(crate) fn optimise(&mut self, mut module: Module) -> Result<Module, Failure> {
        self.watcher.start(&module, self.start.elapsed());
        self.check_filter(&module)?;
        let target = self.settings.backend.target();
        let manager = PassManager::new(&target).verify_each(self.settings.verify_each);
        manager.run(&self.settings.pipeline, &mut module, &mut self.watcher)?;
        for analysis in &self.settings.analyses {
            let found = analysis.print(&module, &self.shown_functions(&module));
            self.console
                .dump(format_args!("; *** {} ***\n{found}\n", analysis.name));
        }
        Ok(module)
    }

    fn machine_code(&mut self) -> Result<MachineModule, Failure> {
        let module = self.optimised_ir()?;
        self.generate(&module)
    }

    /// Runs the back end.
    pub(crate) fn generate(&mut self, module: &Module) -> Result<MachineModule, Failure> {
        let has_vectors = |body: &Function| {
            body.all_insts()
                .any(|it| matches!(body.data(it), InstData::Vector { .. }))
        };
        if !self.settings.backend.isa.v && module.bodies().any(|(_, body)| has_vectors(body)) {
            let error = Diagnostic::error("the program uses vectors, which need `-march=rv64gcv`");
            return Err(Failure::Environment(error));
        }
        Ok(backend::compile(
            module,
            &self.settings.backend,
            &mut self.watcher,
        )?)
    }

    fn shown_functions(&self, module: &Module) -> Vec<FuncId> {
        let is_shown = |&id: &FuncId| {
            self.settings
                .functions
                .includes(&module.declaration(id).name)
        };
        module.functions().filter(is_shown).collect()
    }

    /// Warns of each name in `--filter-func` that the program does not define.
    fn check_filter(&self, module: &Module) -> Result<(), Failure> {
        let defined = || {
            module
                .bodies()
                .map(|(id, _)| module.declaration(id).name.as_str())
        };
        let wanted = self.settings.functions.names.iter();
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
        match self.console.report(None, warnings) {
            true => Err(Failure::Refused),
            false => Ok(()),
        }
    }
}
