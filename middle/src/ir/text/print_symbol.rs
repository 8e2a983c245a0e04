//! Writes a global, or the header of a function.

use crate::ir::{
    Constant, Contents, FuncId, GlobalId, Intrinsic, Linkage, Module, Piece, Promise, Symbol, Type,
};
use std::fmt::{self, Display, Formatter};

pub(super) fn write_global(out: &mut Formatter<'_>, module: &Module, id: GlobalId) -> fmt::Result {
    let global = module.global(id);
    write!(out, "@{} =", module.global_name(id))?;
    let words = [
        (global.exported, "exported"),
        (global.thread_local, "thread_local"),
        (global.constant, "constant"),
        (!global.constant, "global"),
    ];
    for (_, word) in words.into_iter().filter(|it| it.0) {
        write!(out, " {word}")?;
    }
    match &global.contents {
        Contents::Bytes(bytes) => write!(out, " {}", quoted(bytes))?,
        Contents::Outside => out.write_str(" outside")?,
        Contents::Elements { ty, count, values } => {
            write!(out, " {}", array_type(*ty, *count))?;
            write_elements(out, values)?;
        }
        Contents::Data { size, pieces } if pieces.is_empty() => write!(out, " data {size}")?,
        Contents::Data { size, pieces } => {
            let pieces = pieces.iter().map(|(offset, piece)| {
                fmt::from_fn(move |out| match *piece {
                    Piece::Bytes(ref bytes) => write!(out, "{offset}: {}", quoted(bytes)),
                    Piece::Address(symbol, 0) => {
                        write!(out, "{offset}: @{}", module.name_of(symbol))
                    }
                    Piece::Address(symbol, addend) => {
                        write!(out, "{offset}: @{} {addend:+}", module.name_of(symbol))
                    }
                })
            });
            write!(out, " data {size} {{{}}}", listed(pieces))?;
        }
    }
    write_attributes(out, module, Symbol::Global(id))?;
    writeln!(out)
}

fn write_elements(out: &mut Formatter<'_>, values: &[(u32, Constant)]) -> fmt::Result {
    let mut expected = 0;
    for &(index, value) in values {
        out.write_str(if expected == 0 { " {" } else { ", " })?;
        if index != expected {
            write!(out, "{index}: ")?;
        }
        write!(out, "{value}")?;
        expected = index + 1;
    }
    out.write_str(if values.is_empty() { "" } else { "}" })
}

/// `names` follow the types of the parameters, in a definition.
pub(super) fn write_header(
    out: &mut Formatter<'_>,
    module: &Module,
    id: FuncId,
    names: &[String],
) -> fmt::Result {
    let declaration = module.declaration(id);
    let signature = &declaration.signature;
    out.write_str(match declaration.linkage {
        Linkage::Internal => "define internal ",
        Linkage::Local => "define local ",
        Linkage::Exported => "define ",
        Linkage::External => "declare ",
        Linkage::ExternalReadOnly => "declare readonly ",
    })?;
    let mut promises = Promise::ALL.iter().filter(|&&it| declaration.promises(it));
    promises.try_for_each(|promise| write!(out, "{promise} "))?;
    let name_at = |position| names.get(position).map_or("", String::as_str);
    let params =
        (signature.params.iter().enumerate()).map(|(at, ty)| format!("{ty}{}", name_at(at)));
    let params = listed(params.chain(signature.variadic.then(|| "...".into())));
    let (result, name) = (result_type(signature.result), &declaration.name);
    write!(out, "{result} @{name}({params})")?;
    if let Some(pair) = signature.result_pair {
        let [first, second] = pair.map(|(ty, offset)| format!("{offset}: {ty}"));
        write!(out, " pair [{first}, {second}]")?;
    }
    match declaration.intrinsic {
        Some(Intrinsic::Assembly) => write!(
            out,
            " = assembly {}",
            quoted(declaration.assembly.as_bytes())
        )?,
        Some(intrinsic) => write!(out, " = {intrinsic}")?,
        None => {}
    }
    write_attributes(out, module, Symbol::Function(id))
}

fn write_attributes(out: &mut Formatter<'_>, module: &Module, symbol: Symbol) -> fmt::Result {
    let attributes = module.attributes(symbol);
    let words = [
        (attributes.weak, "weak"),
        (attributes.hidden, "hidden"),
        (attributes.used, "used"),
    ];
    for (_, word) in words.into_iter().filter(|it| it.0) {
        write!(out, ", {word}")?;
    }
    if let Some(alignment) = attributes.alignment {
        write!(out, ", align {alignment}")?;
    }
    if let Some(inlining) = attributes.inlining {
        write!(out, ", inline {inlining}")?;
    }
    if let Some(count) = attributes.entry_count {
        write!(out, ", entered {count}")?;
    }
    if let Some(section) = &attributes.section {
        write!(out, ", section {}", quoted(section.as_bytes()))?;
    }
    (attributes.alias_of).map_or(Ok(()), |it| write!(out, ", alias @{}", module.name_of(it)))
}

/// A string as the IR writes it, and LLVM too.
pub(crate) fn quoted(bytes: &[u8]) -> impl Display {
    fmt::from_fn(move |out| {
        out.write_str("\"")?;
        for &byte in bytes {
            match byte {
                b' '..=b'~' if !b"\"\\".contains(&byte) => write!(out, "{}", byte as char)?,
                _ => write!(out, "\\{byte:02X}")?,
            }
        }
        out.write_str("\"")
    })
}

pub(super) fn result_type(ty: Option<Type>) -> &'static str {
    ty.map_or("void", Type::keyword)
}

pub(super) fn array_type(element: Type, count: u32) -> impl Display {
    fmt::from_fn(move |out| match count {
        1 => write!(out, "{element}"),
        _ => write!(out, "[{count} x {element}]"),
    })
}

pub(super) fn listed(items: impl Iterator<Item = impl Display> + Clone) -> impl Display {
    fmt::from_fn(move |out| {
        for (position, item) in items.clone().enumerate() {
            write!(out, "{}{item}", if position == 0 { "" } else { ", " })?;
        }
        Ok(())
    })
}
