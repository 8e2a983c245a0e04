//! `switch`: a jump table where the cases are dense, and a balanced tree of tests elsewhere.

use super::Selector;
use super::control::Destination;
use crate::mir::{Inst, Opcode, Reg, RegClass, Symbol};
use rustc_hash::FxHashMap;
use sysyc_middle::ir::{self, Value};

/// A table costs about six instructions, which fewer cases than this beat with tests.
const MIN_TABLE_CASES: usize = 5;
/// The most table entries for each case, which keeps tables within a small multiple of the code.
const MAX_ENTRIES_PER_CASE: i64 = 4;
/// So few cases are tested one by one: halving them would add a test.
const MAX_CHAIN_CASES: usize = 3;

#[derive(Clone, Copy)]
struct Case {
    number: i64,
    target: ir::Block,
    /// The chance of this case, for each run of the switch.
    chance: f32,
}

/// What is common to all the tests of one switch.
#[derive(Clone, Copy)]
struct Switch {
    value: Reg,
    default: ir::Block,
    /// The chance of the default, shared out over the cases.
    default_share: f32,
}

impl Switch {
    /// The chance that the tests of `cases` are reached.
    fn chance_of(self, cases: &[Case]) -> f32 {
        let total: f32 = cases.iter().map(|it| it.chance + self.default_share).sum();
        total.max(f32::MIN_POSITIVE)
    }
}

impl Selector<'_> {
    pub(super) fn switch(&mut self, value: Value, default: ir::Block, cases: &[(i32, ir::Block)]) {
        let mut sharers: FxHashMap<ir::Block, f32> = FxHashMap::default();
        for &(_, target) in cases {
            *sharers.entry(target).or_default() += 1.0;
        }
        let cases: Vec<Case> = (cases.iter())
            .filter(|&&(_, target)| target != default)
            .map(|&(number, target)| Case {
                number: number.into(),
                target,
                chance: self.probability(target) / sharers[&target],
            })
            .collect();
        if cases.is_empty() {
            return self.jump(Destination::Source(default));
        }
        let switch = Switch {
            value: self.reg(value),
            default,
            default_share: self.probability(default) / cases.len() as f32,
        };
        self.decide(switch, &cases);
    }

    fn decide(&mut self, switch: Switch, cases: &[Case]) {
        let span = cases[cases.len() - 1].number - cases[0].number + 1;
        if cases.len() >= MIN_TABLE_CASES && span <= MAX_ENTRIES_PER_CASE * cases.len() as i64 {
            self.jump_through_table(switch, cases, span);
        } else if cases.len() <= MAX_CHAIN_CASES {
            self.test_each(switch, cases);
        } else {
            let (low, high) = cases.split_at(cases.len() / 2);
            let chance = switch.chance_of(low) / switch.chance_of(cases);
            let halves = [chance, 1.0 - chance].map(|chance| self.block_reached_by(chance));
            let pivot = self.integer(high[0].number);
            let destinations = halves.map(|half| Destination::Block(half, None));
            self.two_way(
                Inst::branch(Opcode::Blt, switch.value, pivot),
                chance,
                destinations,
            );
            for (block, cases) in halves.into_iter().zip([low, high]) {
                self.current = block;
                self.decide(switch, cases);
            }
        }
    }

    /// A new block, which the current one leads to by this chance.
    fn block_reached_by(&mut self, chance: f32) -> crate::mir::Block {
        (self.function).add_block(self.function.blocks[self.current].frequency * chance)
    }

    fn test_each(&mut self, switch: Switch, cases: &[Case]) {
        let (case, rest) = (cases[0], &cases[1..]);
        let chance = case.chance / switch.chance_of(cases);
        let next = (!rest.is_empty()).then(|| self.block_reached_by(1.0 - chance));
        let otherwise = match next {
            Some(next) => Destination::Block(next, None),
            None => Destination::Source(switch.default),
        };
        let number = self.integer(case.number);
        let branch = Inst::branch(Opcode::Beq, switch.value, number);
        self.two_way(
            branch,
            chance,
            [Destination::Source(case.target), otherwise],
        );
        if let Some(next) = next {
            self.current = next;
            self.test_each(switch, rest);
        }
    }

    fn jump_through_table(&mut self, switch: Switch, cases: &[Case], span: i64) {
        // A few more entries are cheaper than a subtraction.
        let is_near_zero = (0..=MAX_ENTRIES_PER_CASE).contains(&cases[0].number);
        let first = if is_near_zero { 0 } else { cases[0].number };
        let length = cases[0].number + span - first;
        let index = self.with_number(Opcode::Sub, switch.value, first);
        let hits = cases.iter().map(|case| case.chance).sum::<f32>();
        let chance = hits / switch.chance_of(cases);
        let lookup = self.block_reached_by(chance);
        let bound = self.integer(length);
        let destinations = [
            Destination::Block(lookup, None),
            Destination::Source(switch.default),
        ];
        self.two_way(
            Inst::branch(Opcode::Bltu, index, bound),
            chance,
            destinations,
        );

        let mut targets: Vec<(ir::Block, f32)> = Vec::new();
        let mut edges: FxHashMap<ir::Block, u32> = FxHashMap::default();
        let mut remaining = cases.iter().peekable();
        let entries = (first..first + length).map(|number| {
            let case = remaining.next_if(|case| case.number == number);
            let (target, chance) = case.map_or((switch.default, 0.0), |it| (it.target, it.chance));
            let edge = *edges.entry(target).or_insert_with(|| {
                targets.push((target, 0.0));
                targets.len() as u32 - 1
            });
            targets[edge as usize].1 += chance;
            edge
        });
        let symbol = Symbol::Table(self.function.tables.push(entries.collect()));

        self.current = lookup;
        let table = self.constant_reg(Inst::la(Reg::ZERO, symbol, 0), RegClass::Int);
        let offset = self.emit_immediate(Opcode::Slli, index, 3);
        let entry = self.emit_binary(Opcode::Add, offset, table);
        let address = self.emit_immediate(Opcode::Ld, entry, 0);
        self.emit(Inst {
            symbol,
            ..Inst::unary(Opcode::JumpTable, Reg::ZERO, address)
        });
        for (target, chance) in targets {
            self.add_edge(
                Destination::Source(target),
                chance / hits.max(f32::MIN_POSITIVE),
            );
        }
    }
}
