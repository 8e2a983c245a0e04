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
mod call;
mod helpers;
mod symbols;
mod vector;

use crate::analysis::may_split_words;
use crate::ir::{AddressUse, Constant, InstData, Module, Signature, Symbol, Type};
use std::collections::BTreeSet;
use std::fmt::{self, Display};

/// `module` as text for LLVM 15 or later. It names no target, so it compiles for any 64-bit one.
pub fn llvm(module: &Module) -> impl Display {
    fmt::from_fn(move |out| {
        for (id, _) in module.globals() {
            symbols::write_global(out, module, id)?;
        }
        symbols::write_used(out, module)?;
        for id in module.functions().filter(|&id| module.body(id).is_none()) {
            symbols::write_declaration(out, module, id)?;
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
        let is_exported = module.declaration(id).linkage.has_unknown_callers();
        let mut addresses = body
            .values()
            .filter(|&it| body.type_of(it) == Type::Ptr && !body.uses(it).is_empty());
        addresses.any(|it| match body.def_data(it) {
            None if let Some(global) = body.as_global(it) => module.global(global).is_outside(),
            None => is_exported && body.params().contains(&it),
            Some(InstData::Alloca { .. }) => false,
            Some(data) => data.address_use(0) != AddressUse::Derive || may_split_words(body, it),
        })
    });
    if may_be_odd { 1 } else { 4 }
}

fn symbol_name(module: &Module, symbol: Symbol) -> String {
    match module.name_of(symbol) {
        // Inline assembly may mention what is used.
        name if !module.is_linked(symbol) && !module.attributes(symbol).used => {
            format!("@sy${name}")
        }
        name if starts_with_digit(name) => format!("@\"{name}\""),
        name => format!("@{name}"),
    }
}

/// The parameters that the machine passes: all but the address of a pair of results.
fn passed<'a, T>(signature: &Signature, params: &'a [T]) -> &'a [T] {
    &params[usize::from(signature.result_pair.is_some())..]
}

/// LLVM reads such a name as a number, and wants its numbers in order.
fn starts_with_digit(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_digit())
}

fn type_name(ty: Type) -> &'static str {
    match ty {
        Type::F32 => "float",
        Type::F64 => "double",
        Type::VI1 => "<4 x i1>",
        Type::VI32 => "<4 x i32>",
        Type::VF32 => "<4 x float>",
        Type::VI8 => "<4 x i8>",
        Type::VI16 => "<4 x i16>",
        Type::VI64 => "<4 x i64>",
        Type::VF64 => "<4 x double>",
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

fn result_type(signature: &Signature) -> String {
    if let Some([first, second]) = signature.result_pair {
        return format!("{{ {}, {} }}", type_name(first.0), type_name(second.0));
    }
    let name = signature.result.map_or("void", type_name);
    (signature.result.and_then(extension)).map_or(name.into(), |it| format!("{it} {name}"))
}

fn constant(constant: Constant) -> String {
    if constant.ty() == Type::F64 {
        return format!("0x{:016X}", constant.unsigned());
    }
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
