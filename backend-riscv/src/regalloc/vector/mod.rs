//! Gives vectors their registers, before either allocator sees to the scalars.
//!
//! Code that asks for its length works with groups of any size. So nothing is ever spilled: each strip
//! tries the size that it was advised, and halves that until its vectors can be coloured. The IR's limit
//! on live vectors leaves room for them all once the widest takes one register.

mod interference;

use crate::mir::{Function, Opcode, Room, Setting, Strip, Symbol, VectorReg, VirtualVector};
use crate::target::VECTOR_REGISTERS;
use cranelift_entity::{PrimaryMap, SecondaryMap};
use interference::Graph;

struct Colouring<'a> {
    function: &'a Function,
    graph: Graph,
    /// The registers of each leader, as a set.
    taken: SecondaryMap<VirtualVector, u32>,
    settings: PrimaryMap<Strip, Setting>,
}

pub(crate) fn run(function: &mut Function) {
    if function.vector_operands.is_empty() {
        return;
    }
    let mut colouring = Colouring {
        function,
        graph: Graph::new(function),
        taken: SecondaryMap::new(),
        settings: function.strips.clone(),
    };
    let mut leaders: Vec<VirtualVector> = function
        .vectors
        .keys()
        .filter(|&it| colouring.graph.leader(it) == it)
        .collect();
    leaders.sort_by_key(|&it| function.vectors[it].0);
    for &leader in leaders
        .iter()
        .filter(|&&it| function.vectors[it].1 == Room::Predicate)
    {
        colouring.taken[leader] = 1;
    }
    for mask in std::mem::take(&mut colouring.graph.predicates) {
        let leader = colouring.graph.leader(mask);
        colouring.taken[leader] |= !colouring.blocked(leader) & 1;
    }
    leaders.retain(|&it| colouring.taken[it] == 0);
    leaders
        .chunk_by(|&a, &b| function.vectors[a].0 == function.vectors[b].0)
        .for_each(|it| colouring.colour_strip(it));

    let Colouring {
        graph,
        taken,
        settings,
        ..
    } = colouring;
    let (rooms, all_operands) = (function.vectors.clone(), function.vector_operands.clone());
    function.edit_blocks(|data| {
        data.insts.retain_mut(|inst| {
            let Symbol::VirtualVectors(id) = inst.symbol else {
                return true;
            };
            let (strip, operands) = all_operands[id];
            let assigned =
                operands.map(|it| VectorReg::new(taken[graph.leader(it)].trailing_zeros()));
            inst.symbol = Symbol::Vectors(assigned);
            match (inst.op, operands.result) {
                (Opcode::Vsetvli, _) => {
                    inst.imm = settings[strip]
                        .at(Setting::from_code(inst.imm).width)
                        .code()
                }
                (Opcode::Vcopy, Some(to)) => {
                    inst.imm = (settings[strip].registers(rooms[to].1) - 1).into()
                }
                _ => {}
            }
            inst.op != Opcode::Vcopy || assigned.result != assigned.first
        });
    });
}

impl Colouring<'_> {
    fn blocked(&self, leader: VirtualVector) -> u32 {
        self.graph
            .neighbours(leader)
            .fold(0, |all, it| all | self.taken[it])
    }

    fn colour_strip(&mut self, leaders: &[VirtualVector]) {
        let vectors = &self.function.vectors;
        let strip = vectors[leaders[0]].0;
        // Large groups might leave no room for another strip that is live at the same time.
        if leaders.iter().any(|&it| {
            self.graph
                .neighbours(it)
                .any(|other| vectors[other].0 != strip)
        }) {
            self.settings[strip].scale = 0;
        }
        while !leaders
            .iter()
            .all(|&it| self.colour(it, self.settings[strip]))
        {
            leaders.iter().for_each(|&it| self.taken[it] = 0);
            assert!(
                self.settings[strip].scale > 0,
                "the vectors do not fit in the registers"
            );
            self.settings[strip].scale -= 1;
        }
    }

    /// Groups are taken from the top, and single registers from beside `v0`.
    fn colour(&mut self, leader: VirtualVector, setting: Setting) -> bool {
        let (blocked, room) = (self.blocked(leader), self.function.vectors[leader].1);
        let group = setting.registers(room);
        let free = match room {
            Room::Group(_) => (0..VECTOR_REGISTERS / group)
                .rev()
                .map(|at| ((1 << group) - 1) << (at * group))
                .find(|it| it & blocked == 0),
            _ => (1..VECTOR_REGISTERS)
                .map(|at| 1 << at)
                .find(|it| it & blocked == 0),
        };
        self.taken[leader] = free.unwrap_or(0);
        free.is_some()
    }
}
