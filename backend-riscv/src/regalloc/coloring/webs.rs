//! Gives each web a register of its own.
//!
//! A web is a set of definitions together with the uses that they reach. Once spilling has cut a
//! live range into pieces, each piece is a web, and is free to have a different colour. Definitions
//! that reach no use, such as a reload of a value that is evicted again, are dropped on the way.

use crate::analysis::{Cfg, LiveSet, Liveness};
use crate::mir::{Block, Function, Reg, RegMap, SlotKind};
use crate::union_find::UnionFind;
use cranelift_entity::{EntitySet, SecondaryMap};

/// Gives each new register with the one that it was split from.
pub(super) fn rename(function: &mut Function) -> Vec<(Reg, Reg)> {
    let liveness = Liveness::new(function, &Cfg::new(function));
    remove_dead_transfers(function, &liveness);
    let mut definitions: RegMap<u32> = function.reg_map();
    for inst in function.insts() {
        definitions[inst.rd] += 1;
    }
    let may_split = |reg: Reg| reg.is_virtual() && definitions[reg] > 1;

    // Every definition and every arrival at a block gets a name, and edges then merge the names.
    let mut names = Names {
        parents: Vec::new(),
        first: function.reg_bound(),
    };
    let mut arrivals: SecondaryMap<Block, Vec<(Reg, Reg)>> = SecondaryMap::new();
    for &block in &function.order {
        let live = liveness
            .live_in(block)
            .iter()
            .filter(|&&reg| may_split(reg));
        arrivals[block] = live.map(|&reg| (reg, names.fresh(reg))).collect();
    }
    let mut webs = UnionFind::new(function);
    let mut current: RegMap<Option<Reg>> = function.reg_map();
    for &block in &function.order {
        for &(reg, name) in &arrivals[block] {
            current[reg] = Some(name);
        }
        let data = &mut function.blocks[block];
        for inst in &mut data.insts {
            inst.map_uses(|reg| current[reg].unwrap_or(reg));
            if may_split(inst.rd) {
                inst.rd = *current[inst.rd].insert(names.fresh(inst.rd));
            }
        }
        for &(reg, name) in data.successors().flat_map(|target| &arrivals[target]) {
            webs.merge_into(name, current[reg].expect("a live register has a name"));
        }
    }

    let mut regs: RegMap<Option<Reg>> = RegMap::new(names.first + names.parents.len());
    let mut splits = Vec::new();
    for block in function.order.clone() {
        let mut insts = std::mem::take(&mut function.blocks[block].insts);
        for inst in &mut insts {
            inst.map_regs(|name| match names.parent(name) {
                None => name,
                Some(parent) => *regs[webs.find(name)].get_or_insert_with(|| {
                    let web = function.new_reg(parent.class());
                    splits.push((web, parent));
                    web
                }),
            });
        }
        function.blocks[block].insts = insts;
    }
    splits
}

/// Registers that exist only until the webs are known, numbered after the function's own.
struct Names {
    parents: Vec<Reg>,
    first: usize,
}

impl Names {
    fn fresh(&mut self, parent: Reg) -> Reg {
        self.parents.push(parent);
        Reg::new(self.first + self.parents.len() - 1, parent.class())
    }

    fn parent(&self, name: Reg) -> Option<Reg> {
        Some(self.parents[name.index().checked_sub(self.first)?])
    }
}

/// Drops the reloads and constants that nothing reads, and the spills that nothing reloads.
fn remove_dead_transfers(function: &mut Function, liveness: &Liveness) {
    let mut live = LiveSet::new(function);
    let mut reloaded = EntitySet::new();
    let slots = &function.slots;
    let spill_slot = |slot: Option<_>| slot.filter(|&slot| slots[slot] == SlotKind::Spill);
    for &block in &function.order {
        let data = &mut function.blocks[block];
        live.reset_to_end(data, liveness);
        data.insts.reverse();
        data.insts.retain(|inst| {
            let source = spill_slot(inst.slot()).filter(|_| inst.op.is_load());
            let is_transfer = inst.rd.is_virtual() && (inst.is_constant() || source.is_some());
            if is_transfer && !live.contains(inst.rd) {
                return false;
            }
            reloaded.extend(source);
            live.step_back(inst);
            true
        });
        data.insts.reverse();
    }
    for &block in &function.order {
        let insts = &mut function.blocks[block].insts;
        insts.retain(|inst| spill_slot(inst.slot()).is_none_or(|slot| reloaded.contains(slot)));
    }
}
