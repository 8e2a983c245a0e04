//! `sysyc FILE`: compiles one program, and delivers the result.
//!
//! The result is complete in memory before anything is written, so an error leaves no output.

use super::input::Input;
use super::toolchain;
use crate::arguments::Settings;
use crate::console::{Console, Failure};

pub(super) fn run(settings: &Settings, console: &Console) -> Result<(), Failure> {
    let input = Input::read(settings, console)?;
    let bytes = input.compilation().run(|| input.ir())?;
    if !settings.is_linked {
        return settings.destination.write_data(&bytes);
    }
    let assembly = String::from_utf8(bytes).expect("assembly is text");
    let executable = toolchain::link(&assembly, settings, console)?;
    settings.destination.write_executable(&executable)
}
