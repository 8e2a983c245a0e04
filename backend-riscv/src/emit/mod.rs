//! Writes a finished module as text for the GNU assembler.
//!
//! Everything but exported functions gets a local symbol of the form `sy$name`. No name in the IR
//! holds a `$`, so none of these is a register, a directive or a symbol of another object file.

mod code;
mod data;

use crate::mir::MachineModule;
use std::fmt::{self, Display, Formatter};

/// The assembly of a module.
pub(crate) struct Assembly<'a>(pub(crate) &'a MachineModule);

impl Display for Assembly<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let module = self.0;
        writeln!(out, "\t.option nopic")?;
        writeln!(out, "\t.attribute arch, \"{}\"", module.isa)?;
        for (number, function) in module.functions.iter().enumerate() {
            code::write_function(module, function, number, out)?;
        }
        for data in module.data.values() {
            data::write_data(data, out)?;
        }
        writeln!(out, "\n\t.section .note.GNU-stack,\"\",@progbits")
    }
}

/// The symbol of something that only this module sees.
struct Local<'a>(&'a str);

impl Display for Local<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "sy${}", self.0)
    }
}
