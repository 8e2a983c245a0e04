//! `subscripts`: gives extents to the subscripts of globals and locals, where [extents hold](Fact::ExtentsHold).
//!
//! An access stays within its object, whatever it does with the rows of that. So an address that is
//! derived from the start of one by `elem`s is a single subscript of all its elements. That is less than
//! 2³¹, so it can be reckoned in 32 bits. Only loops gain by it, and only theirs are rewritten.

use crate::analysis::{Polynomial, gcd, object_size};
use crate::ir::{Builder, Fact, Function, Inst, Type, Value};
use crate::pass::Context;
use crate::transform::support::{expand, remove_if_dead};

/// The element `index` of an object that has `extent` of them.
struct Element {
    object: Value,
    index: Polynomial,
    stride: u32,
    extent: u32,
}

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    if !function.assumes(Fact::ExtentsHold) {
        return;
    }
    let loops = context.loops(function);
    let repeated = function
        .blocks()
        .filter(|&it| loops.innermost(it).is_some());
    let insts: Vec<Inst> = repeated.flat_map(|it| function.insts(it)).collect();
    for access in insts {
        if function.has_inst(access)
            && let Some(old) = function.data(access).accessed_address()
            && let Some(Element {
                object,
                index,
                stride,
                extent,
            }) = element(function, context, old)
        {
            let mut builder = Builder::before(function, access);
            let index = expand(&mut builder, &index, Type::I32);
            let new = builder.elem(object, index, stride, Some(extent));
            function.set_accessed_address(access, new);
            remove_if_dead(function, old);
            context.count("subscripts confined", 1);
        }
    }
}

fn element(function: &Function, context: &Context<'_>, address: Value) -> Option<Element> {
    let object = function.displacements(address).last()?.base;
    let size = object_size(function, context.module(), object)?;
    function.as_subscript(address).is_none().then_some(())?;
    let (mut bytes, mut stride) = (Polynomial::default(), 0);
    for step in function.displacements(address) {
        let index = match function.as_integer(step.index) {
            Some(constant) => i64::from(i32::try_from(constant).ok()?).into(),
            None if function.type_of(step.index) == Type::I32 => {
                stride = gcd(stride, step.stride.into());
                Polynomial::atom(step.index)
            }
            None => return None,
        };
        bytes.add_scaled(&index, step.stride.into());
    }
    // A far offset is better added to the object's address, once.
    (stride > 0 && context.target().is_legal_offset(bytes.constant_term())).then_some(())?;
    Some(Element {
        object,
        index: bytes.exact_quotient(stride as i64)?,
        stride: stride as u32,
        extent: u32::try_from(size / stride)
            .ok()
            .filter(|_| size > 0 && size.is_multiple_of(stride))?,
    })
}
