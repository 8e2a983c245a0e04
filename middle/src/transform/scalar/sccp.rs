//! `sccp`: sparse conditional constant propagation (Wegman and Zadeck).
//!
//! Every value is assumed unreached and every edge untaken until shown otherwise. So a constant is
//! found even if it flows round a loop, or past a branch that it decides itself. A value changes at
//! most twice, and a phi looks only at the input that changed, which makes the pass linear.

use crate::ir::{Block, Constant, Function, Inst, InstData, Value, ValueDef, eval};
use crate::pass::Context;
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Unreached,
    Constant(Constant),
    Varying,
}

impl State {
    fn meet(self, other: State) -> State {
        match (self, other) {
            (State::Unreached, state) | (state, State::Unreached) => state,
            _ if self == other => self,
            _ => State::Varying,
        }
    }
}

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    let mut solver = Solver {
        function,
        states: function.value_map(),
        reached: function.block_map(),
        taken: FxHashSet::default(),
        new_blocks: vec![function.entry()],
        changed_values: Vec::new(),
    };
    solver.solve();
    let Solver {
        states,
        reached,
        taken,
        ..
    } = solver;
    for (value, &state) in states.iter() {
        if let (State::Constant(constant), Some(inst)) = (state, function.def_inst(value)) {
            let constant = function.constant(constant);
            function.replace_with_value(inst, constant);
            context.count("constants found", 1);
        }
    }
    for (block, _) in reached.iter().filter(|&(_, &reached)| reached) {
        let successors = function.successors(block);
        let mut live = successors
            .iter()
            .filter(|&&to| taken.contains(&(block, to)));
        if let (Some(&target), None, 2..) = (live.next(), live.next(), successors.len()) {
            function.set_jump(block, target);
            context.count("branches decided", 1);
        }
    }
}

struct Solver<'f> {
    function: &'f Function,
    states: SecondaryMap<Value, State>,
    reached: SecondaryMap<Block, bool>,
    taken: FxHashSet<(Block, Block)>,
    new_blocks: Vec<Block>,
    changed_values: Vec<Value>,
}

impl Solver<'_> {
    fn solve(&mut self) {
        let function = self.function;
        loop {
            if let Some(value) = self.changed_values.pop() {
                for &operand in function.uses(value) {
                    let (user, block) = (operand.inst(), function.block_of(operand.inst()));
                    if !function.data(user).is_phi() && self.reached[block] {
                        self.visit(user);
                    } else if self.taken.contains(&(function.use_block(operand), block)) {
                        self.lower(user, self.state(value));
                    }
                }
            } else if let Some(block) = self.new_blocks.pop() {
                if !std::mem::replace(&mut self.reached[block], true) {
                    function.insts(block).for_each(|inst| self.visit(inst));
                }
            } else {
                return;
            }
        }
    }

    fn state(&self, value: Value) -> State {
        match self.function.def(value) {
            ValueDef::Inst(_) => self.states[value],
            ValueDef::Constant(constant) => State::Constant(constant),
            _ => State::Varying,
        }
    }

    fn lower(&mut self, inst: Inst, state: State) {
        if let Some(result) = self.function.result(inst)
            && self.states[result].meet(state) != self.states[result]
        {
            self.states[result] = self.states[result].meet(state);
            self.changed_values.push(result);
        }
    }

    fn visit(&mut self, inst: Inst) {
        let (function, data) = (self.function, self.function.data(inst));
        if data.is_terminator() {
            let block = function.block_of(inst);
            match data.operand(0).map_or(State::Varying, |it| self.state(it)) {
                State::Unreached => {}
                State::Constant(chosen) => {
                    (data.target_for(chosen).into_iter()).for_each(|to| self.take(block, to));
                }
                State::Varying => function
                    .successors(block)
                    .iter()
                    .for_each(|&to| self.take(block, to)),
            }
        } else if !data.is_phi() {
            self.lower(inst, self.evaluate(data));
        }
    }

    fn take(&mut self, from: Block, to: Block) {
        if self.taken.insert((from, to)) {
            for (phi, _) in self.function.phis(to) {
                self.lower(phi, self.state(self.function.phi_input(phi, from)));
            }
            self.new_blocks.push(to);
        }
    }

    fn evaluate(&self, data: &InstData) -> State {
        if let InstData::Select {
            condition,
            if_true,
            if_false,
        } = *data
        {
            return match self.state(condition) {
                State::Unreached => State::Unreached,
                State::Constant(it) => self.state(if it.is_zero() { if_false } else { if_true }),
                State::Varying => self.state(if_true).meet(self.state(if_false)),
            };
        }
        if data.is_pure() && data.operands().any(|it| self.state(it) == State::Unreached) {
            return State::Unreached;
        }
        let known = |value| match self.state(value) {
            State::Constant(constant) => Some(constant),
            _ => None,
        };
        eval::fold(data, known).map_or(State::Varying, State::Constant)
    }
}
