//! Reads the program, and takes it as far as unoptimised IR.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use sysyc_frontend::Source;
use sysyc_frontend::limits::MAX_SOURCE_BYTES;
use sysyc_middle::ir::Module;

use super::branch_profile::BranchProfile;
use super::stored::Stored;
use crate::arguments::{Settings, profile_of};
use crate::compilation::{Compilation, lower};
use crate::console::{Console, Failure};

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

    pub(crate) fn compilation(&self) -> Compilation<'_> {
        Compilation::new(&self.source, &self.settings.compilation, self.console)
    }

    /// The unoptimised IR, with the odds of any profile on its branches.
    pub(crate) fn ir(&self) -> Result<Module, Failure> {
        let mut module = lower(&self.source, &self.settings.compilation, self.console)?;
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
}
