//! One input of `sysyc cc`: where its results go, and the steps that make them.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use sysyc_c::preprocess::{Header, View};

use super::rule::rule;
use crate::arguments::{Arguments, Cc, CcInput, InputKind, Settings, Stage};
use crate::compilation::{Language, preprocessed};
use crate::console::{Console, Destination, Failure};
use crate::tools::input::{Input, read_source};
use crate::tools::toolchain::Toolchain;

pub(super) struct Unit<'a> {
    pub(super) input: &'a CcInput,
    cc: &'a Cc,
    /// Where its last step's result goes, unless that is linked or there is none.
    pub(super) output: Option<Destination>,
    rule: Option<Destination>,
}

impl<'a> Unit<'a> {
    pub(super) fn plan(input: &'a CcInput, cc: &'a Cc) -> Result<Self, clap::Error> {
        if input.kind == InputKind::Header && cc.stage > Stage::Check {
            let name = input.path.display();
            let message = format!("{name} is a header, and precompiled headers are not supported");
            return Err(Arguments::error(message));
        }
        if input.kind != InputKind::Linked && input.path.is_dir() {
            return Err(Arguments::error(format!(
                "{} is a folder",
                input.path.display()
            )));
        }
        let mut unit = Self {
            input,
            cc,
            output: None,
            rule: None,
        };
        let named = || cc.output.clone().map(Destination::named);
        let beside = |extension| Destination::File(unit.own_name(extension));
        let output = match cc.stage {
            Stage::Preprocess => Some(named().unwrap_or(Destination::Stdout)),
            Stage::Compile => Some(named().unwrap_or_else(|| beside("s"))),
            Stage::Assemble => Some(named().unwrap_or_else(|| beside("o"))),
            Stage::Rule | Stage::Check | Stage::Link => None,
        };
        let rule = match (&cc.rule.file, &cc.output) {
            (Some(path), _) => Destination::named(path.clone()),
            _ if cc.stage == Stage::Rule => named().unwrap_or(Destination::Stdout),
            (None, Some(path)) if path != "-" => Destination::File(path.with_extension("d")),
            (None, _) => beside("d"),
        };
        let has_headers = matches!(
            input.kind,
            InputKind::C | InputKind::Header | InputKind::AssemblyWithMacros
        );
        unit.output = output.filter(|_| !unit.is_idle());
        unit.rule = (cc.rule.is_wanted && has_headers).then_some(rule);
        Ok(unit)
    }

    /// Whether the work stops before any step would read it.
    pub(super) fn is_idle(&self) -> bool {
        let first_stage = match self.input.kind {
            InputKind::Linked => Stage::Link,
            InputKind::Assembly => Stage::Assemble,
            InputKind::Ir => Stage::Check,
            _ => Stage::Rule,
        };
        self.cc.stage < first_stage
    }

    pub(super) fn output_file(&self) -> Option<&Path> {
        self.output.as_ref()?.path()
    }

    pub(super) fn rule_file(&self) -> Option<&Path> {
        self.rule.as_ref()?.path()
    }

    /// Takes its steps and delivers the results. If it is to be linked, this gives the file for that.
    pub(super) fn make(
        &self,
        settings: &Settings,
        toolchain: &Toolchain,
        console: &Console,
    ) -> Result<Option<PathBuf>, Failure> {
        let (path, stage) = (&self.input.path, self.cc.stage);
        if self.is_idle() || self.input.kind == InputKind::Linked {
            path.metadata()
                .map_err(|error| Failure::cannot_read(path, &error))?;
            return Ok((stage == Stage::Link).then(|| path.clone()));
        }
        let settings = &self.settings(settings);
        let debug = settings.compilation.annotations.line_table.then_some("-g");
        let assemble = |path: &Path| toolchain.assemble(path, debug.as_slice());
        let assemble_text = |text: &[u8]| assemble(&toolchain.write(self.own_name("s"), text)?);
        let (bytes, headers) = match self.input.kind {
            InputKind::Assembly if path == "-" => {
                let mut text = Vec::new();
                let outcome = io::stdin().read_to_end(&mut text);
                outcome.map_err(|error| Failure::cannot("read standard input", &error))?;
                (assemble_text(&text)?, Vec::new())
            }
            InputKind::Assembly => (assemble(path)?, Vec::new()),
            kind if kind == InputKind::AssemblyWithMacros || stage <= Stage::Preprocess => {
                let view = if stage == Stage::Preprocess {
                    self.cc.view
                } else {
                    View::Marked
                };
                let unit = preprocessed(
                    &mut read_source(path)?,
                    view,
                    &settings.compilation,
                    console,
                )?;
                let read: Vec<PathBuf> = unit.headers.iter().map(|it| it.path.clone()).collect();
                settings.files.check(&[], &read)?;
                match stage >= Stage::Assemble {
                    true => (assemble_text(unit.output.as_bytes())?, unit.headers),
                    false => (unit.output.into_bytes(), unit.headers),
                }
            }
            _ => {
                let (input, module) =
                    Input::read_from(std::slice::from_ref(path), settings, console)?;
                match stage {
                    Stage::Check => (Vec::new(), input.headers),
                    _ => (
                        toolchain.finish(input.compilation().run(module)?)?,
                        input.headers,
                    ),
                }
            }
        };
        self.write_rule(&headers)?;
        if let Some(destination) = &self.output {
            destination.write_data(&bytes)?;
        }
        let object = (stage == Stage::Link).then(|| toolchain.write(self.own_name("o"), &bytes));
        object.transpose()
    }

    /// Those of the command, for this input.
    fn settings(&self, common: &Settings) -> Settings {
        let mut settings = common.clone();
        let product = self
            .cc
            .output
            .as_deref()
            .filter(|_| self.cc.stage == Stage::Link);
        let outputs = [self.output_file(), self.rule_file(), product];
        settings.files = common.files.writing(outputs.into_iter().flatten());
        let options = &mut settings.compilation;
        options.c.is_preprocessed |= self.input.kind == InputKind::PreprocessedC;
        options.c.is_assembly = self.input.kind == InputKind::AssemblyWithMacros;
        if self.input.kind == InputKind::Ir {
            options.language = Some(Language::Ir);
        }
        settings.prepare_for_link();
        settings
    }

    fn write_rule(&self, headers: &[Header]) -> Result<(), Failure> {
        let Some(destination) = &self.rule else {
            return Ok(());
        };
        let named = self
            .cc
            .output
            .clone()
            .filter(|_| self.cc.stage > Stage::Preprocess);
        let target = named.unwrap_or_else(|| self.own_name("o"));
        destination.write_text(&rule(&self.cc.rule, &target, &self.input.path, headers))
    }

    /// The input's name with no folder, and with another extension.
    fn own_name(&self, extension: &str) -> PathBuf {
        Path::new(self.input.path.file_name().unwrap_or_default()).with_extension(extension)
    }
}
