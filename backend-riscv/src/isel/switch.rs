//! `switch`: a tree of tests that is balanced by probability, with jump tables for long dense runs.
//!
//! The cases and the gaps between them are ranges that cover every `i32`. Each test splits the
//! ranges that are left, so a case between two others needs no test for equality.
//! Scattered numbers that lead to one place are told from the others by a bit of a mask.

use super::Selector;
use super::control::Destination;
use crate::mir::{Block, Inst, Opcode, Reg, RegClass, Symbol};
use rustc_hash::FxHashMap;
use sysyc_middle::analysis::KnownBits;
use sysyc_middle::ir::{self, Value};

/// The cores predict a pattern of conditional branches far better than the target of an indirect
/// jump, so a table pays only where the tree would be deep.
const MIN_TABLE_RANGES: usize = 32;
/// The most table entries for each range, which keeps tables within a small multiple of the code.
const MAX_ENTRIES_PER_RANGE: i64 = 3;
/// So few lone numbers are tested one by one: halving them would add a test.
const MAX_CHAIN_CASES: usize = 3;

/// So many ranges with one target, among others that all have another, take longer to test than a mask.
const MIN_MASK_RANGES: usize = 3;

/// The numbers `first..=last`, which all lead to one block.
#[derive(Clone, Copy)]
struct Range {
    first: i64,
    last: i64,
    target: ir::Block,
    /// Its chance for each run of the switch.
    chance: f32,
}

fn chance_of(ranges: &[Range]) -> f32 {
    ranges.iter().map(|it| it.chance).sum()
}

impl Selector<'_> {
    pub(super) fn switch(&mut self, value: Value, default: ir::Block, cases: &[(i32, ir::Block)]) {
        let mut ranges: Vec<Range> = Vec::new();
        let mut extend_to = |last: i64, target| match ranges.last_mut() {
            Some(previous) if previous.last == last => {}
            Some(previous) if previous.target == target => previous.last = last,
            previous => {
                let first = previous.map_or(i32::MIN.into(), |it| it.last + 1);
                ranges.extend((first <= last).then_some(Range {
                    first,
                    last,
                    target,
                    chance: 0.0,
                }));
            }
        };
        for &(number, target) in cases {
            extend_to(i64::from(number) - 1, default);
            extend_to(number.into(), target);
        }
        extend_to(i32::MAX.into(), default);

        let limit = KnownBits::by_definition(self.source, value).unsigned_max();
        let is_small = limit <= u8::MAX.into();
        if is_small {
            ranges.retain_mut(|it| {
                (it.first, it.last) = (it.first.max(0), it.last.min(limit as i64));
                it.first <= it.last
            });
        }

        // What cannot happen may go anywhere, so its neighbours take it over.
        let is_possible =
            |it: &Range| !self.program.module.is_never_entered(self.source, it.target);
        let is_bounded = !is_possible(&ranges[0])
            && !is_possible(&ranges[ranges.len() - 1])
            && ranges.iter().any(is_possible);
        if is_bounded {
            ranges.retain(is_possible);
            for index in 1..ranges.len() {
                ranges[index - 1].last = ranges[index].first - 1;
            }
        }
        let mut sharers: FxHashMap<ir::Block, f32> = FxHashMap::default();
        for range in &ranges {
            *sharers.entry(range.target).or_default() += 1.0;
        }
        // A floor keeps the tree shallow however lopsided the estimates are.
        let floor = 0.1 / ranges.len() as f32;
        let counts = self.source.case_counts(self.source_block);
        let counts = counts.map(|it| (it, it.total() as f32));
        for range in &mut ranges {
            // A profile does not say into which gap the default's values fell.
            let chance = match counts.filter(|_| range.target != default) {
                Some((counts, total)) => counts.within(range.first..=range.last) as f32 / total,
                None => self.probability(range.target) / sharers[&range.target],
            };
            range.chance = chance.max(floor);
        }
        let value = self.reg(value);
        match (is_bounded || is_small) && is_dense(&ranges) {
            true => {
                let index = self.with_number(Opcode::Sub, value, ranges[0].first);
                self.jump_through_table(index, &ranges)
            }
            false => self.decide(value, &ranges),
        }
    }

    /// Ends the current block, in which `value` is known to be in one of `ranges`.
    fn decide(&mut self, value: Reg, ranges: &[Range]) {
        match ranges {
            [only] => self.jump(Destination::Source(only.target)),
            [first, inner @ .., last] if first.target == last.target && is_dense(inner) => {
                let index = self.check_bounds(
                    value,
                    inner,
                    first.target,
                    chance_of(inner) / chance_of(ranges),
                );
                self.jump_through_table(index, inner)
            }
            [first, inner @ .., _] if fits_mask(ranges, self.xlen()) => {
                self.test_mask(value, inner, first.target, chance_of(ranges))
            }
            _ if is_chain(ranges) => {
                // Past this test, the ranges on either side of the number are as one.
                let joined = Range {
                    first: ranges[0].first,
                    chance: ranges[0].chance + ranges[2].chance,
                    ..ranges[2]
                };
                let rest = [&[joined], &ranges[3..]].concat();
                self.test(Opcode::Beq, value, ranges[1].first, [&ranges[1..2], &rest]);
            }
            _ => {
                let (low, high) = ranges.split_at(balance_point(ranges));
                self.test(Opcode::Blt, value, high[0].first, [low, high]);
            }
        }
    }

    /// Compares `value` with `number`, and goes on to decide within either of two `sides`.
    fn test(&mut self, op: Opcode, value: Reg, number: i64, sides: [&[Range]; 2]) {
        let total = chance_of(sides[0]) + chance_of(sides[1]);
        let destinations = sides.map(|side| match side {
            [only] => Destination::Source(only.target),
            _ => Destination::Block(self.block_reached_by(chance_of(side) / total), None),
        });
        let number = self.integer(number);
        self.two_way(
            Inst::branch(op, value, number),
            chance_of(sides[0]) / total,
            destinations,
        );
        for (destination, side) in destinations.into_iter().zip(sides) {
            if let Destination::Block(block, _) = destination {
                self.current = block;
                self.decide(value, side);
            }
        }
    }

    /// Ends the current block, where every other one of `ranges` has the target of the first, and any other
    /// number leads `outside`. `total` is the chance of them all.
    fn test_mask(&mut self, value: Reg, ranges: &[Range], outside: ir::Block, total: f32) {
        let (start, within) = (ranges[0].first, chance_of(ranges));
        let index = self.check_bounds(value, ranges, outside, within / total);
        let members = ranges.iter().step_by(2);
        let numbers = members.clone().flat_map(|it| it.first..=it.last);
        let mask = self.integer(numbers.fold(0, |mask, it| mask | 1 << (it - start)));
        let shifted = self.emit_binary(Opcode::Srl, mask, index);
        let bit = self.emit_immediate(Opcode::Andi, shifted, 1);
        self.two_way(
            Inst::branch(Opcode::Bne, bit, Reg::ZERO),
            members.map(|it| it.chance).sum::<f32>() / within,
            [ranges[0].target, outside].map(Destination::Source),
        );
    }

    /// A new block, which the current one leads to by this chance.
    pub(super) fn block_reached_by(&mut self, chance: f32) -> Block {
        (self.function).add_block(self.function.blocks[self.current].frequency * chance)
    }

    /// Goes to `outside` unless `value` is in one of `ranges`, and gives its distance from the first.
    fn check_bounds(
        &mut self,
        value: Reg,
        ranges: &[Range],
        outside: ir::Block,
        chance: f32,
    ) -> Reg {
        let index = self.with_number(Opcode::Sub, value, ranges[0].first);
        let length = self.integer(span_of(ranges));
        let lookup = self.block_reached_by(chance);
        let destinations = [
            Destination::Block(lookup, None),
            Destination::Source(outside),
        ];
        self.two_way(
            Inst::branch(Opcode::Bltu, index, length),
            chance,
            destinations,
        );
        self.current = lookup;
        index
    }

    /// `index` is how far past the start of `ranges` a number in one of them is.
    fn jump_through_table(&mut self, index: Reg, ranges: &[Range]) {
        let mut targets: Vec<(ir::Block, f32)> = Vec::new();
        let mut edges: FxHashMap<ir::Block, u32> = FxHashMap::default();
        let mut entries = Vec::new();
        for range in ranges {
            let edge = *edges.entry(range.target).or_insert_with(|| {
                targets.push((range.target, 0.0));
                targets.len() as u32 - 1
            });
            targets[edge as usize].1 += range.chance;
            entries.extend((range.first..=range.last).map(|_| edge));
        }

        let hits = chance_of(ranges);
        let symbol = Symbol::Table(self.function.tables.push(entries));
        let table = self.constant_reg(Inst::la(Reg::ZERO, symbol, 0), RegClass::Int);
        let offset = self.emit_immediate(Opcode::Slli, index, (self.xlen() / 8).ilog2().into());
        let entry = self.emit_binary(Opcode::Add, offset, table);
        let address = self.emit_immediate(Opcode::Ld, entry, 0);
        self.emit(Inst {
            symbol,
            ..Inst::unary(Opcode::JumpTable, Reg::ZERO, address)
        });
        for (target, chance) in targets {
            self.add_edge(Destination::Source(target), chance / hits);
        }
    }
}

fn span_of(ranges: &[Range]) -> i64 {
    ranges[ranges.len() - 1].last + 1 - ranges[0].first
}

/// Whether `ranges` are many, and close enough together for a table.
fn is_dense(ranges: &[Range]) -> bool {
    let count = ranges.len() + 2;
    count >= MIN_TABLE_RANGES && span_of(ranges) < MAX_ENTRIES_PER_RANGE * count as i64
}
/// Whether `ranges` go back and forth between two targets, often enough and within the bits of a register.
fn fits_mask(ranges: &[Range], bits: u32) -> bool {
    let alternates = |(index, it): (usize, &Range)| it.target == ranges[index % 2].target;
    ranges.len() % 2 == 1
        && ranges.len() / 2 >= MIN_MASK_RANGES
        && ranges.iter().enumerate().all(alternates)
        && span_of(&ranges[1..ranges.len() - 1]) <= bits.into()
        && !is_chain(ranges)
}

/// Whether `ranges` are a few lone numbers, with one target all around them.
fn is_chain(ranges: &[Range]) -> bool {
    ranges.len() % 2 == 1
        && ranges.len() / 2 <= MAX_CHAIN_CASES
        && ranges
            .iter()
            .step_by(2)
            .all(|it| it.target == ranges[0].target)
        && ranges
            .iter()
            .skip(1)
            .step_by(2)
            .all(|it| it.first == it.last)
}

/// Where to split two or more `ranges` so that the sides are about as likely.
fn balance_point(ranges: &[Range]) -> usize {
    let mut rest = chance_of(ranges) / 2.0;
    let low = ranges.iter().take_while(|range| {
        rest -= range.chance;
        rest + range.chance / 2.0 > 0.0
    });
    low.count().clamp(1, ranges.len() - 1)
}
