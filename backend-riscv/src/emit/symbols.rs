//! Symbols and strings, as the assembler reads them.

use crate::mir::{Name, Names};
use std::fmt::{self, Display, Write};

pub(super) fn symbol(name: &Name) -> impl Display {
    fmt::from_fn(|out| {
        // The assembler would take these for a number or a directive.
        if name.is_linked
            && name
                .text
                .starts_with(|c: char| c == '.' || c.is_ascii_digit())
        {
            return write!(out, "\"{}\"", name.text);
        }
        out.write_str(name.prefix())?;
        out.write_str(&name.text)
    })
}

/// Tells the linker who sees `name`.
pub(super) fn write_binding(name: &Name, out: &mut impl Write) -> fmt::Result {
    if name.attributes.weak {
        writeln!(out, "\t.weak {}", symbol(name))?;
    } else if name.is_linked && (name.is_defined || name.attributes.alias_of.is_some()) {
        writeln!(out, "\t.globl {}", symbol(name))?;
    }
    if name.is_linked && name.attributes.hidden {
        writeln!(out, "\t.hidden {}", symbol(name))?;
    }
    Ok(())
}

/// Writes what there is to say of the symbols that have no code or contents here.
pub(super) fn write_outside(names: &Names, out: &mut impl Write) -> fmt::Result {
    for (_, name) in names.outside() {
        write_binding(name, out)?;
        if let Some(target) = name.attributes.alias_of {
            writeln!(out, "\t.set {}, {}", symbol(name), symbol(names.of(target)))?;
        }
    }
    Ok(())
}

/// Escapes are octal, because the assembler's hexadecimal ones swallow the digits that follow.
pub(super) fn quoted(bytes: &[u8]) -> impl Display {
    fmt::from_fn(move |out| {
        out.write_char('"')?;
        for &byte in bytes {
            if matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\') {
                out.write_char(char::from(byte))?;
            } else {
                write!(out, "\\{byte:03o}")?;
            }
        }
        out.write_char('"')
    })
}
