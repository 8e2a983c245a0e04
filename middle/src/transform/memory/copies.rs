//! `expand-copies`: replaces a short `copy` or `fill` of constant size by loads and stores.
//!
//! Other passes can then see through it. A misaligned access is legal but may take hundreds of cycles, so
//! each side is accessed in pieces as wide as its address is known to allow, and those are joined or cut.

use crate::analysis::constant_offset;
use crate::ir::{Builder, Constant, Function, Inst, InstData, Intrinsic, Module, Type, Value};
use crate::pass::Context;
use crate::transform::support::bytes;

/// The most accesses on either side. A call would then cost about as much.
const MAX_ACCESSES: u32 = 16;
const WORD_BYTES: u32 = 8;

/// One side of a copy.
#[derive(Clone, Copy)]
struct Side {
    address: Value,
    /// A power of two that the address is known to be a multiple of, at most a word.
    alignment: u32,
}

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    let module = context.module();
    let intrinsic_of = |inst| {
        Some((
            inst,
            module
                .declaration(function.data(inst).callee()?)
                .intrinsic?,
        ))
    };
    let calls: Vec<(Inst, Intrinsic)> = function.all_insts().filter_map(intrinsic_of).collect();
    for (call, intrinsic) in calls {
        if expand(function, module, call, intrinsic).is_some() {
            function.remove_inst(call);
            context.count("copies and fills expanded", 1);
        }
    }
}

fn expand(
    function: &mut Function,
    module: &Module,
    call: Inst,
    intrinsic: Intrinsic,
) -> Option<()> {
    let InstData::Call { arguments, .. } = function.data(call) else {
        return None;
    };
    let &[to, source, size] = &arguments[..] else {
        return None;
    };
    let size = u32::try_from(function.as_integer(size)?).ok()?;
    let side = |address| {
        Side::of(function, module, address).filter(|it| size <= MAX_ACCESSES * it.alignment)
    };
    let to = side(to)?;
    let (from, byte) = match intrinsic {
        Intrinsic::Copy | Intrinsic::CopyApart => (Some(side(source)?), 0),
        Intrinsic::Fill => (None, function.as_integer(source)? as u8),
        _ => return None,
    };
    let builder = &mut Builder::before(function, call);
    // All is read before any is written, since the two may overlap.
    let read = |(at, ty)| match from {
        Some(from) => (at, from.read(builder, at, ty)),
        None => (
            at,
            builder.constant(Constant::new(ty, i64::from_ne_bytes([byte; 8]))),
        ),
    };
    let widest = from.map_or(1, |it| it.alignment).max(to.alignment);
    for (at, value) in Vec::from_iter(pieces(size, widest).map(read)) {
        to.write(builder, at, value);
    }
    Some(())
}

/// The offsets and types of pieces of at most `widest` bytes that cover `size`, each aligned to itself.
fn pieces(size: u32, widest: u32) -> impl Iterator<Item = (u32, Type)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let width = 1 << (size - at).min(widest).checked_ilog2()?;
        at += width;
        Some((at - width, bytes::integer_of(width)))
    })
}

impl Side {
    fn of(function: &Function, module: &Module, address: Value) -> Option<Side> {
        (function.type_of(address) == Type::Ptr).then_some(())?;
        let (base, offset) = constant_offset(function, address);
        let global = function.as_global(base).map(|it| module.global(it));
        let usual = global
            .filter(|it| it.attributes.section.is_none())
            .map(|it| it.size());
        // An object is aligned for any scalar that fits in it.
        let size = usual
            .or(function.as_alloca(base))
            .unwrap_or(0)
            .clamp(1, WORD_BYTES.into());
        let alignment = 1 << size.ilog2().min(offset.trailing_zeros());
        Some(Side { address, alignment })
    }

    fn at(self, builder: &mut Builder<'_>, offset: u32) -> Value {
        let offset = builder.constant(i64::from(offset));
        builder.ptr_add(self.address, offset)
    }

    fn read(self, builder: &mut Builder<'_>, start: u32, ty: Type) -> Value {
        let load = |(offset, piece)| {
            let address = self.at(builder, start + offset);
            (offset, builder.load(piece, address))
        };
        let parts: Vec<_> = pieces(ty.bytes(), self.alignment).map(load).collect();
        bytes::concatenate(builder, &parts, ty)
    }

    fn write(self, builder: &mut Builder<'_>, start: u32, value: Value) {
        for (offset, piece) in pieces(builder.function().type_of(value).bytes(), self.alignment) {
            let (part, address) = (
                bytes::extract(builder, value, offset, piece),
                self.at(builder, start + offset),
            );
            builder.store(part, address);
        }
    }
}
