//! `sysyc FILE`: compiles one program, and delivers the result.
//!
//! The result is complete in memory before anything is written, so an error leaves no output.

use super::input::{Input, read_source};
use super::toolchain::Toolchain;
use crate::arguments::Settings;
use crate::compilation::{Product, syntax};
use crate::console::{Console, Failure};

pub(super) fn run(settings: &Settings, console: &Console) -> Result<(), Failure> {
    if let (true, Some(path)) = (
        settings.compilation.emit.is_syntax(),
        settings.inputs.first(),
    ) {
        let text = syntax(&mut read_source(path)?, &settings.compilation, console)?;
        return settings.destination.write_text(&text.unwrap_or_default());
    }
    let (input, module) = Input::read(settings, console)?;
    let toolchain = Toolchain::new(settings, console);
    match input.compilation().run(module)? {
        Product::Text(assembly) if settings.is_linked => {
            let executable = toolchain.link_program(&[assembly])?;
            settings.destination.write_executable(&executable)
        }
        product => settings.destination.write_data(&toolchain.finish(product)?),
    }
}
