//! The assembly of global variables.

use super::Local;
use crate::mir::{Data, Member, Section};
use std::fmt::{self, Formatter};
use sysyc_middle::ir::{Contents, Global};

pub(super) fn write_data(data: &Data, out: &mut Formatter<'_>) -> fmt::Result {
    let section = match data.section {
        Section::Small => ".section .sdata,\"aw\"",
        Section::ReadOnly => ".section .rodata",
        Section::Writable => ".data",
        Section::Zero => ".bss",
    };
    writeln!(out, "\n\t{section}\n\t.balign {}", data.alignment)?;
    if data.members.iter().all(|it| it.name != data.name) {
        write_label(&data.name, data.size(), out)?;
    }
    let mut written = 0;
    for Member {
        name,
        offset,
        global,
    } in &data.members
    {
        write_zeros(offset - written, out)?;
        write_label(name, global.size(), out)?;
        write_contents(global, out)?;
        written = offset + global.size();
    }
    write_zeros(data.padding, out)
}

fn write_label(name: &str, bytes: u64, out: &mut Formatter<'_>) -> fmt::Result {
    let name = Local(name);
    writeln!(
        out,
        "\t.type {name}, @object\n\t.size {name}, {bytes}\n{name}:"
    )
}

fn write_contents(global: &Global, out: &mut Formatter<'_>) -> fmt::Result {
    match &global.contents {
        Contents::Elements { ty, values, .. } => {
            let width = u64::from(ty.bytes());
            let directive = if width == 8 { ".dword" } else { ".word" };
            let mut written = 0;
            for &(index, value) in values {
                let offset = u64::from(index) * width;
                write_zeros(offset - written, out)?;
                writeln!(out, "\t{directive} {}", value.signed())?;
                written = offset + width;
            }
            write_zeros(global.size() - written, out)
        }
        Contents::Bytes(bytes) => write_string(bytes, out),
        _ => unreachable!("the back end knows every kind of contents"),
    }
}

fn write_zeros(bytes: u64, out: &mut Formatter<'_>) -> fmt::Result {
    if bytes == 0 {
        return Ok(());
    }
    writeln!(out, "\t.zero {bytes}")
}

/// Escapes are octal, because the assembler's hexadecimal ones swallow the digits that follow.
fn write_string(bytes: &[u8], out: &mut Formatter<'_>) -> fmt::Result {
    out.write_str("\t.ascii \"")?;
    for &byte in bytes {
        if matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\') {
            write!(out, "{}", char::from(byte))?;
        } else {
            write!(out, "\\{byte:03o}")?;
        }
    }
    out.write_str("\"\n")
}
