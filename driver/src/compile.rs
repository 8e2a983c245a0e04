//! One compilation: runs the phases as far as `--emit` needs, and delivers the result.
//!
//! The result is complete in memory before anything is written, so an error leaves no output.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use sysyc_backend_riscv as backend;
use sysyc_frontend::limits::MAX_SOURCE_BYTES;
use sysyc_frontend::{self as frontend, Diagnostic, Diagnostics, Source};
use sysyc_middle::ir::{self, IrError, Module};
use sysyc_middle::pass::{InternalError, PassManager, guard};

use crate::arguments::Emit;
use crate::console::Console;
use crate::dump::Dumper;
use crate::failure::Failure;
use crate::settings::{Language, Settings};

pub(crate) fn run(settings: &Settings, console: &Console) -> Result<(), Failure> {
    let source = read(settings.input.as_deref())?;
    let mut compilation = Compilation {
        settings,
        console,
        source: &source,
        dumper: Dumper::new(&settings.dumps, console),
    };
    // Passes have guards of their own; this one catches a panic between them.
    let text = guard("emit", None, || compilation.text())??;
    if console.report(None, compilation.dumper.into_warnings()) {
        return Err(Failure::Refused);
    }
    if settings.emit == Emit::Exe {
        let executable = settings
            .toolchain
            .link(&text, settings.backend.isa, console)?;
        return settings.destination.write_executable(&executable);
    }
    settings.destination.write_text(&text)
}

fn read(path: Option<&Path>) -> Result<Source, Failure> {
    // One byte past the limit shows that a file is too large, however large it is.
    const MOST: u64 = MAX_SOURCE_BYTES as u64 + 1;
    let name = path.map_or("<stdin>".to_owned(), |path| path.display().to_string());
    let mut bytes = Vec::new();
    let outcome = match path {
        Some(path) => File::open(path).and_then(|file| file.take(MOST).read_to_end(&mut bytes)),
        None => io::stdin().take(MOST).read_to_end(&mut bytes),
    };
    outcome.map_err(|error| Failure::cannot(format_args!("read {name}"), &error))?;
    Source::decode(name, &bytes).map_err(Failure::Environment)
}

struct Compilation<'a> {
    settings: &'a Settings,
    console: &'a Console,
    source: &'a Source,
    dumper: Dumper<'a>,
}

impl Compilation<'_> {
    /// The text that `--emit` asks for; for an executable, its assembly.
    fn text(&mut self) -> Result<String, Failure> {
        match self.settings.emit {
            Emit::Tokens => self.front_end(|source, diagnostics| {
                Some(frontend::lex(source, diagnostics).to_string())
            }),
            Emit::Ast => self.front_end(|source, diagnostics| {
                let ast = frontend::parse(&frontend::lex(source, diagnostics), diagnostics)?;
                Some(ast.to_string())
            }),
            Emit::Ir => Ok(self.optimised_ir()?.to_string()),
            Emit::Mir => Ok(self.machine_code()?.to_string()),
            Emit::Asm | Emit::Exe => Ok(self.machine_code()?.assembly()),
        }
    }

    /// Runs phases of the front end and shows their diagnostics.
    fn front_end<T>(
        &self,
        phases: impl FnOnce(&Source, &mut Diagnostics) -> Option<T>,
    ) -> Result<T, Failure> {
        let mut diagnostics = Diagnostics::new(self.settings.pedantic);
        let result = guard("front-end", None, || phases(self.source, &mut diagnostics))?;
        let has_error = self
            .console
            .report(Some(self.source), diagnostics.into_sorted());
        result.filter(|_| !has_error).ok_or(Failure::Refused)
    }

    fn ir(&self) -> Result<Module, Failure> {
        if self.settings.language == Language::Ir {
            return guard("parse-ir", None, || ir::parse(self.source.text()))?.map_err(|error| {
                self.console.report(Some(self.source), [diagnostic(error)]);
                Failure::Refused
            });
        }
        let module = self.front_end(frontend::compile)?;
        if self.settings.verify_each {
            ir::verify(&module).map_err(|error| InternalError::new("front-end", None, error))?;
        }
        Ok(module)
    }

    fn optimised_ir(&mut self) -> Result<Module, Failure> {
        let mut module = self.ir()?;
        let target = self.settings.backend.target();
        let manager = PassManager::new(&target).verify_each(self.settings.verify_each);
        manager.run(&self.settings.pipeline, &mut module, &mut self.dumper)?;
        Ok(module)
    }

    fn machine_code(&mut self) -> Result<backend::MachineModule, Failure> {
        let module = self.optimised_ir()?;
        Ok(backend::compile(
            &module,
            &self.settings.backend,
            &mut self.dumper,
        )?)
    }
}

fn diagnostic(error: IrError) -> Diagnostic {
    let diagnostic = Diagnostic::error(error.message);
    if error.span.is_known() {
        diagnostic.label(error.span, "here")
    } else {
        diagnostic
    }
}
