//! Finds the accesses of a loop that one moving pointer can serve.
//!
//! An address that is reckoned in 64 bits is the same as such a pointer. But subscripts wrap at
//! 32 bits and a pointer does not, so the two must be shown to agree whenever
//! memory is accessed. They always agree modulo 2³². An accessed address is inside its object, which
//! is well under 2³¹ bytes, so they are equal if the pointer has not strayed about 2³¹ bytes from
//! there. It has not if it was accessed in the iteration before, or if the loop is too short for that.

use crate::analysis::{Polynomial, ScalarEvolution, Subscripts, starts_object};
use crate::ir::{BinaryOp, Block, Builder, Function, Inst, MAX_OBJECT_BYTES, Type, Value};
use crate::pass::Context;
use crate::transform::support::{expand, expand_address, expand_widened};
use rustc_hash::{FxHashMap, FxHashSet};

/// How far a pointer may be from the largest object while its offset still fits in an `i32`,
/// halved to leave room for the offsets within a stream.
pub(super) const SLACK: u64 = (i32::MAX as u64 - MAX_OBJECT_BYTES) / 2;
/// The share of the iterations in which a stream must be accessed to pay for moving its pointer.
const MIN_ACCESSES_PER_ITERATION: f32 = 0.4;

/// Accesses at constant distances from `root + start + step * iteration`, in bytes.
pub(super) struct Stream {
    pub(super) root: Value,
    /// Whether the start and the step hold in 64 bits, and not only modulo 2³².
    pub(super) is_exact: bool,
    pub(super) start: Polynomial,
    pub(super) step: Polynomial,
    /// Each load or store with its distance.
    pub(super) accesses: Vec<(Inst, i64)>,
    /// Whether no iteration completes without one of the accesses.
    pub(super) in_every_iteration: bool,
    executions: f32,
    /// How to find the first address in 64 bits, if the pointer may stray too far for `start`.
    anchor: Option<Anchor>,
}

/// The first value of a subscript that counts up by one, and is never negative where it is used. If
/// it wraps, it stays negative for 2³¹ iterations, so it agrees with a pointer in any shorter loop.
struct Anchor {
    base: Value,
    index: Polynomial,
    /// The distance of that subscript's access within its stream, in which no other is ahead.
    distance: i64,
}

impl Stream {
    pub(super) fn emit_start(&self, builder: &mut Builder<'_>) -> Value {
        if self.is_exact {
            return expand(
                builder,
                &(Polynomial::atom(self.root) + &self.start),
                Type::Ptr,
            );
        }
        let Some(anchor) = &self.anchor else {
            return expand_address(builder, self.root, &self.start);
        };
        let index = expand_widened(builder, &anchor.index);
        let bytes = builder.binary_with(BinaryOp::Mul, index, self.step.constant_term());
        let bytes = builder.binary_with(BinaryOp::Sub, bytes, anchor.distance);
        builder.ptr_add(anchor.base, bytes)
    }

    fn find_anchor(&self, function: &Function, scev: &ScalarEvolution) -> Option<Anchor> {
        let step = self.step.as_constant()?;
        let anchor_of = |&(access, distance): &(Inst, i64)| {
            let last = function.as_subscript(function.data(access).accessed_address()?)?;
            let (base, evolution) = (last.base, scev.of(function, last.index)?);
            let counts_up =
                evolution.step()?.as_constant() == Some(1) && step == last.stride.into();
            let is_natural = starts_object(function, base) || last.extent.is_some();
            let index = evolution.start().clone();
            (counts_up && is_natural && scev.is_invariant(function, base)).then_some(Anchor {
                base,
                index,
                distance,
            })
        };
        let first = anchor_of(self.accesses.iter().max_by_key(|it| it.1)?)?;
        let is_beside = |other: Anchor| {
            let apart = other.index.distance_from(&first.index).map(|it| it * step);
            other.base == first.base && apart == Some(other.distance - first.distance)
        };
        let are_beside = self
            .accesses
            .iter()
            .all(|it| anchor_of(it).is_some_and(is_beside));
        are_beside.then_some(first)
    }
}

pub(super) fn find_streams(
    function: &Function,
    context: &mut Context<'_>,
    scev: &ScalarEvolution,
) -> Vec<Stream> {
    let (tree, frequencies) = (context.dominators(function), context.frequencies(function));
    let mut streams: Vec<Stream> = Vec::new();
    let mut alike: FxHashMap<(Value, bool, Polynomial, Polynomial), Vec<usize>> =
        FxHashMap::default();
    for block in scev.own_blocks() {
        for access in function.insts(block) {
            let by_subscripts = motion(function, scev, access);
            let is_exact = by_subscripts.is_none();
            let Some((root, start, step)) =
                by_subscripts.or_else(|| exact_motion(function, scev, access))
            else {
                continue;
            };
            let distance_from = |it: &Stream| start.distance_from(&it.start).unwrap_or(i64::MAX);
            let reaches = |it: &Stream| context.target().is_legal_offset(distance_from(it));
            let group = alike
                .entry((root, is_exact, start.without_constant(), step.clone()))
                .or_default();
            let index = group.last().copied().filter(|&it| reaches(&streams[it]));
            let index = index.or(group.first().copied().filter(|&it| reaches(&streams[it])));
            let index = index.unwrap_or_else(|| {
                group.push(streams.len());
                streams.push(Stream {
                    root,
                    is_exact,
                    start: start.clone(),
                    step,
                    accesses: Vec::new(),
                    in_every_iteration: false,
                    executions: 0.0,
                    anchor: None,
                });
                streams.len() - 1
            });
            let stream = &mut streams[index];
            stream.accesses.push((access, distance_from(stream)));
            stream.in_every_iteration |= tree.dominates(block, scev.latch);
            stream.executions += frequencies.block(block);
        }
    }
    for stream in streams
        .iter_mut()
        .filter(|it| !it.in_every_iteration && it.accesses.len() > 1)
    {
        stream.in_every_iteration = !can_avoid(function, scev, &stream.accesses);
    }
    let iterations = frequencies.block(scev.header);
    streams.retain(|it| {
        it.in_every_iteration || it.executions >= MIN_ACCESSES_PER_ITERATION * iterations
    });
    if streams
        .iter()
        .any(|it| !it.in_every_iteration && !it.is_exact)
    {
        let largest = context.program(function).largest_object();
        let most_iterations = most_iterations(function, context, scev, &streams, largest);
        streams.retain_mut(|it| {
            it.in_every_iteration || it.is_exact || stays_near(it, most_iterations, largest) || {
                it.anchor = most_iterations
                    .filter(|&it| it <= 1 << 31)
                    .and_then(|_| it.find_anchor(function, scev));
                it.anchor.is_some()
            }
        });
    }
    // Each pointer takes a register for the whole loop.
    streams.sort_by(|a, b| b.executions.total_cmp(&a.executions));
    streams.truncate(context.target().register_count(Type::Ptr) as usize / 2);
    streams
}

/// Whether an iteration may reach its end without any of `accesses`.
fn can_avoid(function: &Function, scev: &ScalarEvolution, accesses: &[(Inst, i64)]) -> bool {
    const MAX_BLOCKS: usize = 64;
    let mut seen: FxHashSet<Block> = accesses.iter().map(|it| function.block_of(it.0)).collect();
    let mut stack = vec![scev.latch];
    while let Some(block) = stack.pop() {
        if seen.insert(block) {
            if block == scev.header || seen.len() > MAX_BLOCKS {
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
    scev: &ScalarEvolution,
    access: Inst,
) -> Option<(Value, Polynomial, Polynomial)> {
    let subscripts = Subscripts::of(function, function.data(access).accessed_address()?);
    let root = Some(subscripts.root).filter(|&it| scev.is_invariant(function, it))?;
    let offset = subscripts.offset(|it| scev.polynomial(function, it));
    let evolution = scev.evolution(function, &offset)?;
    Some((root, evolution.start().clone(), evolution.step()?.clone()))
}

/// The same in 64 bits, in an innermost loop, for an access that has no moving pointer of its own yet.
fn exact_motion(
    function: &Function,
    scev: &ScalarEvolution,
    access: Inst,
) -> Option<(Value, Polynomial, Polynomial)> {
    let address = function.data(access).accessed_address()?;
    let base = function
        .displacements(address)
        .last()
        .map_or(address, |it| it.base);
    (scev.is_innermost() && scev.is_invariant(function, base)).then_some(())?;
    let evolution = scev.of(function, address)?;
    let root = evolution
        .start()
        .atoms()
        .find(|&it| function.type_of(it) == Type::Ptr)?;
    Some((
        root,
        evolution.start().clone() - &Polynomial::atom(root),
        evolution.step()?.clone(),
    ))
}

/// A bound on the iterations that the loop completes: it leaves no array, and passes no counted exit.
fn most_iterations(
    function: &Function,
    context: &mut Context<'_>,
    scev: &ScalarEvolution,
    streams: &[Stream],
    largest_object: u64,
) -> Option<u64> {
    let steps = streams
        .iter()
        .filter(|it| it.in_every_iteration && !it.is_exact)
        .filter_map(|it| it.step.as_constant());
    let by_arrays = steps
        .map(|step| largest_object / step.unsigned_abs() + 1)
        .min();
    by_arrays.or_else(|| {
        let exit = scev.counted_at(function, scev.latch)?;
        let range = context
            .ranges(function)
            .at(function, exit.counter, scev.latch);
        let width = u64::try_from(range.max().checked_sub(range.min())?).ok();
        // A counter with so narrow a range cannot step out of it and wrap back in.
        let width = width.filter(|&it| it < 1 << 31)?;
        Some(width / exit.step.unsigned_abs() + 1)
    })
}

fn stays_near(stream: &Stream, most_iterations: Option<u64>, largest_object: u64) -> bool {
    let travel = most_iterations.zip(stream.step.as_constant());
    travel.is_some_and(|(iterations, step)| {
        iterations * step.unsigned_abs() + largest_object <= MAX_OBJECT_BYTES + SLACK
    })
}
