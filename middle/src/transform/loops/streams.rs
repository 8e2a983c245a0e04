//! Finds the accesses of a loop that one moving pointer can serve.
//!
//! Subscripts wrap at 32 bits and a pointer does not, so the two must be shown to agree whenever
//! memory is accessed. They always agree modulo 2³². An accessed address is inside its object, which
//! is well under 2³¹ bytes, so they are equal if the pointer has not strayed about 2³¹ bytes from
//! there. It has not if it was accessed in the round before, or if the loop is too short for that.

use crate::analysis::{Inductions, Polynomial, Subscripts, starts_object};
use crate::ir::{
    BinaryOp, Block, Builder, Function, Inst, InstData, MAX_OBJECT_BYTES, Type, UnaryOp, Value,
};
use crate::pass::Context;
use rustc_hash::{FxHashMap, FxHashSet};

/// How far a pointer may be from the largest object while its offset still fits in an `i32`,
/// halved to leave room for the offsets within a stream.
pub(super) const SLACK: u32 = (i32::MAX as u32 - MAX_OBJECT_BYTES as u32) / 2;
/// The share of the rounds in which a stream must be accessed to pay for moving its pointer.
const MIN_ACCESSES_PER_ROUND: f32 = 0.4;

/// Accesses at constant distances from `root + start + step * round`, in bytes.
pub(super) struct Stream {
    pub(super) root: Value,
    pub(super) start: Polynomial,
    pub(super) step: Polynomial,
    /// Each load or store with its distance.
    pub(super) accesses: Vec<(Inst, i32)>,
    /// Whether no round completes without one of the accesses.
    pub(super) in_every_round: bool,
    executions: f32,
    /// How to find the first address in 64 bits, if the pointer may stray too far for `start`.
    anchor: Option<Anchor>,
}

/// The first value of a subscript that counts up by one, and is never negative where it is used. If
/// it wraps, it stays negative for 2³¹ rounds, so it agrees with a pointer in any shorter loop.
struct Anchor {
    base: Value,
    index: Polynomial,
    /// The distance of that subscript's access within its stream, in which no other is ahead.
    distance: i32,
}

impl Stream {
    pub(super) fn emit_start(&self, builder: &mut Builder<'_>) -> Value {
        let Some(Anchor {
            base,
            index,
            distance,
        }) = &self.anchor
        else {
            return displaced(builder, self.root, &self.start);
        };
        let index = widened(builder, index);
        let bytes = builder.binary_with(BinaryOp::Mul, index, self.step.constant_term().into());
        let bytes = builder.binary_with(BinaryOp::Sub, bytes, (*distance).into());
        builder.ptr_add(*base, bytes)
    }

    fn find_anchor(&self, function: &Function, inductions: &Inductions<'_>) -> Option<Anchor> {
        let anchor_of = |&(access, distance): &(Inst, i32)| {
            let &InstData::Elem {
                base,
                index,
                stride,
                extent,
            } = function.def_data(function.data(access).accessed_address()?)?
            else {
                return None;
            };
            let evolution = inductions.of(function, index)?;
            let counts_up = evolution.step()?.as_constant() == Some(1)
                && self.step.as_constant() == Some(stride as i32);
            (counts_up
                && (starts_object(function, base) || extent.is_some())
                && inductions.is_invariant(function, base))
            .then(|| Anchor {
                base,
                index: evolution.start().clone(),
                distance,
            })
        };
        let first = anchor_of(self.accesses.iter().max_by_key(|it| it.1)?)?;
        let is_beside = |other: Anchor| {
            let apart = other
                .index
                .distance_from(&first.index)
                .map(|it| i64::from(it) * i64::from(self.step.constant_term()));
            other.base == first.base && apart == Some((other.distance - first.distance).into())
        };
        self.accesses
            .iter()
            .all(|it| anchor_of(it).is_some_and(is_beside))
            .then_some(first)
    }
}

pub(super) fn find_streams(
    function: &Function,
    context: &mut Context<'_>,
    inductions: &Inductions<'_>,
) -> Vec<Stream> {
    let (loops, id) = (inductions.loops, inductions.id);
    let (tree, frequencies) = (context.dominators(function), context.frequencies(function));
    let mut streams: Vec<Stream> = Vec::new();
    let mut alike: FxHashMap<(Value, Polynomial, Polynomial), Vec<usize>> = FxHashMap::default();
    for &block in loops
        .blocks(id)
        .iter()
        .filter(|&&it| loops.innermost(it) == Some(id))
    {
        for access in function.insts(block) {
            let Some((root, start, step)) = motion(function, inductions, access) else {
                continue;
            };
            let distance_from =
                |it: &Stream| start.constant_term().wrapping_sub(it.start.constant_term());
            let reaches = |it: &Stream| context.target().is_legal_offset(distance_from(it).into());
            let group = alike
                .entry((root, start.without_constant(), step.clone()))
                .or_default();
            let index = group.last().copied().filter(|&it| reaches(&streams[it]));
            let index = index.or(group.first().copied().filter(|&it| reaches(&streams[it])));
            let index = index.unwrap_or_else(|| {
                group.push(streams.len());
                streams.push(Stream {
                    root,
                    start: start.clone(),
                    step,
                    accesses: Vec::new(),
                    in_every_round: false,
                    executions: 0.0,
                    anchor: None,
                });
                streams.len() - 1
            });
            let stream = &mut streams[index];
            stream.accesses.push((access, distance_from(stream)));
            stream.in_every_round |= tree.dominates(block, inductions.latch);
            stream.executions += frequencies.block(block);
        }
    }
    for stream in streams
        .iter_mut()
        .filter(|it| !it.in_every_round && it.accesses.len() > 1)
    {
        stream.in_every_round = !can_avoid(function, inductions, &stream.accesses);
    }
    let rounds = frequencies.block(inductions.header);
    streams.retain(|it| it.in_every_round || it.executions >= MIN_ACCESSES_PER_ROUND * rounds);
    if streams.iter().any(|it| !it.in_every_round) {
        let largest = context.program(function).largest_object();
        let most_rounds = most_rounds(function, context, inductions, &streams, largest);
        streams.retain_mut(|it| {
            it.in_every_round || stays_near(it, most_rounds, largest) || {
                it.anchor = most_rounds
                    .filter(|&it| it <= 1 << 31)
                    .and_then(|_| it.find_anchor(function, inductions));
                it.anchor.is_some()
            }
        });
    }
    // Each pointer takes a register for the whole loop.
    streams.sort_by(|a, b| b.executions.total_cmp(&a.executions));
    streams.truncate(context.target().register_count(Type::Ptr) as usize / 2);
    streams
}

/// Whether a round may reach its end without any of `accesses`.
fn can_avoid(function: &Function, inductions: &Inductions<'_>, accesses: &[(Inst, i32)]) -> bool {
    const MAX_BLOCKS: usize = 64;
    let mut seen: FxHashSet<Block> = accesses.iter().map(|it| function.block_of(it.0)).collect();
    let mut stack = vec![inductions.latch];
    while let Some(block) = stack.pop() {
        if seen.insert(block) {
            if block == inductions.header || seen.len() > MAX_BLOCKS {
                return true;
            }
            stack.extend(function.predecessors(block));
        }
    }
    false
}

/// The root, first offset and step of an access whose subscripts move steadily.
pub(super) fn motion(
    function: &Function,
    inductions: &Inductions<'_>,
    access: Inst,
) -> Option<(Value, Polynomial, Polynomial)> {
    let subscripts = Subscripts::of(function, function.data(access).accessed_address()?);
    let (root, offset) = (
        subscripts.root,
        subscripts.offset(|it| inductions.polynomial(function, it)),
    );
    let evolution = inductions.evolution(function, &offset)?;
    let step = evolution.step()?.clone();
    (inductions.is_invariant(function, root)).then(|| (root, evolution.start().clone(), step))
}

/// A bound on the rounds that the loop completes: it leaves no array, and passes no counted exit.
fn most_rounds(
    function: &Function,
    context: &mut Context<'_>,
    inductions: &Inductions<'_>,
    streams: &[Stream],
    largest_object: u64,
) -> Option<u64> {
    let steps = streams
        .iter()
        .filter(|it| it.in_every_round)
        .filter_map(|it| it.step.as_constant());
    let by_arrays = steps
        .map(|step| largest_object / u64::from(step.unsigned_abs()) + 1)
        .min();
    by_arrays.or_else(|| {
        let exit = inductions.counted_exit(function, inductions.latch)?;
        let range = context
            .ranges(function)
            .at(function, exit.counter, inductions.latch);
        let width = u64::try_from(range.max() - range.min())
            .ok()
            .filter(|&it| it < 1 << 31)?;
        Some(width / u64::from(exit.step.unsigned_abs()) + 1)
    })
}

fn stays_near(stream: &Stream, most_rounds: Option<u64>, largest_object: u64) -> bool {
    let travel = most_rounds.zip(stream.step.as_constant());
    travel.is_some_and(|(rounds, step)| {
        rounds * u64::from(step.unsigned_abs()) + largest_object
            <= MAX_OBJECT_BYTES + u64::from(SLACK)
    })
}

/// Emits a number of bytes as an `i64`.
pub(super) fn widened(builder: &mut Builder<'_>, bytes: &Polynomial) -> Value {
    match bytes.as_constant() {
        Some(constant) => builder.constant(i64::from(constant)),
        None => {
            let narrow = bytes.emit(builder);
            builder.unary(UnaryOp::SExt, Type::I64, narrow)
        }
    }
}

/// Emits the address `bytes` after `base`.
pub(super) fn displaced(builder: &mut Builder<'_>, base: Value, bytes: &Polynomial) -> Value {
    if bytes.as_constant() == Some(0) {
        return base;
    }
    let offset = widened(builder, bytes);
    builder.ptr_add(base, offset)
}
