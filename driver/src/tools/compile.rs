//! `sysyc FILE`: compiles one program, and delivers the result.
//!
//! The result is complete in memory before anything is written, so an error leaves no output.

use super::input::{Input, read_sources};
use super::toolchain::Toolchain;
use crate::arguments::Settings;
use crate::compilation::{Emit, syntax};
use crate::console::{Console, Failure};

pub(super) fn run(settings: &Settings, console: &Console) -> Result<(), Failure> {
    if settings.compilation.emit.is_syntax() {
        let mut sources = read_sources(&settings.inputs, settings)?;
        let text = syntax(&mut sources[0], &settings.compilation, console)?;
        return settings.destination.write_text(&text.unwrap_or_default());
    }
    let (input, module) = Input::read(settings, console)?;
    let toolchain = Toolchain::new(settings, console);
    let bytes = toolchain.finish(input.compilation().run(module)?)?;
    match settings.compilation.emit {
        Emit::Exe => settings.destination.write_executable(&bytes),
        _ => settings.destination.write_data(&bytes),
    }
}
