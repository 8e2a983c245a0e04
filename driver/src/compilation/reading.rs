//! Takes sources to unoptimised IR, each through its front end.
//!
//! This stands apart from the other phases, so that a tool can keep that IR or give it a profile. A
//! source grows as it is read, by the files that it includes.

use sysyc_c::preprocess::{self, Header, Unit, View};
use sysyc_frontend::{Diagnostic, Diagnostics, Source};
use sysyc_middle::ir::{self, Module};
use sysyc_middle::pass::{InternalError, guard};

use super::front_ends::FrontEnd;
use super::listener::{Halt, Listener};
use super::options::{Emit, Options};

/// The unoptimised IR of `source`, and the files that it includes.
pub(crate) fn lower(
    source: &mut Source,
    options: &Options,
    listener: &dyn Listener,
) -> Result<Unit<Module>, Halt> {
    let front_end = FrontEnd::of(source.name(), options.language);
    let reader =
        |source: &mut _, diagnostics: &mut _| (front_end.lower)(source, options, diagnostics);
    let unit = read(front_end.phase, reader, source, options, listener)?;
    if options.verify_each {
        let verdict = ir::verify(&unit.output);
        verdict.map_err(|error| InternalError::new(front_end.phase, None, error))?;
    }
    Ok(unit)
}

/// The IR of a program of several files, and one source in which all its spans lie. `is_needed` is
/// as for [`ir::link`]. Every file is read even if one is faulty.
pub(crate) fn lower_together(
    sources: Vec<Source>,
    is_needed: &dyn Fn(&str) -> bool,
    options: &Options,
    listener: &dyn Listener,
) -> Result<(Source, Unit<Module>), Halt> {
    let mut whole: Option<Source> = None;
    let (mut modules, mut is_refused) = (Vec::new(), false);
    let mut headers: Vec<Header> = Vec::new();
    for mut source in sources {
        let mut unit = match lower(&mut source, options, listener) {
            Err(Halt::Refused) => {
                is_refused = true;
                continue;
            }
            outcome => outcome?,
        };
        match &mut whole {
            None => whole = Some(source),
            Some(whole) => {
                let offset = whole.append(&source).map_err(Halt::Unsuited)?.start;
                for id in unit.output.functions().collect::<Vec<_>>() {
                    unit.output
                        .edit_body(id, |body, _| body.shift_spans(offset));
                }
            }
        }
        modules.push(unit.output);
        headers.extend(unit.headers);
    }
    let whole = whole.filter(|_| !is_refused).ok_or(Halt::Refused)?;
    let output = guard("link", None, || ir::link(modules, is_needed))?;
    let output = output.map_err(|error| Halt::Unsuited(Diagnostic::error(error.message)))?;
    if options.verify_each {
        ir::verify(&output).map_err(|error| InternalError::new("link", None, error))?;
    }
    Ok((whole, Unit { output, headers }))
}

/// The tokens or the syntax tree of `source`, if the options ask for one of those.
pub(crate) fn syntax(
    source: &mut Source,
    options: &Options,
    listener: &dyn Listener,
) -> Result<Option<String>, Halt> {
    if !options.emit.is_syntax() {
        return Ok(None);
    }
    let front_end = FrontEnd::of(source.name(), options.language);
    let syntax = front_end.syntax();
    let syntax = syntax.map_err(|message| Halt::Unsuited(Diagnostic::error(message)))?;
    let view = match options.emit {
        Emit::Tokens => syntax.tokens,
        _ => syntax.tree,
    };
    let reader = |source: &mut Source, diagnostics: &mut _| view(source, options, diagnostics);
    read(front_end.phase, reader, source, options, listener).map(Some)
}

/// What `-E` prints of `source`.
pub(crate) fn preprocessed(
    source: &mut Source,
    view: View,
    options: &Options,
    listener: &dyn Listener,
) -> Result<Unit<String>, Halt> {
    let reader = |source: &mut _, diagnostics: &mut _| {
        preprocess::text(source, &options.c, view, diagnostics)
    };
    read("preprocess", reader, source, options, listener)
}

/// Runs `reader`, which gives `None` only after an error, and passes on its diagnostics.
fn read<T>(
    phase: &'static str,
    reader: impl FnOnce(&mut Source, &mut Diagnostics) -> Option<T>,
    source: &mut Source,
    options: &Options,
    listener: &dyn Listener,
) -> Result<T, Halt> {
    let mut diagnostics = Diagnostics::new(options.pedantic);
    let result = guard(phase, None, || reader(source, &mut diagnostics))?;
    let is_refused = listener.diagnostics(Some(source), diagnostics.into_sorted());
    result.filter(|_| !is_refused).ok_or(Halt::Refused)
}
