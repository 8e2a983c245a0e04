//! Which virtual vectors may not share a register, and the merging of those that copies connect.

use crate::analysis::Cfg;
use crate::mir::{Block, Function, Inst, Opcode, Operands, Room, VectorFormat, VirtualVector};
use cranelift_entity::SecondaryMap;
use sysyc_middle::analysis::FlowGraph;

type Vectors = Vec<VirtualVector>;

pub(super) struct Graph {
    neighbours: SecondaryMap<VirtualVector, Vectors>,
    merged_into: SecondaryMap<VirtualVector, Option<VirtualVector>>,
    /// The masks that would need no copy if they were in `v0`.
    pub(super) predicates: Vectors,
}

/// A copy whose two ends could share a register.
struct VectorCopy {
    to: VirtualVector,
    from: VirtualVector,
    frequency: f32,
}

impl Graph {
    pub(super) fn new(function: &Function) -> Graph {
        let mut graph = Graph {
            neighbours: SecondaryMap::new(),
            merged_into: SecondaryMap::new(),
            predicates: Vec::new(),
        };
        let mut live_out = live_out(function);
        let mut copies = Vec::new();
        for (block, data) in function.iter() {
            let code: Vec<(&Inst, &Operands<VirtualVector>)> =
                function.virtual_vector_code(data).collect();
            let live = &mut live_out[block];
            for (position, &(inst, operands)) in code.iter().enumerate().rev() {
                if let Some(result) = operands.written(inst.op) {
                    // What a row of copies makes of one source is the same as that source.
                    let row = code[..=position]
                        .iter()
                        .rev()
                        .take_while(|it| it.0.op == Opcode::Vcopy && it.1.result != operands.first);
                    let twins: Vectors = row
                        .filter(|it| it.1.first == operands.first)
                        .flat_map(|it| [it.1.result, it.1.first])
                        .flatten()
                        .collect();
                    let is_compare =
                        matches!(inst.op.vector_format(), Some(VectorFormat::Compare(_)));
                    let clashes = |it: VirtualVector| {
                        function.vectors[result]
                            .1
                            .clashes_with(function.vectors[it].1)
                    };
                    let still_read = operands
                        .read(inst.op)
                        .filter(|&it| is_compare || Some(it) == operands.mask || clashes(it));
                    live.retain(|&it| it != result);
                    for other in live
                        .iter()
                        .copied()
                        .filter(|it| !twins.contains(it))
                        .chain(still_read)
                    {
                        graph.connect(result, other);
                    }
                    copies.extend(operands.first.filter(|_| inst.op == Opcode::Vcopy).map(
                        |from| VectorCopy {
                            to: result,
                            from,
                            frequency: data.frequency,
                        },
                    ));
                }
                for vector in operands.read(inst.op) {
                    live.extend((!live.contains(&vector)).then_some(vector));
                }
            }
        }
        copies.sort_by(|a, b| b.frequency.total_cmp(&a.frequency));
        for VectorCopy { to, from, .. } in copies {
            match function.vectors[to].1 {
                Room::Predicate => graph.predicates.push(from),
                _ => graph.merge(to, from),
            }
        }
        graph
    }

    /// The vector whose register `vector` takes.
    pub(super) fn leader(&self, vector: VirtualVector) -> VirtualVector {
        std::iter::successors(Some(vector), |&it| self.merged_into[it])
            .last()
            .unwrap_or(vector)
    }

    /// The leaders that a leader may not share a register with.
    pub(super) fn neighbours(&self, leader: VirtualVector) -> impl Iterator<Item = VirtualVector> {
        self.neighbours[leader].iter().map(|&it| self.leader(it))
    }

    fn connect(&mut self, a: VirtualVector, b: VirtualVector) {
        self.neighbours[a].push(b);
        self.neighbours[b].push(a);
    }

    fn merge(&mut self, a: VirtualVector, b: VirtualVector) {
        let (a, b) = (self.leader(a), self.leader(b));
        let (kept, merged) = (a.min(b), a.max(b));
        if kept != merged && self.neighbours(merged).all(|it| it != kept) {
            let neighbours = std::mem::take(&mut self.neighbours[merged]);
            self.neighbours[kept].extend(neighbours);
            self.merged_into[merged] = Some(kept);
        }
    }
}

/// Follows each vector back from the blocks that read it to those that write it.
fn live_out(function: &Function) -> SecondaryMap<Block, Vectors> {
    let mut written: SecondaryMap<Block, Vectors> = SecondaryMap::new();
    let mut live_in: Vec<(VirtualVector, Block)> = Vec::new();
    for (block, data) in function.iter() {
        for (inst, operands) in function.virtual_vector_code(data) {
            live_in.extend(
                operands
                    .read(inst.op)
                    .filter(|it| !written[block].contains(it))
                    .map(|it| (it, block)),
            );
            written[block].extend(operands.written(inst.op));
        }
    }
    let (cfg, mut live_out) = (Cfg::new(function), SecondaryMap::<Block, Vectors>::new());
    while let Some((vector, block)) = live_in.pop() {
        for &from in cfg.predecessors(block) {
            if !live_out[from].contains(&vector) {
                live_out[from].push(vector);
                live_in.extend((!written[from].contains(&vector)).then_some((vector, from)));
            }
        }
    }
    live_out
}
