//! Globals, and the declarations of functions, as LLVM IR.

use super::{constant, param_type, passed, result_type, symbol_name, type_name};
use crate::ir::{
    Constant, Contents, FuncId, GlobalId, Module, Piece, Promise, Symbol, Type, quoted,
};
use std::fmt::{self, Formatter};

/// A run of this many zeros is shorter as a `zeroinitializer` than written out.
const MIN_ZERO_RUN: u32 = 16;

pub(super) fn write_global(out: &mut Formatter<'_>, module: &Module, id: GlobalId) -> fmt::Result {
    let (global, symbol) = (module.global(id), Symbol::Global(id));
    let thread = if global.thread_local {
        "thread_local "
    } else {
        ""
    };
    write!(
        out,
        "{} = {}{thread}",
        symbol_name(module, symbol),
        linkage(module, symbol)
    )?;
    if let Some(target) = global.attributes.alias_of {
        return writeln!(out, "alias i8, ptr {}", symbol_name(module, target));
    }
    out.write_str(if global.constant {
        "constant "
    } else {
        "global "
    })?;
    let parts = match &global.contents {
        // LLVM takes an empty array to have any size, and any address.
        Contents::Outside => return writeln!(out, "[0 x i8]"),
        Contents::Bytes(bytes) => vec![string(bytes)],
        Contents::Elements { ty, count, values } => pieces(*ty, *count, values),
        Contents::Data { size, pieces } => data(module, *size, pieces),
    };
    if let [(ty, value)] = &parts[..] {
        write!(out, "{ty} {value}")?;
    } else {
        let types: Vec<_> = parts.iter().map(|(ty, _)| ty.as_str()).collect();
        let values: Vec<_> = parts.iter().map(|(ty, it)| format!("{ty} {it}")).collect();
        write!(
            out,
            "<{{ {} }}> <{{ {} }}>",
            types.join(", "),
            values.join(", ")
        )?;
    }
    let mut least = 8;
    if let Some(section) = &global.attributes.section {
        write!(out, ", section {}", quoted(section.as_bytes()))?;
        // The program may walk through such a section as through an array.
        least = global.attributes.alignment.unwrap_or(least);
    }
    writeln!(
        out,
        ", align {}",
        global.attributes.alignment.unwrap_or(0).max(least)
    )
}

/// Keeps LLVM from dropping what only the linker or inline assembly uses.
pub(super) fn write_used(out: &mut Formatter<'_>, module: &Module) -> fmt::Result {
    let is_used = |&it: &Symbol| {
        let attributes = module.attributes(it);
        attributes.used || (matches!(it, Symbol::Global(_)) && attributes.section.is_some())
    };
    let used = module
        .symbols()
        .filter(is_used)
        .map(|it| format!("ptr {}", symbol_name(module, it)));
    let used: Vec<String> = used.collect();
    if used.is_empty() {
        return Ok(());
    }
    let (count, list) = (used.len(), used.join(", "));
    writeln!(
        out,
        "@llvm.used = appending global [{count} x ptr] [{list}], section \"llvm.metadata\""
    )
}

/// The words for the linkage and the visibility of `symbol`, each with a space after it.
pub(super) fn linkage(module: &Module, symbol: Symbol) -> String {
    let attributes = module.attributes(symbol);
    let is_outside_global = matches!(symbol, Symbol::Global(id) if module.global(id).is_outside());
    let linkage = match (attributes.alias_of.is_some(), attributes.weak) {
        _ if !module.is_linked(symbol) => return "internal ".into(),
        (true, true) => "weak ",
        (false, true) => "extern_weak ",
        (false, false) if is_outside_global => "external ",
        (_, false) => "",
    };
    format!(
        "{linkage}{}",
        if attributes.hidden { "hidden " } else { "" }
    )
}

fn string(bytes: &[u8]) -> (String, String) {
    (
        format!("[{} x i8]", bytes.len()),
        format!("c{}", quoted(bytes)),
    )
}

/// An aggregate as the types and values of its pieces, and of the gaps between them.
fn data(module: &Module, size: u32, pieces: &[(u32, Piece)]) -> Vec<(String, String)> {
    let gap =
        |bytes: u64| (bytes > 0).then(|| (format!("[{bytes} x i8]"), "zeroinitializer".into()));
    let (mut parts, mut done) = (Vec::new(), 0);
    for (offset, piece) in pieces {
        parts.extend(gap(u64::from(*offset) - done));
        parts.push(match piece {
            Piece::Bytes(bytes) => string(bytes),
            Piece::Address(symbol, addend) => {
                let name = symbol_name(module, *symbol);
                (
                    "ptr".into(),
                    format!("getelementptr (i8, ptr {name}, i64 {addend})"),
                )
            }
        });
        done = u64::from(*offset) + piece.size();
    }
    parts.extend(gap(u64::from(size) - done));
    parts
}

/// A sparse array as the types and values of arrays that follow each other, so that the text is as
/// long as the initialiser and not as the array.
fn pieces(element: Type, count: u32, values: &[(u32, Constant)]) -> Vec<(String, String)> {
    let (ty, zero) = (type_name(element), Constant::zero(element));
    if count == 1 {
        let value = values.first().map_or(zero, |&(_, value)| value);
        return vec![(ty.to_string(), constant(value))];
    }
    let array = |length| format!("[{length} x {ty}]");
    let zeros = |length| (array(length), "zeroinitializer".to_string());
    let mut pieces = Vec::new();
    let mut done = 0;
    for run in values.chunk_by(|a, b| b.0 - a.0 <= MIN_ZERO_RUN) {
        let (mut start, mut end) = (run[0].0, run[run.len() - 1].0 + 1);
        if start < MIN_ZERO_RUN {
            start = 0;
        }
        if count - end < MIN_ZERO_RUN {
            end = count;
        }
        if start > done {
            pieces.push(zeros(start - done));
        }
        let mut elements = vec![zero; (end - start) as usize];
        for &(index, value) in run {
            elements[(index - start) as usize] = value;
        }
        let elements = elements.iter().map(|&it| format!("{ty} {}", constant(it)));
        let elements = elements.collect::<Vec<_>>().join(", ");
        pieces.push((array(end - start), format!("[{elements}]")));
        done = end;
    }
    if done < count || pieces.is_empty() {
        pieces.push(zeros(count - done));
    }
    pieces
}

pub(super) fn write_declaration(
    out: &mut Formatter<'_>,
    module: &Module,
    id: FuncId,
) -> fmt::Result {
    let (declaration, symbol) = (module.declaration(id), Symbol::Function(id));
    let (name, linkage) = (symbol_name(module, symbol), linkage(module, symbol));
    if declaration.intrinsic.is_some() {
        return Ok(());
    }
    if let Some(target) = declaration.attributes.alias_of {
        return writeln!(
            out,
            "{name} = {linkage}alias void (), ptr {}",
            symbol_name(module, target)
        );
    }
    let signature = &declaration.signature;
    let params = passed(signature, &signature.params)
        .iter()
        .map(|&ty| param_type(ty));
    let params: Vec<_> = params
        .chain(signature.variadic.then(|| "...".into()))
        .collect();
    let twice = if declaration.promises(Promise::ReturnsTwice) {
        " returns_twice"
    } else {
        ""
    };
    let result = result_type(signature);
    // LLVM would go by the name, and take `malloc` to leave `errno` alone.
    writeln!(
        out,
        "declare {linkage}{result} {name}({}) nobuiltin{twice}",
        params.join(", ")
    )
}
