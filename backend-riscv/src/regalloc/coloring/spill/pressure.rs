//! How short of registers a function is before anything is spilled, and where.

use crate::analysis::{LiveSet, Liveness, Structure};
use crate::mir::{Function, Opcode, Reg, RegClass, RegMap, RegSet};
use cranelift_entity::SecondaryMap;
use sysyc_middle::analysis::Loop;

/// With more values than this live across a call, most are spilled whatever their worth, so the
/// time to credit each of them is not spent.
const MAX_CREDITED_VALUES: usize = 128;

pub(super) struct Pressure {
    /// The fewest registers of each class that are ever free in each loop; negative for a lack.
    spare: SecondaryMap<Loop, [i32; 2]>,
    calls_crossed: RegMap<f32>,
    definitions: RegMap<u8>,
    may_need_spills: bool,
}

impl Pressure {
    pub(super) fn new(
        function: &Function,
        structure: &Structure,
        liveness: &Liveness,
        allocatable: RegSet,
    ) -> Pressure {
        let mut this = Pressure {
            spare: SecondaryMap::with_default([i32::MAX; 2]),
            calls_crossed: function.reg_map(),
            definitions: function.reg_map(),
            may_need_spills: false,
        };
        let mut live = LiveSet::new(function);
        for (block, data) in function.iter() {
            let mut spare = [i32::MAX; 2];
            let mut note = |available: RegSet, live: &LiveSet| {
                spare = RegClass::ALL.map(|class| {
                    let free = available.in_class(class).len() as i32 - live.count(class) as i32;
                    free.min(spare[class as usize])
                });
            };
            live.reset_to_end(data, liveness);
            let mut busy = RegSet::EMPTY;
            for inst in data.insts.iter().rev() {
                if let Some(reg) = inst.virtual_def() {
                    this.definitions[reg] = this.definitions[reg].saturating_add(1);
                    live.insert(reg);
                }
                note(allocatable - busy - function.physical_defs(inst), &live);
                if inst.op == Opcode::Call && live.members().len() <= MAX_CREDITED_VALUES {
                    for &reg in live.members() {
                        this.calls_crossed[reg] += data.frequency;
                        this.may_need_spills = true;
                    }
                }
                live.step_back(inst);
                busy = function.physical_live_before(inst, busy);
            }
            note(allocatable - busy, &live);
            this.may_need_spills |= spare.iter().any(|&it| it < 0);
            if let Some(id) = structure.loops.innermost(block) {
                this.lower_spare(id, spare);
            }
        }
        for id in structure.loops.inner_first() {
            if let Some(parent) = structure.loops.parent(id) {
                this.lower_spare(parent, this.spare[id]);
            }
        }
        this
    }

    fn lower_spare(&mut self, id: Loop, spare: [i32; 2]) {
        self.spare[id] = [0, 1].map(|class| spare[class].min(self.spare[id][class]));
    }

    pub(super) fn may_need_spills(&self) -> bool {
        self.may_need_spills
    }

    pub(super) fn spare_in_loop(&self, id: Loop, class: RegClass) -> i32 {
        self.spare[id][class as usize]
    }

    /// How often `reg` is live across a call, for each call of its function.
    pub(super) fn calls_crossed(&self, reg: Reg) -> f32 {
        self.calls_crossed[reg]
    }

    /// Whether `reg` has several definitions. If not, it is invariant in any loop it is live into.
    pub(super) fn is_reassigned(&self, reg: Reg) -> bool {
        self.definitions[reg] > 1
    }
}
