//! Reads a program of one file or several, and takes it as far as unoptimised IR.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Instant;

use sysyc_c::preprocess::{Header, Unit};
use sysyc_frontend::limits::MAX_SOURCE_BYTES;
use sysyc_frontend::{Diagnostic, Source};
use sysyc_middle::ir::Module;

use super::branch_profile::BranchProfile;
use super::probes::instrument;
use super::stored::Stored;
use crate::arguments::{Settings, profile_of};
use crate::compilation::{Compilation, FrontEnd, lower, lower_together};
use crate::console::{Console, Failure};

pub(crate) struct Input<'a> {
    pub(crate) settings: &'a Settings,
    console: &'a Console,
    pub(crate) source: Source,
    pub(crate) headers: Vec<Header>,
    start: Instant,
}

impl<'a> Input<'a> {
    /// The program that `settings` name, and its IR with the advice of any profile.
    pub(crate) fn read(
        settings: &'a Settings,
        console: &'a Console,
    ) -> Result<(Self, Module), Failure> {
        Self::read_from(&settings.inputs, settings, console)
    }

    /// Reads another program. In C, a folder stands for the `.c` files in it.
    pub(crate) fn read_from(
        paths: &[PathBuf],
        settings: &'a Settings,
        console: &'a Console,
    ) -> Result<(Self, Module), Failure> {
        let (start, options) = (Instant::now(), &settings.compilation);
        let files = source_files(paths, settings)?;
        let (source, unit) = match <[Source; 1]>::try_from(read_sources(&files, settings)?) {
            Ok([mut source]) => {
                let unit = lower(&mut source, options, console)?;
                (source, unit)
            }
            Err(sources) => lower_together(sources, &|_| true, options, console)?,
        };
        let Unit {
            output: mut module,
            headers,
        } = unit;
        if settings.c.is_some() || !headers.is_empty() {
            let read = headers.iter().map(|it| it.path.clone()).chain(files);
            settings.files.check(&[], &read.collect::<Vec<_>>())?;
        }
        if let Some(place) = &settings.profile {
            let named = paths.first().filter(|it| *it != "-");
            let path = profile_of(named.map(PathBuf::as_path), place);
            let is_part = settings.c.is_some();
            let warning = BranchProfile::open(&path)?.apply(&mut module, &source, is_part);
            // It is shown even among many cases, whose own warnings are not.
            if console.showing().report(None, warning) {
                return Err(Failure::Refused);
            }
        }
        if settings.c.as_ref().is_some_and(|it| it.has_probes) {
            instrument(&mut module, &source).embed(&mut module);
        }
        let input = Self {
            settings,
            console,
            source,
            headers,
            start,
        };
        Ok((input, module))
    }

    pub(crate) fn compilation(&self) -> Compilation<'_> {
        let options = &self.settings.compilation;
        Compilation::new(&self.source, options, self.console, self.start)
    }
}

/// The files of the program that `paths` name.
pub(crate) fn source_files(
    paths: &[PathBuf],
    settings: &Settings,
) -> Result<Vec<PathBuf>, Failure> {
    let mut files = Vec::new();
    for path in paths {
        if settings.c.is_none() || !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        let entries = path
            .read_dir()
            .and_then(|it| it.map(|it| Ok(it?.path())).collect());
        let mut found: Vec<PathBuf> =
            entries.map_err(|error| Failure::cannot_read(path, &error))?;
        found.retain(|it| it.extension().is_some_and(|it| it == "c"));
        found.sort();
        files.extend(found);
    }
    match files.is_empty() {
        true => Err(Failure::Environment(Diagnostic::error(
            "there is no C file to compile",
        ))),
        false => Ok(files),
    }
}

/// A source for each of `files`, or one for all if their language has it so.
pub(crate) fn read_sources(files: &[PathBuf], settings: &Settings) -> Result<Vec<Source>, Failure> {
    let mut sources: Vec<Source> = Vec::new();
    for file in files {
        let source = read_source(file)?;
        match sources.first_mut() {
            Some(first)
                if FrontEnd::of(first.name(), settings.compilation.language).joins_files =>
            {
                first.append(&source).map_err(Failure::Environment)?;
            }
            _ => sources.push(source),
        }
    }
    Ok(sources)
}

/// Reads a file, or standard input for `-`.
pub(crate) fn read_source(path: &Path) -> Result<Source, Failure> {
    let (name, outcome) = if path == "-" {
        let mut bytes = Vec::new();
        let outcome = io::stdin()
            .take(MAX_SOURCE_BYTES as u64 + 1)
            .read_to_end(&mut bytes);
        ("<stdin>".to_owned(), outcome.map(|_| bytes))
    } else {
        (path.display().to_string(), Source::read_bytes(path))
    };
    let bytes = outcome.map_err(|error| Failure::cannot(format_args!("read {name}"), &error))?;
    Source::decode(name, &bytes).map_err(Failure::Environment)
}
