//! The assembly of global variables.

use super::symbols::{quoted, symbol, write_binding};
use crate::mir::{Data, MachineModule, Name, Section};
use std::fmt::{self, Formatter};
use sysyc_middle::ir::{Contents, Global, Piece, Symbol};

pub(super) fn write_data(
    data: &Data,
    module: &MachineModule,
    out: &mut Formatter<'_>,
) -> fmt::Result {
    let names = &module.names;
    let section = data.section.name(names);
    match data.section {
        Section::Text | Section::Writable | Section::Zero => writeln!(out, "\n\t{section}"),
        Section::ReadOnly => writeln!(out, "\n\t.section {section}"),
        Section::Small | Section::Relocated => writeln!(out, "\n\t.section {section},\"aw\""),
        Section::ThreadData => writeln!(out, "\n\t.section {section},\"awT\",@progbits"),
        Section::ThreadZero => writeln!(out, "\n\t.section {section},\"awT\",@nobits"),
        Section::Named(_) => writeln!(out, "\n\t.section {},\"aw\"", quoted(section.as_bytes())),
    }?;
    writeln!(out, "\t.balign {}", data.alignment)?;
    if data.section == Section::Small {
        write_label(&data.name, data.size(), out)?;
    }
    let mut written = 0;
    for member in &data.members {
        write_zeros(member.offset - written, out)?;
        write_label(
            names.of(Symbol::Global(member.id)),
            member.global.size(),
            out,
        )?;
        write_contents(&member.global, module, out)?;
        written = member.offset + member.global.size();
    }
    write_zeros(data.padding, out)
}

fn write_label(name: &Name, bytes: u64, out: &mut Formatter<'_>) -> fmt::Result {
    write_binding(name, out)?;
    let name = symbol(name);
    writeln!(
        out,
        "\t.type {name}, @object\n\t.size {name}, {bytes}\n{name}:"
    )
}

fn write_contents(global: &Global, module: &MachineModule, out: &mut Formatter<'_>) -> fmt::Result {
    let names = &module.names;
    let mut written = 0;
    let mut skip_to = |offset: u64, bytes: u64, out: &mut Formatter<'_>| {
        write_zeros(
            offset - std::mem::replace(&mut written, offset + bytes),
            out,
        )
    };
    match &global.contents {
        Contents::Elements { ty, values, .. } => {
            let width = u64::from(ty.bytes());
            let directive = [".byte", ".half", ".word", ".dword"][width.ilog2() as usize];
            for &(index, value) in values {
                skip_to(u64::from(index) * width, width, out)?;
                writeln!(out, "\t{directive} {}", value.signed())?;
            }
        }
        Contents::Data { pieces, .. } => {
            for (offset, piece) in pieces {
                skip_to((*offset).into(), piece.size(), out)?;
                match *piece {
                    Piece::Bytes(ref bytes) => writeln!(out, "\t.ascii {}", quoted(bytes))?,
                    // In memory an address takes eight bytes on any machine.
                    Piece::Address(target, addend) if module.isa.is_rv32() => {
                        writeln!(out, "\t.word {}{addend:+}, 0", symbol(names.of(target)))?
                    }
                    Piece::Address(target, addend) => {
                        writeln!(out, "\t.dword {}{addend:+}", symbol(names.of(target)))?
                    }
                    _ => unreachable!("the back end knows every kind of piece"),
                }
            }
        }
        Contents::Bytes(bytes) => return writeln!(out, "\t.ascii {}", quoted(bytes)),
        _ => unreachable!("the back end knows every kind of contents"),
    }
    skip_to(global.size(), 0, out)
}

fn write_zeros(bytes: u64, out: &mut Formatter<'_>) -> fmt::Result {
    if bytes == 0 {
        return Ok(());
    }
    writeln!(out, "\t.zero {bytes}")
}
