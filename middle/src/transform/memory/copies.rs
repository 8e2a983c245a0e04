//! `expand-copies`: replaces a short `copy` or `fill` of constant size by loads and stores.
//!
//! Other passes can then see through it. A misaligned access is legal but may take hundreds of cycles, so
//! each side is accessed in pieces as wide as its address is expected to allow, and those are joined or cut.

use super::alignment::{Alignments, WORD_BYTES};
use crate::ir::{Builder, Constant, Function, Inst, Intrinsic, Module, Type, Value};
use crate::pass::Context;
use crate::transform::support::bytes;

/// The most accesses on either side. A call would then cost about as much.
const MAX_ACCESSES: u32 = 16;

/// One side of a copy.
#[derive(Clone, Copy)]
struct Side {
    address: Value,
    /// A power of two that the address is expected to be a multiple of, at most a word.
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
    let mut alignments = None;
    for (call, intrinsic) in calls {
        let moves_bytes = matches!(
            intrinsic,
            Intrinsic::Copy | Intrinsic::CopyApart | Intrinsic::Fill
        );
        let size = function
            .data(call)
            .operand(2)
            .and_then(|it| function.as_integer(it));
        if let Some(size) = size
            .and_then(|it| u32::try_from(it).ok())
            .filter(|_| moves_bytes)
            && let alignments = alignments
                .get_or_insert_with(|| Alignments::new(function, context.dominators(function)))
            && expand(function, module, alignments, call, size).is_some()
        {
            function.remove_inst(call);
            context.count("copies and fills expanded", 1);
        }
    }
}

fn expand(
    function: &mut Function,
    module: &Module,
    alignments: &Alignments,
    call: Inst,
    size: u32,
) -> Option<()> {
    let (data, block) = (function.data(call), function.block_of(call));
    let side = |position: usize| {
        let address = data.operand(position)?;
        let advice = data
            .operand(3 + position)
            .and_then(|it| function.as_integer(it))
            .filter(|&it| it > 0);
        let advised = advice.map_or(1, |it| 1 << it.trailing_zeros().min(WORD_BYTES.ilog2()));
        let alignment = alignments.of(function, module, address, block).max(advised);
        (size <= MAX_ACCESSES * alignment).then_some(Side { address, alignment })
    };
    let (to, source) = (side(0)?, data.operand(1)?);
    let (from, byte) = match function.type_of(source) {
        Type::Ptr => (Some(side(1)?), 0),
        _ => (None, function.as_integer(source)? as u8),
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
