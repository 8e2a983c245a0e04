//! Reads the program, and takes it as far as unoptimised IR.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use sysyc_frontend::limits::MAX_SOURCE_BYTES;
use sysyc_frontend::{self as frontend, Diagnostic, Diagnostics, Source};
use sysyc_middle::ir::{self, IrError, Module};
use sysyc_middle::pass::{InternalError, guard};

use crate::console::Console;
use crate::failure::Failure;
use crate::files::profile_of;
use crate::profile::BranchProfile;
use crate::settings::{Language, Settings};
use crate::stored::Stored;
use crate::watch::advice_on_joined_dumps;

pub(crate) struct Input<'a> {
    pub(crate) settings: &'a Settings,
    /// `None` for standard input.
    path: Option<&'a Path>,
    console: &'a Console,
    pub(crate) source: Source,
}

impl<'a> Input<'a> {
    pub(crate) fn read(settings: &'a Settings, console: &'a Console) -> Result<Self, Failure> {
        Self::read_from(settings.input.as_deref(), settings, console)
    }

    /// Reads another file than the one that `settings` name.
    pub(crate) fn read_from(
        path: Option<&'a Path>,
        settings: &'a Settings,
        console: &'a Console,
    ) -> Result<Self, Failure> {
        // One byte past the limit shows that a file is too large, however large it is.
        const MOST: u64 = MAX_SOURCE_BYTES as u64 + 1;
        let name = path.map_or("<stdin>".to_owned(), |path| path.display().to_string());
        let mut bytes = Vec::new();
        let outcome = match path {
            Some(path) => File::open(path).and_then(|file| file.take(MOST).read_to_end(&mut bytes)),
            None => io::stdin().take(MOST).read_to_end(&mut bytes),
        };
        outcome.map_err(|error| Failure::cannot(format_args!("read {name}"), &error))?;
        Ok(Self {
            settings,
            path,
            console,
            source: Source::decode(name, &bytes).map_err(Failure::Environment)?,
        })
    }

    /// Runs phases of the front end and shows their diagnostics.
    pub(crate) fn front_end<T>(
        &self,
        phases: impl FnOnce(&Source, &mut Diagnostics) -> Option<T>,
    ) -> Result<T, Failure> {
        let mut diagnostics = Diagnostics::new(self.settings.pedantic);
        let result = guard("front-end", None, || phases(&self.source, &mut diagnostics))?;
        let has_error = self
            .console
            .report(Some(&self.source), diagnostics.into_sorted());
        result.filter(|_| !has_error).ok_or(Failure::Refused)
    }

    /// The unoptimised IR, with the odds of any profile on its branches.
    pub(crate) fn ir(&self) -> Result<Module, Failure> {
        let mut module = self.lower()?;
        let Some(place) = &self.settings.profile else {
            return Ok(module);
        };
        let path = profile_of(self.path, place);
        let warning = BranchProfile::open(&path)?.apply(&mut module, &self.source);
        // It is shown even among many cases, whose own warnings are not.
        let console = Console {
            kept: None,
            ..*self.console
        };
        match console.report(None, warning) {
            true => Err(Failure::Refused),
            false => Ok(module),
        }
    }

    fn lower(&self) -> Result<Module, Failure> {
        if Language::of(self.path) == Language::Ir {
            return guard("parse-ir", None, || ir::parse(self.source.text()))?.map_err(|error| {
                self.console
                    .report(Some(&self.source), [diagnostic(error, self.source.text())]);
                Failure::Refused
            });
        }
        let module = self.front_end(frontend::compile)?;
        if self.settings.verify_each {
            ir::verify(&module).map_err(|error| InternalError::new("front-end", None, error))?;
        }
        Ok(module)
    }
}

fn diagnostic(error: IrError, text: &str) -> Diagnostic {
    let mut diagnostic = Diagnostic::error(error.message);
    if let Some(advice) = advice_on_joined_dumps(text) {
        diagnostic = diagnostic.help(advice);
    }
    if error.span.is_known() {
        diagnostic.label(error.span, "here")
    } else {
        diagnostic
    }
}
