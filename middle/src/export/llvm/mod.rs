//! Writes a module as LLVM IR that means the same.
//!
//! Most instructions have a twin in LLVM. The work lies where LLVM leaves undefined what we define:
//!
//! | Here | In LLVM |
//! |---|---|
//! | Wrapping arithmetic and addresses, separately rounded floats | No `nsw`, `inbounds` or fast-math flag |
//! | Total division, saturating `fptosi`, `mulh` | A call of a small helper, which is always inlined |
//! | Arithmetic and widening give the canonical NaN | A `select` after each, since LLVM may give any NaN |
//! | An access at any address | `align 1`, unless every address of the module is a multiple of 4 |
//! | Shift amounts modulo the width | A mask |
//! | Unwritten memory holds some value | Scalars start at zero; loads from local arrays are frozen |
//! | A private function may be called `memset` | Private symbols start with `sy$` |
//!
//! No name of ours holds `$` or `-`, so the names made with them here are never taken.

mod body;
mod helpers;
mod vector;

use crate::analysis::may_split_words;
use crate::ir::{
    AddressUse, Constant, Contents, FuncId, GlobalId, InstData, Linkage, Module, Type,
};
use std::collections::BTreeSet;
use std::fmt::{self, Display, Formatter};

/// A run of this many zeros is shorter as a `zeroinitializer` than written out.
const MIN_ZERO_RUN: u32 = 16;

/// `module` as text for LLVM 15 or later. It names no target, so it compiles for any 64-bit one.
pub fn llvm(module: &Module) -> impl Display {
    fmt::from_fn(move |out| {
        for (id, _) in module.globals() {
            write_global(out, module, id)?;
        }
        for id in module.functions().filter(|&id| module.body(id).is_none()) {
            write_declaration(out, module, id)?;
        }
        let (mut needed, alignment) = (BTreeSet::new(), alignment(module));
        for (id, function) in module.bodies() {
            body::write_function(out, module, id, function, alignment, &mut needed)?;
        }
        needed.iter().try_for_each(|text| write!(out, "\n{text}"))
    })
}

/// What the address of every access is known to be a multiple of.
fn alignment(module: &Module) -> u32 {
    let may_be_odd = module.bodies().any(|(id, body)| {
        let is_exported = module.declaration(id).linkage == Linkage::Exported;
        let mut addresses = body
            .values()
            .filter(|&it| body.type_of(it) == Type::Ptr && !body.uses(it).is_empty());
        addresses.any(|it| match body.def_data(it) {
            None => is_exported && body.params().contains(&it),
            Some(InstData::Alloca { .. }) => false,
            Some(data) => data.address_use(0) != AddressUse::Derive || may_split_words(body, it),
        })
    });
    if may_be_odd { 1 } else { 4 }
}

fn write_global(out: &mut Formatter<'_>, module: &Module, id: GlobalId) -> fmt::Result {
    let global = module.global(id);
    let kind = if global.constant {
        "constant"
    } else {
        "global"
    };
    write!(out, "{} = internal {kind} ", global_symbol(module, id))?;
    match &global.contents {
        Contents::Bytes(bytes) => {
            write!(out, "[{} x i8] c\"", bytes.len())?;
            for &byte in bytes {
                match byte {
                    b' '..=b'~' if !b"\"\\".contains(&byte) => write!(out, "{}", byte as char)?,
                    _ => write!(out, "\\{byte:02X}")?,
                }
            }
            out.write_str("\"")?;
        }
        Contents::Elements { ty, count, values } => match &pieces(*ty, *count, values)[..] {
            [(ty, value)] => write!(out, "{ty} {value}")?,
            pieces => {
                let types: Vec<_> = pieces.iter().map(|(ty, _)| ty.as_str()).collect();
                let values: Vec<_> = pieces.iter().map(|(ty, it)| format!("{ty} {it}")).collect();
                write!(
                    out,
                    "<{{ {} }}> <{{ {} }}>",
                    types.join(", "),
                    values.join(", ")
                )?;
            }
        },
    }
    writeln!(out, ", align 8")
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

fn write_declaration(out: &mut Formatter<'_>, module: &Module, id: FuncId) -> fmt::Result {
    let signature = &module.declaration(id).signature;
    let params = signature.params.iter().map(|&ty| param_type(ty));
    let params: Vec<_> = params
        .chain(signature.variadic.then(|| "...".into()))
        .collect();
    let (result, name) = (result_type(signature.result), function_symbol(module, id));
    writeln!(out, "declare {result} {name}({})", params.join(", "))
}

fn global_symbol(module: &Module, id: GlobalId) -> String {
    format!("@sy${}", module.global_name(id))
}

fn function_symbol(module: &Module, id: FuncId) -> String {
    let declaration = module.declaration(id);
    match (&declaration.name, declaration.linkage) {
        (name, Linkage::Internal) => format!("@sy${name}"),
        (name, _) if starts_with_digit(name) => format!("@\"{name}\""),
        (name, _) => format!("@{name}"),
    }
}

/// LLVM reads such a name as a number, and wants its numbers in order.
fn starts_with_digit(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_digit())
}

fn type_name(ty: Type) -> &'static str {
    match ty {
        Type::F32 => "float",
        Type::VI1 => "<4 x i1>",
        Type::VI32 => "<4 x i32>",
        Type::VF32 => "<4 x float>",
        _ => ty.keyword(),
    }
}

/// The attribute that widens a parameter or a result as the RISC-V calling convention demands.
fn extension(ty: Type) -> Option<&'static str> {
    match ty {
        Type::I1 => Some("zeroext"),
        Type::I32 => Some("signext"),
        _ => None,
    }
}

fn param_type(ty: Type) -> String {
    let name = type_name(ty);
    extension(ty).map_or(name.into(), |it| format!("{name} {it}"))
}

fn result_type(ty: Option<Type>) -> String {
    let name = ty.map_or("void", type_name);
    ty.and_then(extension)
        .map_or(name.into(), |it| format!("{it} {name}"))
}

fn constant(constant: Constant) -> String {
    if constant.ty() != Type::F32 {
        return constant.to_string();
    }
    // A float is written as the bits of the equal double. A cast may change the bits of a NaN.
    let (value, bits) = (constant.as_f32(), constant.unsigned());
    let wide = match value.is_nan() {
        true => (bits >> 31) << 63 | 0x7ff << 52 | (bits & 0x7f_ffff) << 29,
        false => f64::from(value).to_bits(),
    };
    format!("0x{wide:016X}")
}
