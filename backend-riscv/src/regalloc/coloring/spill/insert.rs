//! Adds the stores and reloads that the spiller decided on.
//!
//! A value can be stored where it leaves the registers, or once after each definition. Whichever
//! runs less often is chosen, and a value that is never reloaded is not stored at all.

use crate::analysis::Cfg;
use crate::mir::{Block, Function, Inst, Reg, RegMap};
use crate::regalloc::homes::Homes;
use cranelift_entity::SecondaryMap;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    /// Before the instruction of this block with this index.
    Before(Block, usize),
    /// On the edge of this block with this index.
    Edge(Block, usize),
}

#[derive(Clone, Copy)]
struct Transfer {
    reg: Reg,
    place: Place,
    is_store: bool,
}

/// Moves between registers and homes. Those in one place happen in the order they were asked for.
#[derive(Default)]
pub(super) struct Transfers(Vec<Transfer>);

/// How often a value would be stored under each plan.
#[derive(Clone, Copy, Default)]
struct Plan {
    is_reloaded: bool,
    at_evictions: f32,
    at_definitions: f32,
}

impl Plan {
    fn stores_at_definitions(self) -> bool {
        self.is_reloaded && self.at_definitions <= self.at_evictions
    }
}

impl Transfers {
    pub(super) fn store(&mut self, reg: Reg, place: Place) {
        let is_store = true;
        self.0.push(Transfer {
            reg,
            place,
            is_store,
        });
    }

    pub(super) fn reload(&mut self, reg: Reg, place: Place) {
        let is_store = false;
        self.0.push(Transfer {
            reg,
            place,
            is_store,
        });
    }

    pub(super) fn insert(self, function: &mut Function, cfg: &Cfg, homes: &mut Homes) {
        let plans = self.plans(function, homes);
        // Reloads come first, since they are what gives a value its slot.
        let reloads: Vec<Option<Inst>> = (self.0.iter())
            .map(|it| (!it.is_store).then(|| homes.reload(function, it.reg, it.reg)))
            .collect();
        let store = |reg| homes.slot(reg).map(|slot| Inst::spill(slot, reg));

        let mut within: SecondaryMap<Block, Vec<(usize, Inst)>> = SecondaryMap::new();
        for (block, data) in function.iter() {
            for (index, inst) in data.insts.iter().enumerate() {
                if plans[inst.rd].stores_at_definitions() && !homes.holds_result_of(inst) {
                    within[block].extend(store(inst.rd).map(|it| (index + 1, it.at(inst.span))));
                }
            }
        }
        let mut on_edges = Vec::new();
        for (transfer, reload) in self.0.iter().zip(reloads) {
            let plan = plans[transfer.reg];
            let is_stored_here = plan.is_reloaded && !plan.stores_at_definitions();
            let Some(inst) = reload.or(store(transfer.reg).filter(|_| is_stored_here)) else {
                continue;
            };
            match transfer.place {
                Place::Before(block, index) => {
                    let span = function.blocks[block].insts[index].span;
                    within[block].push((index, inst.at(span)));
                }
                Place::Edge(block, edge) => on_edges.push(((block, edge), inst)),
            }
        }
        for (block, insertions) in within.iter_mut() {
            function.blocks[block].insert_all(insertions);
        }
        for group in on_edges.chunk_by(|a, b| a.0 == b.0) {
            let (block, edge) = group[0].0;
            let target = function.blocks[block].edges[edge].target;
            let insts: Vec<Inst> = group.iter().map(|it| it.1).collect();
            function.insert_on_edge(block, edge, cfg.has_one_way_in(target), &insts);
        }
    }

    fn plans(&self, function: &Function, homes: &Homes) -> RegMap<Plan> {
        let mut plans: RegMap<Plan> = function.reg_map();
        for transfer in &self.0 {
            let plan = &mut plans[transfer.reg];
            match transfer.place {
                _ if !transfer.is_store => plan.is_reloaded = true,
                Place::Before(block, _) => plan.at_evictions += function.blocks[block].frequency,
                Place::Edge(block, edge) => {
                    plan.at_evictions += function.blocks[block].edge_frequency(edge);
                }
            }
        }
        for (_, data) in function.iter() {
            for inst in &data.insts {
                if plans[inst.rd].is_reloaded && !homes.holds_result_of(inst) {
                    plans[inst.rd].at_definitions += data.frequency;
                }
            }
        }
        plans
    }
}
