//! A symbolic checker of register allocation, which knows nothing of either allocator.
//!
//! It runs the function before and after allocation side by side, on symbols instead of numbers.
//! Every register of the original, and every register and spill slot of the result, holds a symbol.
//! Copies, spills, reloads and constants only move symbols, each on its own side. All other
//! instructions must pair up, read the same symbols, and write one new symbol on both sides. Where
//! paths meet, two places hold the same symbol only if they do on every path.

use super::{Verdict, require};
use crate::analysis::{Cfg, Liveness};
use crate::mir::{Block, Function, Inst, Reg, RegSet, Slot, SlotKind};
use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;
use sysyc_middle::analysis::reverse_postorder;

/// Something that holds a value.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Place {
    /// A register of the function before allocation, virtual or physical.
    Original(Reg),
    Allocated(Reg),
    Spill(Slot),
}

/// What is known of a value: only which places hold the same one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Symbol {
    /// The constant with this number.
    Constant(usize),
    Computed(usize),
}

/// The symbols at the start of a block, by place, numbered in order of first appearance.
type Summary = Vec<(Place, Symbol)>;

pub(crate) fn check_allocation(
    before: &Function,
    after: &Function,
    allocatable: RegSet,
) -> Verdict {
    let written = |function: &Function| {
        let results = function.insts().map(|inst| RegSet::if_physical(inst.rd));
        results.fold(RegSet::EMPTY, |all, it| all | it)
    };
    let forbidden = written(after) - written(before) - allocatable;
    require!(forbidden.is_empty(), "it may not write {forbidden}");
    let cfg = Cfg::new(before);
    // Only to keep summaries small: were a live register missed, the check would fail.
    let liveness = Liveness::new(before, &cfg);
    let order = reverse_postorder(&cfg);
    let mut ranks: SecondaryMap<Block, usize> = SecondaryMap::new();
    for (rank, &block) in order.iter().enumerate() {
        ranks[block] = rank;
    }
    let mut checker = Checker {
        before,
        after,
        allocatable,
        constants: FxHashMap::default(),
        symbols: 0,
    };
    let mut summaries: SecondaryMap<Block, Option<Summary>> = SecondaryMap::new();
    let parameters = before.parameters.iter().flat_map(|reg| {
        [Place::Original(reg), Place::Allocated(reg)].map(|it| (it, Symbol::Computed(reg.index())))
    });
    summaries[before.entry()] = Some(parameters.collect());
    let mut pending = BTreeSet::from([0]);
    while let Some(block) = pending.pop_first().map(|rank| order[rank]) {
        let mut state: State = summaries[block].iter().flatten().copied().collect();
        checker.symbols = state.len().max(Reg::PHYSICAL_COUNT);
        checker
            .run_block(block, &mut state)
            .map_err(|fault| format!("{block}: {fault}"))?;
        let (old_edges, new_edges) = (&before.blocks[block].edges, &after.blocks[block].edges);
        require!(
            old_edges.len() == new_edges.len(),
            "the edges of {block} changed"
        );
        for (old, new) in old_edges.iter().zip(new_edges) {
            let mut state = state.clone();
            checker.run_edge(new.target, old.target, &mut state)?;
            let summary = meet(
                summaries[old.target].as_ref(),
                &state,
                liveness.live_in(old.target),
            );
            if summaries[old.target].as_ref() != Some(&summary) {
                summaries[old.target] = Some(summary);
                pending.insert(ranks[old.target]);
            }
        }
    }
    Ok(())
}

/// The symbol in each place that holds a known value.
type State = FxHashMap<Place, Symbol>;

/// What holds both in `known`, if the block has been reached before, and in `state`.
fn meet(known: Option<&Summary>, state: &State, live: &[Reg]) -> Summary {
    let mut pairs: Vec<(Place, (Symbol, Symbol))> = match known {
        Some(known) => (known.iter())
            .filter_map(|&(place, old)| Some((place, (old, *state.get(&place)?))))
            .collect(),
        None => state
            .iter()
            .map(|(&place, &it)| (place, (it, it)))
            .collect(),
    };
    pairs.retain(|(place, _)| match place {
        Place::Original(reg) => live.binary_search(reg).is_ok(),
        _ => true,
    });
    pairs.sort_unstable_by_key(|&(place, _)| place);
    let originals = pairs
        .iter()
        .take_while(|it| matches!(it.0, Place::Original(_)));
    let needed: FxHashSet<_> = originals.map(|it| it.1).collect();
    let mut numbers = FxHashMap::default();
    let summary = pairs.into_iter().filter_map(|(place, pair)| {
        let next = numbers.len();
        match pair {
            (old @ Symbol::Constant(_), new) if old == new && !matches!(place, Place::Spill(_)) => {
                Some((place, old))
            }
            _ if !needed.contains(&pair) => None,
            (old @ Symbol::Constant(_), new) if old == new => Some((place, old)),
            _ => Some((
                place,
                Symbol::Computed(*numbers.entry(pair).or_insert(next)),
            )),
        }
    });
    summary.collect()
}

struct Checker<'a> {
    before: &'a Function,
    after: &'a Function,
    allocatable: RegSet,
    constants: FxHashMap<Inst, usize>,
    /// A number above that of every computed symbol in use.
    symbols: usize,
}

impl Checker<'_> {
    fn run_block(&mut self, block: Block, state: &mut State) -> Verdict {
        let mut allocated = self.after.blocks[block].insts.iter().enumerate();
        for original in &self.before.blocks[block].insts {
            if self.run_transfer(original, Place::Original, state) {
                continue;
            }
            let twin = allocated.find(|(_, it)| !self.run_transfer(it, Place::Allocated, state));
            let (index, twin) = twin.ok_or("an instruction is missing")?;
            self.run_pair(original, twin, state).map_err(|fault| {
                format!("instruction {index} (`{}`) {fault}", twin.op.mnemonic())
            })?;
        }
        Ok(())
    }

    /// Runs the blocks that allocation put on an edge to `target`.
    fn run_edge(&mut self, mut block: Block, target: Block, state: &mut State) -> Verdict {
        while block != target {
            let data = &self.after.blocks[block];
            let is_new = !self.before.blocks.is_valid(block);
            require!(
                is_new && data.edges.len() == 1,
                "an edge to {target} leads to {block}"
            );
            for inst in data.body() {
                let is_transfer = self.run_transfer(inst, Place::Allocated, state);
                require!(is_transfer, "{block} has a new `{}`", inst.op.mnemonic());
            }
            block = data.edges[0].target;
        }
        Ok(())
    }

    /// Runs `inst` if it only moves a value, with its registers on the side that `place` names.
    fn run_transfer(&mut self, inst: &Inst, place: fn(Reg) -> Place, state: &mut State) -> bool {
        let slot = (inst.slot()).filter(|&slot| self.after.slots[slot] == SlotKind::Spill);
        let (to, symbol) = match slot {
            _ if inst.is_constant() => (place(inst.rd), Some(self.constant(*inst))),
            _ if inst.is_copy() => (place(inst.rd), self.read(place(inst.rs1), state)),
            Some(slot) if *inst == Inst::reload(inst.rd, slot).at(inst.span) => {
                (place(inst.rd), self.read(Place::Spill(slot), state))
            }
            Some(slot) if *inst == Inst::spill(slot, inst.rs2).at(inst.span) => {
                (Place::Spill(slot), self.read(place(inst.rs2), state))
            }
            _ => return false,
        };
        match symbol {
            Some(symbol) => state.insert(to, symbol),
            None => state.remove(&to),
        };
        true
    }

    fn run_pair(&mut self, original: &Inst, twin: &Inst, state: &mut State) -> Verdict {
        // Allocation changes nothing of an instruction but its registers.
        let is_alike = original.op == twin.op
            && original.imm == twin.imm
            && original.symbol == twin.symbol
            && original.def().is_some() == twin.def().is_some();
        require!(is_alike, "stands for a `{}`", original.op.mnemonic());
        let implicit = self
            .before
            .physical_uses(original)
            .iter()
            .map(|reg| (reg, reg));
        for (old, new) in implicit.chain([(original.rs1, twin.rs1), (original.rs2, twin.rs2)]) {
            let expected = self.read(Place::Original(old), state);
            let found = self.read(Place::Allocated(new), state);
            require!(
                (expected.is_some() && expected == found) || [old, new] == [Reg::SP; 2],
                "reads {new}, which may not hold {old}"
            );
        }
        for reg in self.after.physical_defs(twin).iter() {
            state.remove(&Place::Allocated(reg));
        }
        if let Some(second) = (self.before.call_site(original)).and_then(|it| it.second_result) {
            self.symbols += 1;
            for place in [Place::Original(second), Place::Allocated(second)] {
                state.insert(place, Symbol::Computed(self.symbols));
            }
        }
        if let Some(result) = original.def() {
            let is_free = result.is_virtual() && self.allocatable.contains(twin.rd);
            require!(is_free || twin.rd == result, "may not write {}", twin.rd);
            self.symbols += 1;
            state.insert(Place::Original(result), Symbol::Computed(self.symbols));
            state.insert(Place::Allocated(twin.rd), Symbol::Computed(self.symbols));
        }
        Ok(())
    }

    fn read(&mut self, place: Place, state: &State) -> Option<Symbol> {
        match place {
            Place::Original(Reg::ZERO) | Place::Allocated(Reg::ZERO) => {
                Some(self.constant(Inst::li(Reg::ZERO, 0)))
            }
            _ => state.get(&place).copied(),
        }
    }

    fn constant(&mut self, inst: Inst) -> Symbol {
        let next = self.constants.len();
        Symbol::Constant(*self.constants.entry(inst.computation()).or_insert(next))
    }
}
