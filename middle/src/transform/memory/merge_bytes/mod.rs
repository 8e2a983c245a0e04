//! `merge-bytes`: does at once what a program does a byte at a time.
//!
//! Neighbouring loads that are joined into a number become one load, and neighbouring stores of its pieces
//! one store, where the address is [expected to be aligned](super::alignment). Bytes that are put in the opposite
//! order become a `bswap`, on a machine that has one.

mod provenance;

use super::alignment::Alignments;
use crate::analysis::constant_offset;
use crate::ir::{
    BinaryOp, Block, Builder, Constant, Function, Inst, InstData, Type, UnaryOp, Value,
};
use crate::pass::Context;
use crate::transform::support::{bytes::integer_of, converted, remove_if_dead};
use provenance::{Byte, ZERO, bytes_of};

/// The most instructions from the first load of a number to the number.
const MAX_DISTANCE: usize = 64;

struct Merger<'a, 'c> {
    context: &'a mut Context<'c>,
    alignments: Option<Alignments>,
}

/// A store of an integer at a constant distance from a base.
#[derive(Clone, Copy)]
struct Piece {
    store: Inst,
    value: Value,
    address: Value,
    offset: i64,
}

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    let mut merger = Merger {
        context,
        alignments: None,
    };
    for block in function.blocks().collect::<Vec<Block>>() {
        // The whole of a number comes after its parts.
        let is_join = |&it: &Inst| {
            matches!(
                function.data(it),
                InstData::Binary {
                    op: BinaryOp::Or,
                    ..
                }
            )
        };
        for join in function
            .insts_reversed(block)
            .filter(is_join)
            .collect::<Vec<Inst>>()
        {
            if let Some(result) = function.result(join).filter(|_| function.has_inst(join))
                && let Some(value) = merger.merge_join(function, join, result)
            {
                function.replace_uses(result, value);
                remove_if_dead(function, result);
                merger.context.count("numbers joined at once", 1);
            }
        }
        for pieces in store_runs(function, block) {
            merger.merge_stores(function, &pieces);
        }
    }
}

impl Merger<'_, '_> {
    fn is_aligned(&mut self, function: &Function, access: Inst, bytes: usize) -> bool {
        let alignments = self
            .alignments
            .get_or_insert_with(|| Alignments::new(function, self.context.dominators(function)));
        let (module, block) = (self.context.module(), function.block_of(access));
        let address = function.data(access).accessed_address();
        address.is_some_and(|it| alignments.of(function, module, it, block) as usize >= bytes)
    }

    fn merge_join(&mut self, function: &mut Function, join: Inst, result: Value) -> Option<Value> {
        let (all, ty) = (bytes_of(function, result), function.type_of(result));
        let bytes = &all[..all.iter().rposition(|&it| it != ZERO)? + 1];
        (bytes.len() > 1 && bytes.len().is_power_of_two()).then_some(())?;
        let can_swap = self.context.target().has_bit_counts();
        let reversed: Vec<Byte> = bytes.iter().rev().copied().collect();
        if let Some(loaded) = self.load(function, join, bytes) {
            return Some(converted(
                &mut Builder::before(function, join),
                loaded,
                ty,
                UnaryOp::ZExt,
            ));
        }
        can_swap.then_some(())?;
        let source = low_bytes_of(&reversed).or_else(|| self.load(function, join, &reversed))?;
        Some(swapped(
            &mut Builder::before(function, join),
            source,
            bytes.len(),
            ty,
        ))
    }

    /// One load before `join` for `bytes`, if several loads have read those from memory in that order.
    fn load(&mut self, function: &mut Function, join: Inst, bytes: &[Byte]) -> Option<Value> {
        // Memory must still be as the loads found it.
        let before = std::iter::successors(function.previous_inst(join), |&it| {
            function.previous_inst(it)
        });
        let recent = before
            .take(MAX_DISTANCE)
            .take_while(|&it| !function.data(it).writes_or_calls());
        let place = |byte: &Byte| {
            let &Byte::Of(value, index) = byte else {
                return None;
            };
            let &InstData::Load { address, .. } = function.def_data(value)? else {
                return None;
            };
            let load = recent
                .clone()
                .find(|&it| function.result(it) == Some(value))?;
            let (base, offset) = constant_offset(function, address);
            Some((load, base, offset.checked_add(index.into())?))
        };
        let places: Vec<(Inst, Value, i64)> = bytes.iter().map(place).collect::<Option<_>>()?;
        let (first, base, start) = places[0];
        let are_adjacent = (0..)
            .zip(&places)
            .all(|(at, it)| (it.1, it.2) == (base, start.wrapping_add(at)));
        let starts_load = matches!(bytes[0], Byte::Of(_, 0));
        let are_several = places.iter().any(|it| it.0 != first);
        (are_adjacent
            && starts_load
            && are_several
            && self.is_aligned(function, first, bytes.len()))
        .then_some(())?;
        let address = function.data(first).accessed_address()?;
        Some(Builder::before(function, join).load(integer_of(bytes.len() as u32), address))
    }

    /// `pieces` are in the order of the program, and nothing between them touches memory.
    fn merge_stores(&mut self, function: &mut Function, pieces: &[Piece]) {
        let width = |it: &Piece| i64::from(function.type_of(it.value).bytes());
        let mut sorted: Vec<(Piece, i64)> = pieces.iter().map(|it| (*it, width(it))).collect();
        sorted.sort_by_key(|it| it.0.offset);
        // Stores that overlap must keep their order.
        if sorted
            .windows(2)
            .any(|it| it[0].0.offset + it[0].1 > it[1].0.offset)
        {
            return;
        }
        let end = function
            .next_inst(pieces[pieces.len() - 1].store)
            .expect("a terminator follows");
        let mut rest = &sorted[..];
        while !rest.is_empty() {
            let merged = [8, 4, 2]
                .into_iter()
                .find_map(|bytes| self.store(function, rest, bytes, end));
            rest = &rest[merged.unwrap_or(1)..];
        }
    }

    /// Makes one store before `end` of the first pieces, if they fill `width` bytes. Gives their number.
    fn store(
        &mut self,
        function: &mut Function,
        pieces: &[(Piece, i64)],
        width: usize,
        end: Inst,
    ) -> Option<usize> {
        let (first, mut bytes) = (pieces[0].0, Vec::new());
        let count = pieces
            .iter()
            .take_while(|it| it.0.offset < first.offset + width as i64)
            .count();
        for (piece, own_width) in &pieces[..Some(count).filter(|&it| it > 1)?] {
            (piece.offset == first.offset + bytes.len() as i64).then_some(())?;
            bytes.extend(&bytes_of(function, piece.value)[..*own_width as usize]);
        }
        (bytes.len() == width && self.is_aligned(function, first.store, width)).then_some(())?;
        let (ty, target) = (integer_of(width as u32), self.context.target());
        let reversed: Vec<Byte> = bytes.iter().rev().copied().collect();
        let builder = &mut Builder::before(function, end);
        let value = if let Some(number) = number_of(&bytes) {
            let constant = Constant::new(ty, number);
            (target.constant_cost(constant) as usize <= count)
                .then(|| builder.constant(constant))?
        } else if let Some(source) = low_bytes_of(&bytes) {
            converted(builder, source, ty, UnaryOp::ZExt)
        } else {
            let source =
                low_bytes_of(&reversed).filter(|_| target.has_bit_counts() && width > 2)?;
            swapped(builder, source, width, ty)
        };
        builder.store(value, first.address);
        for (piece, _) in &pieces[..count] {
            function.remove_inst(piece.store);
        }
        self.context.count("stores merged", count);
        Some(count)
    }
}

/// The series of stores of integers from one base that no other access interrupts.
fn store_runs(function: &Function, block: Block) -> Vec<Vec<Piece>> {
    let accesses = function
        .insts(block)
        .filter(|&it| !function.data(it).is_pure());
    let piece = |store| match *function.data(store) {
        InstData::Store { value, address } if function.type_of(value).is_integer() => {
            let (base, offset) = constant_offset(function, address);
            i32::try_from(offset).ok()?;
            Some((
                base,
                Piece {
                    store,
                    value,
                    address,
                    offset,
                },
            ))
        }
        _ => None,
    };
    let pieces: Vec<Option<(Value, Piece)>> = accesses.map(piece).collect();
    let runs = pieces.chunk_by(|a, b| a.zip(*b).is_some_and(|(a, b)| a.0 == b.0));
    let several = runs.filter(|it| it.len() > 1);
    several
        .map(|run| run.iter().flatten().map(|it| it.1).collect())
        .collect()
}

/// The value whose lowest bytes these are, in their order.
fn low_bytes_of(bytes: &[Byte]) -> Option<Value> {
    let Byte::Of(source, _) = bytes[0] else {
        return None;
    };
    (0..)
        .zip(bytes)
        .all(|(at, &it)| it == Byte::Of(source, at))
        .then_some(source)
}

fn number_of(bytes: &[Byte]) -> Option<i64> {
    bytes.iter().rev().try_fold(0, |number, byte| match *byte {
        Byte::Constant(low) => Some(number << 8 | i64::from(low)),
        Byte::Of(..) => None,
    })
}

/// Emits the lowest `width` bytes of `source` in the opposite order, with zeros above them up to `ty`.
fn swapped(builder: &mut Builder<'_>, source: Value, width: usize, ty: Type) -> Value {
    let working = integer_of(width.max(4) as u32);
    let bits = converted(builder, source, working, UnaryOp::ZExt);
    let whole = builder.unary(UnaryOp::SwapBytes, working, bits);
    let low = builder.binary_with(
        BinaryOp::LShr,
        whole,
        i64::from(working.bits()) - 8 * width as i64,
    );
    converted(builder, low, ty, UnaryOp::ZExt)
}
