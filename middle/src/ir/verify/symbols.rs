//! Checks globals, and the declarations of functions.

use super::Checked;
use crate::ir::{
    Contents, FuncId, GlobalId, Intrinsic, Linkage, MAX_OBJECT_BYTES, Module, Symbol, Type,
};

/// No loader keeps a larger alignment.
const MAX_ALIGNMENT: u32 = 1 << 28;
/// The size of two registers.
const MAX_PAIR_BYTES: u32 = 16;

pub(in crate::ir) fn verify_symbol(module: &Module, symbol: Symbol) -> Checked {
    let (name, attributes) = (module.name_of(symbol), module.attributes(symbol));
    match symbol {
        Symbol::Function(id) => check_declaration(module, id)?,
        Symbol::Global(id) => check_global(module, id)?,
    }
    let is_aligned =
        (attributes.alignment).is_none_or(|it| it.is_power_of_two() && it <= MAX_ALIGNMENT);
    require!(
        is_aligned,
        "the alignment of `@{name}` is no power of two up to {MAX_ALIGNMENT}"
    );
    let needs_outside = attributes.weak || attributes.alias_of.is_some();
    require!(
        !needs_outside || module.is_outside(symbol),
        "`@{name}` is weak or an alias, but has a definition"
    );
    if let Some(target) = attributes.alias_of {
        require!(
            module.has_symbol(target) && !module.is_outside(target),
            "`@{name}` is an alias of nothing that is defined"
        );
        if let Symbol::Function(_) = target {
            check_address(module, target)?;
        }
    }
    Ok(())
}

/// Checks that `symbol` has one address, which unknown code may come to use.
pub(super) fn check_address(module: &Module, symbol: Symbol) -> Checked {
    require!(module.has_symbol(symbol), "a removed symbol is used");
    let problem = match symbol {
        Symbol::Function(id) if module.declaration(id).linkage == Linkage::Internal => "internal",
        Symbol::Function(id) if module.declaration(id).intrinsic.is_some() => "an intrinsic",
        Symbol::Global(id) if module.global(id).thread_local => "thread-local",
        _ => return Ok(()),
    };
    let name = module.name_of(symbol);
    Err(format!(
        "the address of `@{name}` is taken, but it is {problem}"
    ))
}

fn check_global(module: &Module, id: GlobalId) -> Checked {
    let (name, global) = (module.global_name(id), module.global(id));
    let of_global = |problem| format!("`@{name}`: {problem}");
    match &global.contents {
        Contents::Elements { ty, count, values } => {
            check_object(*ty, *count).map_err(of_global)?;
            let increasing = values.is_sorted_by(|a, b| a.0 < b.0);
            require!(
                increasing,
                "`@{name}` lists an element twice or out of order"
            );
            for &(index, value) in values {
                require!(index < *count, "`@{name}` has no element {index}");
                require!(
                    value.ty() == *ty,
                    "element {index} of `@{name}` is not of type {ty}"
                );
            }
        }
        Contents::Data { size, pieces } => {
            check_object(Type::I8, *size).map_err(of_global)?;
            let limits = pieces.iter().skip(1).map(|it| it.0).chain([*size]);
            for ((offset, piece), limit) in pieces.iter().zip(limits) {
                let fits = u64::from(*offset) + piece.size() <= limit.into();
                require!(
                    fits,
                    "the piece at {offset} of `@{name}` runs into what follows"
                );
            }
            global
                .references()
                .try_for_each(|it| check_address(module, it))?;
        }
        Contents::Outside => require!(!global.exported, "`@{name}` is exported, but not defined"),
        Contents::Bytes(_) => {}
    }
    Ok(())
}

fn check_declaration(module: &Module, id: FuncId) -> Checked {
    let declaration = module.declaration(id);
    let (name, signature) = (&declaration.name, &declaration.signature);
    let is_access = matches!(
        declaration.intrinsic,
        Some(Intrinsic::VolatileLoad | Intrinsic::VolatileStore)
    );
    for ty in signature.params.iter().chain(&signature.result) {
        require!(!ty.is_vector(), "`@{name}` may not take or return a vector");
        require!(
            is_access || !ty.is_narrow(),
            "`@{name}` may not take or return {ty}"
        );
    }
    let is_internal = declaration.linkage == Linkage::Internal;
    require!(
        !(signature.variadic && is_internal),
        "`@{name}` is variadic and internal"
    );
    require!(
        !(declaration.attributes.used && is_internal),
        "`@{name}` is used from outside, but internal"
    );
    if let Some(pair) = signature.result_pair {
        let has_place = signature.result.is_none() && signature.params.starts_with(&[Type::Ptr]);
        let fits =
            |(ty, offset): (Type, u32)| ty.is_storable() && offset <= MAX_PAIR_BYTES - ty.bytes();
        require!(
            has_place && pair.into_iter().all(fits),
            "`@{name}` cannot return that pair"
        );
    }
    if let Some(intrinsic) = declaration.intrinsic {
        require!(
            intrinsic.accepts(signature),
            "`{intrinsic}` does not have the types of `@{name}`"
        );
    }
    Ok(())
}

pub(super) fn check_object(element: Type, count: u32) -> Checked {
    require!(element.is_storable(), "memory cannot hold {element}");
    let bytes = u64::from(element.bytes()) * u64::from(count);
    let fits = (1..=MAX_OBJECT_BYTES).contains(&bytes);
    require!(
        fits,
        "an object takes 1 to {MAX_OBJECT_BYTES} bytes, not {bytes}"
    );
    Ok(())
}
