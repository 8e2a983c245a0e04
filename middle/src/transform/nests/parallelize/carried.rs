//! How each value that a loop carries gets from one part to the next.
//!
//! | It is | Such as | And so |
//! |---|---|---|
//! | A reduction | an integer sum, or a maximum | each part has its own, and those are combined in order |
//! | Unused in the loop | an inner counter that is read afterwards | the last part's is the result |
//! | Cheap to compute by itself | an induction variable, or a random seed | each part *replays* it from the start of the loop |
//! | Cheap to compute from the rest | a float sum, or a checksum | the parts store its terms, and one thread *folds* them in order |

use super::slice::{Control, PostDominators, Slice};
use super::work::{Costs, Work};
use crate::analysis::{Combiner, CountedLoop, Dependences};
use crate::ir::{BinaryOp, Block, Function, Inst, Type, Value};
use crate::transform::nests::planner::Refusal;

/// How many times dearer than what is replayed an iteration must be,
const REPLAY_SHARE: f32 = 16.0;
/// and than what is folded.
const FOLD_SHARE: f32 = 6.0;
/// What it costs to hand one term over: a store, a load, and a share of a line that moves.
const TERM_COST: f32 = 5.0;
/// The most terms for each iteration, as each needs a buffer.
const MAX_TERMS: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Reduced(Combiner),
    Last,
    Replayed,
    Folded,
}

/// What one thread does with the terms.
pub(super) struct Fold {
    /// What depends on the folded values. The parts leave it out.
    pub(super) dependent: Slice,
    /// That, and the other branches that it needs.
    pub(super) slice: Slice,
    /// The values of the parts that it uses, each with a block at whose end it can be handed over.
    pub(super) terms: Vec<(Value, Block)>,
    /// Where they are used: the instruction, its operand, and the number of the term.
    pub(super) uses: Vec<(Inst, Operand, usize)>,
}

/// An operand, as it can be found in a copy too.
#[derive(Clone, Copy)]
pub(super) enum Operand {
    At(usize),
    /// That of a phi for this predecessor.
    From(Block),
}

#[derive(Default)]
pub(super) struct Carried {
    /// The phis of the header but the counter.
    pub(super) roles: Vec<(Inst, Role)>,
    pub(super) control: Control,
    /// What the replayed values need.
    pub(super) replay: Slice,
    /// Whether that is more than later passes can give a closed form.
    pub(super) is_replay_dear: bool,
    pub(super) fold: Option<Fold>,
}

impl Carried {
    pub(super) fn new(
        dependences: &Dependences<'_>,
        counted: &CountedLoop,
        costs: &Costs,
        work: &Work,
        post_dominators: &PostDominators,
    ) -> Result<Carried, Refusal> {
        let function = dependences.scope.function;
        let mut carried = Carried::default();
        for (phi, value) in counted.carried(function) {
            let role = match Combiner::of(function, counted, phi) {
                _ if counted.users(function, value).next().is_none() => Role::Last,
                Some(combiner) => Role::Reduced(combiner),
                None => Role::Folded,
            };
            carried.roles.push((phi, role));
        }
        if carried.with_role(Role::Folded).is_empty() {
            return Ok(carried);
        }
        carried.control = Control::new(function, counted, post_dominators)
            .ok_or("it carries a value through code that may never return")?;
        let cost = |slice: &Slice| {
            let members = counted.insts(function).filter(|it| slice.contains(it));
            members.map(|it| costs.of(function, it)).sum::<f32>()
        };
        for phi in carried.with_role(Role::Folded) {
            let slice = carried.control.backward(function, counted, vec![phi], true);
            let is_free = is_induction(function, counted, phi);
            if obstacle(dependences, counted, &slice).is_none()
                && (is_free || cost(&slice) * REPLAY_SHARE <= work.iteration())
            {
                carried.is_replay_dear |= !is_free;
                carried.replay.extend(slice);
            }
        }
        for (phi, role) in &mut carried.roles {
            if carried.replay.contains(phi) {
                *role = Role::Replayed;
            }
        }
        let folded = carried.with_role(Role::Folded);
        let Some(&first) = folded.first() else {
            return Ok(carried);
        };
        let fold = Fold::new(dependences, counted, &carried.control, folded)?;
        if fold.terms.len() > MAX_TERMS
            || !work
                .outweighs((cost(&fold.slice) + TERM_COST * fold.terms.len() as f32) * FOLD_SHARE)
        {
            let next = function
                .def_inst(counted.next(function, first))
                .unwrap_or(first);
            let reason = match function
                .result(first)
                .is_some_and(|it| function.type_of(it).is_float())
            {
                true => "floats are combined in order, and most of its work is that of",
                false => "each iteration waits for the one before, and most of its work is that of",
            };
            return Err(Refusal::at(reason, function, next));
        }
        for (phi, role) in &mut carried.roles {
            if fold.dependent.contains(phi) {
                *role = Role::Folded;
            }
        }
        carried.fold = Some(fold);
        Ok(carried)
    }

    fn with_role(&self, role: Role) -> Vec<Inst> {
        let found = self.roles.iter().filter(|it| it.1 == role);
        found.map(|it| it.0).collect()
    }

    /// The values that the parts compute.
    pub(super) fn of_parts(&self) -> impl Iterator<Item = (Inst, Role)> {
        self.roles.iter().copied().filter(|it| it.1 != Role::Folded)
    }
}

impl Fold {
    fn new(
        dependences: &Dependences<'_>,
        counted: &CountedLoop,
        control: &Control,
        folded: Vec<Inst>,
    ) -> Result<Fold, Refusal> {
        let function = dependences.scope.function;
        let dependent = control.forward(function, counted, folded);
        let slice = control.backward(
            function,
            counted,
            dependent.iter().copied().collect(),
            false,
        );
        if let Some(inst) = obstacle(dependences, counted, &slice) {
            return Err(Refusal::at(
                "a value from the iteration before is needed by",
                function,
                inst,
            ));
        }
        let (mut terms, mut uses) = (Vec::new(), Vec::new());
        for inst in counted.insts(function).filter(|it| slice.contains(it)) {
            for (position, value) in function.data(inst).operands().enumerate() {
                let is_own = function
                    .def_inst(value)
                    .is_some_and(|it| dependent.contains(&it));
                if is_own || value == counted.counter || counted.is_invariant(function, value) {
                    continue;
                }
                let home = function.block_of(inst);
                let (operand, used_in) = match function.data(inst).is_phi() {
                    true => {
                        let from = function.predecessors(home)[position];
                        (Operand::From(from), from)
                    }
                    false => (Operand::At(position), home),
                };
                // Such a block runs in the parts exactly when it did, and the value is defined before its end.
                let is_independent = |&it: &Block| !control.is_decided_by(function, it, &dependent);
                let mut above = dependences.scope.nests.tree.ancestors(used_in);
                let term = (value, above.find(is_independent).unwrap_or(counted.body));
                let number = terms
                    .iter()
                    .position(|&it| it == term)
                    .unwrap_or(terms.len());
                terms.extend((number == terms.len()).then_some(term));
                uses.push((inst, operand, number));
            }
        }
        Ok(Fold {
            dependent,
            slice,
            terms,
            uses,
        })
    }
}

/// Whether each iteration adds the same to `phi`.
fn is_induction(function: &Function, counted: &CountedLoop, phi: Inst) -> bool {
    let Some(value) = function
        .result(phi)
        .filter(|&it| matches!(function.type_of(it), Type::I32 | Type::I64))
    else {
        return false;
    };
    let is_invariant = |it| counted.is_invariant(function, it);
    function
        .as_binary(counted.next(function, phi))
        .is_some_and(|(op, lhs, rhs)| op == BinaryOp::Add && lhs == value && is_invariant(rhs))
}

/// The first instruction of `slice` that cannot run apart from the rest of the loop.
fn obstacle(dependences: &Dependences<'_>, counted: &CountedLoop, slice: &Slice) -> Option<Inst> {
    let function = dependences.scope.function;
    let is_obstacle = |&inst: &Inst| {
        let access = dependences.accesses.iter().find(|it| it.inst == inst);
        // An inner loop costs too much to do twice, or on one thread. What is written has other
        // contents earlier or later; a call reads none of that.
        counted.loops.innermost(function.block_of(inst)) != Some(counted.id)
            || access.is_some_and(|it| it.is_write || dependences.may_change(it))
    };
    counted
        .insts(function)
        .filter(|it| slice.contains(it))
        .find(is_obstacle)
}
