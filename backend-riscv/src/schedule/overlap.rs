//! Software pipelining, in two stages, of loops of one block.
//!
//! An in-order core cannot start an iteration of a loop until it has issued all of the one before, so it
//! waits for the loads at the top and for the long chain at the bottom; an out-of-order one with
//! short queues fares little better. Here the body is cut into a head, which holds the exit test,
//! and a tail, and the loop is rotated to start between them:
//!
//! ```text
//! loop { head; tail; }   =>   head; while again { tail; head; } tail;
//! ```
//!
//! Nothing runs that did not, and nothing changes order across iterations. But the tail of one iteration
//! and the head of the next are now in one block, where the scheduler can interleave them.

use super::graph::{DependenceGraph, Nodes, members};
use super::list;
use super::pressure::Counts;
use super::timing::{cycles_per_iteration, fewest_cycles};
use crate::Options;
use crate::mir::{Block, Edge, Function, Inst, Opcode, Reg, RegClass, RegMap, fits_immediate};
use crate::optimize::remove_dead_code;
use crate::target::{CoreModel, abi};
use crate::verify::{Verdict, check_order};
use rustc_hash::FxHashMap;
use sysyc_middle::ir::Span;

/// The longest body that is tried. A longer one has enough to overlap within itself.
const MAX_BODY: usize = 96;
/// The number of places to cut that are tried.
const CUTS: usize = 12;
/// The loop must become at least this much quicker, to pay for being there twice.
const MIN_SPEED_UP: f32 = 1.06;
/// The registers of each class that are left for what lives within one stage.
const TEMPORARIES: usize = 5;

/// A loop that was pipelined.
pub(crate) struct Pipelined {
    pub(crate) span: Span,
    /// The cycles that an iteration took.
    pub(crate) before: u32,
    /// The cycles that it takes now.
    pub(crate) after: u32,
}

pub(crate) fn run(function: &mut Function, options: &Options) -> Vec<Pipelined> {
    let model = options.core.model();
    let mut timer = Timer {
        model,
        graph: DependenceGraph::new(function),
        ready: function.reg_map(),
    };
    let mut changed = Vec::new();
    for block in function.order.clone() {
        let Some(body) = Body::of(function, block) else {
            continue;
        };
        let before = timer.cycles(&body, body.insts.clone());
        let pays = |after: u32| after as f32 * MIN_SPEED_UP <= before as f32;
        let fewest = fewest_cycles(&body.insts, model);
        if !pays(fewest) {
            continue;
        }
        let inputs = body.inputs();
        let mut best: Option<(u32, Nodes)> = None;
        for head in body.heads(&mut timer.graph, model) {
            let stages = body.split(head);
            let kernel = body.kernel(&stages);
            let is_best = |cycles| pays(cycles) && best.is_none_or(|it| cycles < it.0);
            if is_best(fewest_cycles(&kernel, model))
                && stages.fit_registers(inputs)
                && let cycles = timer.cycles(&body, kernel)
                && is_best(cycles)
            {
                best = Some((cycles, head));
                if cycles <= fewest {
                    break;
                }
            }
        }
        if let Some((after, head)) = best {
            // Once its registers are renamed, the new loop cannot be compared with the old.
            if options.verify
                && let Err(fault) = body.check_cut(function, head)
            {
                panic!("{block}: {fault}");
            }
            rebuild(function, block, &body, &body.split(head));
            let span = body.branch().span;
            changed.push(Pipelined {
                span,
                before,
                after,
            });
        }
    }
    if !changed.is_empty() {
        remove_dead_code(function);
    }
    changed
}

/// A loop of one block, in SSA form.
struct Body {
    insts: Vec<Inst>,
    /// The index of the edge that leads back.
    back_edge: usize,
    /// Each phi with the value that it takes in the next iteration.
    carried: Vec<(Reg, Reg)>,
}

/// The instructions of a body in two parts; the head ends with the branch.
struct Stages {
    head: Vec<Inst>,
    tail: Vec<Inst>,
}

impl Body {
    fn of(function: &Function, block: Block) -> Option<Body> {
        let data = &function.blocks[block];
        let back_edge = data.successors().position(|target| target == block)?;
        // The head must end in the one exit test. The dependence graph has a bit for each instruction,
        // and knows neither what a call touches nor the vector registers.
        let is_simple = data.terminator().op.is_branch()
            && data.edges[1 - back_edge].target != block
            && data.insts.len().max(data.phis.len()) <= MAX_BODY
            && data
                .insts
                .iter()
                .all(|inst| !inst.is_barrier() && !inst.is_vector());
        let inputs = data.edges[back_edge].phi_inputs.iter().copied();
        is_simple.then(|| Body {
            insts: data.insts.clone(),
            back_edge,
            carried: data.phis.iter().copied().zip(inputs).collect(),
        })
    }

    fn branch(&self) -> &Inst {
        &self.insts[self.insts.len() - 1]
    }

    /// The sets of instructions worth trying as the head: what the branch needs, with ever more of
    /// the start of a good schedule.
    fn heads(&self, graph: &mut DependenceGraph, model: &CoreModel) -> Vec<Nodes> {
        graph.build(&self.insts, model, false);
        // A head holds all that its members depend on, so it can run before the tail.
        let mut head: Nodes = 1 << (self.insts.len() - 1);
        for index in (0..self.insts.len()).rev() {
            if head >> index & 1 != 0 {
                head |= graph.nodes[index].after;
            }
        }
        let order = list::best_order(graph, model, None).unwrap_or_default();
        let mut heads: Vec<Nodes> = (order.chunks(order.len().div_ceil(CUTS).max(1)))
            .map(|more| {
                head = more.iter().fold(head, |head, index| head | 1 << index);
                head
            })
            .collect();
        heads.dedup();
        heads.pop();
        heads
    }

    /// The instructions that are in the head, and the rest.
    fn cut(&self, in_head: Nodes) -> [Vec<Inst>; 2] {
        [in_head, !in_head].map(|nodes| {
            let mut part = Vec::with_capacity(self.insts.len());
            part.extend(members(nodes).map_while(|index| self.insts.get(index)));
            part
        })
    }

    /// Checks that an iteration may run as that head and then its tail.
    fn check_cut(&self, function: &Function, in_head: Nodes) -> Verdict {
        let [mut head, tail] = self.cut(in_head);
        let branch = head.pop();
        check_order(
            function,
            &self.insts,
            &[head, tail, Vec::from_iter(branch)].concat(),
        )
    }

    fn split(&self, in_head: Nodes) -> Stages {
        let [head, mut tail] = self.cut(in_head);
        // Where the head has stepped a pointer on, the tail can use the new value.
        for step in head
            .iter()
            .filter(|it| it.op == Opcode::Addi && self.carried.contains(&(it.rs1, it.rd)))
        {
            for access in tail.iter_mut().filter(|it| it.op.access_bytes().is_some()) {
                if access.rs1 == step.rs1 && fits_immediate(access.imm - step.imm) {
                    (access.rs1, access.imm) = (step.rd, access.imm - step.imm);
                }
            }
        }
        Stages { head, tail }
    }

    /// The code of the rotated loop, to be timed. It has a copy of each phi that the tail reads
    /// after the head has computed its next value.
    fn kernel(&self, stages: &Stages) -> Vec<Inst> {
        let outlived = self.carried.iter().filter(|&&(phi, next)| {
            stages.tail.iter().any(|it| it.reads(phi)) && stages.head.iter().any(|it| it.rd == next)
        });
        let copies = outlived
            .map(|&(phi, _)| Inst::copy(Reg::ZERO, phi))
            .take(TEMPORARIES);
        (stages.tail.iter().copied().chain(copies))
            .chain(stages.head.iter().copied())
            .collect()
    }

    /// How many registers the body reads without defining them.
    fn inputs(&self) -> Counts {
        let mut read: Vec<Reg> = self.insts.iter().flat_map(Inst::virtual_uses).collect();
        read.sort_unstable();
        read.dedup();
        read.retain(|&reg| self.insts.iter().all(|it| it.rd != reg));
        RegClass::ALL.map(|class| read.iter().filter(|reg| reg.class() == class).count())
    }
}

impl Stages {
    /// Whether there are registers for all that is live between the head and the tail: the body's
    /// `inputs`, and what the head passes on.
    fn fit_registers(&self, inputs: Counts) -> bool {
        let mut live = inputs;
        for reg in self.head.iter().filter_map(Inst::virtual_def) {
            live[reg.class() as usize] += usize::from(self.tail.iter().any(|it| it.reads(reg)));
        }
        (RegClass::ALL.into_iter()).all(|class| {
            live[class as usize] + TEMPORARIES <= abi::ALLOCATABLE.in_class(class).len()
        })
    }
}

/// Times loops, with memory that is reused from one to the next.
struct Timer<'a> {
    model: &'a CoreModel,
    graph: DependenceGraph,
    ready: RegMap<u32>,
}

impl Timer<'_> {
    /// The cycles of an iteration of `insts`, once the phis of `body` share registers and all is scheduled.
    fn cycles(&mut self, body: &Body, mut insts: Vec<Inst>) -> u32 {
        let next_value = |reg| body.carried.iter().find(|it| it.0 == reg).map(|it| it.1);
        for inst in &mut insts {
            inst.map_uses(|reg| next_value(reg).unwrap_or(reg));
        }
        self.graph.build(&insts, self.model, true);
        let order = list::best_order(&self.graph, self.model, None).unwrap_or_default();
        let scheduled: Vec<Inst> = order.into_iter().map(|it| insts[it]).collect();
        cycles_per_iteration(&scheduled, self.model, &mut self.ready)
    }
}

/// New names for the registers of one copy of a stage.
#[derive(Default)]
struct Renaming(FxHashMap<Reg, Reg>);

impl Renaming {
    fn get(&self, reg: Reg) -> Reg {
        self.0.get(&reg).copied().unwrap_or(reg)
    }

    fn all(&self, regs: &[Reg]) -> Vec<Reg> {
        regs.iter().map(|&reg| self.get(reg)).collect()
    }

    fn fresh(&mut self, function: &mut Function, reg: Reg) -> Reg {
        let new = function.new_reg(reg.class());
        self.0.insert(reg, new);
        new
    }

    fn copy(&mut self, function: &mut Function, insts: &[Inst]) -> Vec<Inst> {
        let mut insts = insts.to_vec();
        for inst in &mut insts {
            inst.map_uses(|reg| self.get(reg));
            inst.rd = inst
                .virtual_def()
                .map_or(inst.rd, |reg| self.fresh(function, reg));
        }
        insts
    }
}

/// Makes `block` the first head. The last tail keeps the old names, which later code uses.
fn rebuild(function: &mut Function, block: Block, body: &Body, stages: &Stages) {
    let old = function.blocks[block].clone();
    let again = old.edges[body.back_edge].probability;
    let kernel = function.add_block(old.frequency * again);
    let last = function.add_block(old.frequency * (1.0 - again));
    // Everything that a tail might need is passed to it; what it does not is dead.
    let results = stages.head.iter().filter_map(Inst::virtual_def);
    let passed: Vec<Reg> = old.phis.iter().copied().chain(results).collect();
    let edges = |names: &Renaming| {
        let mut edges = [(kernel, again), (last, 1.0 - again)].map(|(target, chance)| Edge {
            phi_inputs: names.all(&passed),
            ..Edge::new(target, chance)
        });
        edges.rotate_left(body.back_edge);
        edges.into_iter().collect()
    };

    let mut names = Renaming::default();
    function.blocks[block].phis = old
        .phis
        .iter()
        .map(|&it| names.fresh(function, it))
        .collect();
    function.blocks[block].insts = names.copy(function, &stages.head);
    function.blocks[block].edges = edges(&names);
    function.blocks[block].frequency = function.blocks[last].frequency;

    function.blocks[kernel].phis = passed.iter().map(|&it| names.fresh(function, it)).collect();
    let mut insts = names.copy(function, &stages.tail);
    let next_iteration: Vec<_> = body
        .carried
        .iter()
        .map(|&(phi, next)| (phi, names.get(next)))
        .collect();
    names.0.extend(next_iteration);
    insts.extend(names.copy(function, &stages.head));
    function.blocks[kernel].insts = insts;
    function.blocks[kernel].edges = edges(&names);

    let data = &mut function.blocks[last];
    data.phis = passed;
    data.insts = [
        stages.tail.as_slice(),
        &[Inst::new(Opcode::Jump).at(body.branch().span)],
    ]
    .concat();
    data.edges.push(Edge {
        probability: 1.0,
        ..old.edges[1 - body.back_edge].clone()
    });
}
