//! Turns each instruction of a loop's body into its form on lanes.

use super::carried::Carried;
use super::emit::{Part, REPEATS};
use super::lanes::Lanes;
use super::shape::Shape;
use crate::analysis::{CountedLoop, Polynomial, Subscripts, starts_object};
use crate::ir::{
    BinaryOp, Block, Function, Inst, InstData, Reduction, Type, UnaryOp, Value, VectorOp,
};
use crate::transform::support::{expand_widened, set_odds_of};
use rustc_hash::FxHashMap;

/// A constant part of an offset up to this is added last, so that neighbours share the rest.
const NEARBY_BYTES: u64 = 1 << 20;

/// The lanes that run something; none stands for all.
type Mask = Option<Value>;

pub(super) struct Body<'s, 'f> {
    pub(super) shape: &'s Shape,
    pub(super) lanes: Lanes<'f>,
    pub(super) blocks: Vec<(Block, Part)>,
    /// What each value of the body became: a vector, or a number if all lanes have the same.
    pub(super) values: FxHashMap<Value, Value>,
    /// For each induction variable, its number in the first lane.
    pub(super) firsts: FxHashMap<Value, Value>,
    /// For each, how far the other lanes are from that.
    pub(super) leads: FxHashMap<Value, Value>,
    /// For each value that a [`Carried::Latest`] passes through, the stamp of the round that assigned
    /// each lane, or zero.
    pub(super) stamps: FxHashMap<Value, Value>,
    /// That of this round: one more than the iterations that the strip did before it.
    pub(super) stamp: Option<Value>,
    edges: FxHashMap<(Block, Block), Mask>,
}

impl<'s, 'f> Body<'s, 'f> {
    pub(super) fn new(shape: &'s Shape, lanes: Lanes<'f>, part: Part) -> Self {
        Body {
            shape,
            blocks: vec![(lanes.builder.block(), part)],
            lanes,
            values: FxHashMap::default(),
            firsts: FxHashMap::default(),
            leads: FxHashMap::default(),
            stamps: FxHashMap::default(),
            stamp: None,
            edges: FxHashMap::default(),
        }
    }

    pub(super) fn function(&self) -> &Function {
        self.lanes.builder.function()
    }

    pub(super) fn value(&self, old: Value) -> Value {
        self.values.get(&old).copied().unwrap_or(old)
    }

    fn add_block(&mut self, name: &str, part: Part) -> Block {
        let last = self.blocks[self.blocks.len() - 1].0;
        let block = self
            .lanes
            .builder
            .function_mut()
            .add_block_after(last, name);
        self.blocks.push((block, part));
        block
    }

    /// Goes on in a new block, which has a phi for each of `initial`.
    pub(super) fn open_loop(
        &mut self,
        name: &str,
        part: Part,
        initial: &[Value],
    ) -> (Block, Vec<Value>) {
        let (before, header) = (self.lanes.builder.block(), self.add_block(name, part));
        self.lanes.builder.jump(header);
        self.lanes.builder.switch_to(header);
        let phis = initial.iter().map(|&it| {
            let ty = self.lanes.type_of(it);
            self.lanes.builder.phi(ty, &[(before, it)])
        });
        (header, phis.collect())
    }

    /// Gives `phis` their inputs from `latch`.
    fn set_next_values(&mut self, latch: Block, phis: &[Value], next_values: &[Value]) {
        let function = self.lanes.builder.function_mut();
        for (&phi, &next) in phis.iter().zip(next_values) {
            let phi = function.def_inst(phi).expect("it was made a phi");
            function.set_phi_input(phi, latch, next);
        }
    }

    /// Ends a loop that is outside the rounds, or the rounds themselves.
    pub(super) fn repeat_if(
        &mut self,
        condition: Value,
        header: Block,
        phis: &[Value],
        next_values: &[Value],
    ) {
        let (latch, exit) = (
            self.lanes.builder.block(),
            self.add_block("fold", Part::Frame),
        );
        self.lanes.builder.branch(condition, header, exit);
        self.set_next_values(latch, phis, next_values);
        set_odds_of(self.lanes.builder.function_mut(), latch, header, REPEATS);
        self.lanes.builder.switch_to(exit);
    }

    pub(super) fn translate(&mut self) {
        let shape = self.shape;
        for &block in &shape.blocks {
            match shape.inner.iter().position(|it| it.header == block) {
                Some(number) => self.inner_loop(number),
                None if shape.repeated.contains(&block) => {}
                None => self.block(block),
            }
        }
    }

    fn inner_loop(&mut self, number: usize) {
        let (shape, part) = (self.shape, Part::Inner(number));
        let inner = &shape.inner[number];
        let initial = self.phi_inputs(inner, inner.preheader);
        self.lanes.builder.at(inner.span);
        let (header, phis) = self.open_loop("inner", part, &initial);
        let olds: Vec<Value> = self
            .function()
            .phis(inner.header)
            .map(|(_, it)| it)
            .collect();
        olds.into_iter()
            .zip(&phis)
            .for_each(|(old, &new)| self.define(old, new));
        let [counter, bound] = [inner.counter, inner.bound].map(|it| self.value(it));
        let goes_on = self.lanes.builder.compare(inner.predicate, counter, bound);
        let (body, exit) = (
            self.add_block("inner.body", part),
            self.add_block("inner.exit", Part::Round),
        );
        self.lanes.builder.branch(goes_on, body, exit);
        self.lanes.builder.switch_to(body);
        inner.blocks()[1..].iter().for_each(|&it| self.block(it));
        let next_values = self.phi_inputs(inner, inner.latch);
        self.lanes.builder.jump(header);
        self.set_next_values(self.lanes.builder.block(), &phis, &next_values);
        self.lanes.builder.switch_to(exit);
    }

    /// What the phis of an inner loop take from `from`: vectors, but for the counter.
    fn phi_inputs(&mut self, inner: &CountedLoop, from: Block) -> Vec<Value> {
        let function = self.function();
        let inputs: Vec<(Inst, Value)> = function
            .phis(inner.header)
            .map(|(phi, _)| (phi, self.value(function.phi_input(phi, from))))
            .collect();
        let as_vector = |(phi, input)| match phi == inner.phi {
            true => input,
            false => self.lanes.spread(input),
        };
        inputs.into_iter().map(as_vector).collect()
    }

    fn define(&mut self, old: Value, new: Value) {
        self.lanes.builder.function_mut().name_value_after(new, old);
        self.values.insert(old, new);
    }

    fn block(&mut self, block: Block) {
        let sources = self.function().predecessors(block).iter();
        let masks: Option<Vec<Value>> = sources.map(|&from| self.edge(from, block)).collect();
        let masks = masks.filter(|_| self.shape.masked.contains(&block));
        let mask =
            (masks.into_iter().flatten()).reduce(|a, b| self.lanes.binary(BinaryOp::Or, a, b));
        for inst in self.function().insts(block).collect::<Vec<Inst>>() {
            let (span, result) = (self.function().span(inst), self.function().result(inst));
            self.lanes.builder.at(span);
            if let (Some(old), Some(new)) = (result, self.instruction(inst, mask)) {
                self.define(old, new);
            }
        }
    }

    fn edge(&self, from: Block, to: Block) -> Mask {
        self.edges.get(&(from, to)).copied().flatten()
    }

    fn instruction(&mut self, inst: Inst, mask: Mask) -> Option<Value> {
        let function = self.function();
        let (block, result) = (function.block_of(inst), function.result(inst));
        let mut data = function.data(inst).clone();
        data.map_operands(|it| self.value(it));
        Some(match data {
            _ if result.is_some_and(|it| !self.shape.varies(it)) => self.lanes.builder.value(data),
            InstData::Binary { op, lhs, rhs }
                if let Some(sum) = self.shape.ordered_sum_at(inst) =>
            {
                let (sum, ty) = (self.value(sum), self.lanes.type_of(lhs).lane());
                let mut term = if lhs == sum { rhs } else { lhs };
                if op == BinaryOp::FSub {
                    term = self.lanes.unary(UnaryOp::FNeg, ty, term);
                }
                let operands = [&[sum, term], mask.as_slice()].concat();
                (self.lanes).operation(VectorOp::Reduce(Reduction::OrderedSum), ty, &operands)
            }
            InstData::Binary {
                op: op @ (BinaryOp::SDiv | BinaryOp::SRem),
                lhs,
                rhs,
            } if let Some(divisor @ 2..) = function.as_integer(rhs)
                && function.type_of(rhs) == Type::I32 =>
            {
                self.lanes.divide(op, lhs, divisor as i32)
            }
            InstData::Binary { op, lhs, rhs } => self.lanes.binary(op, lhs, rhs),
            InstData::Unary { op, to, operand } => self.lanes.unary(op, to, operand),
            InstData::Compare {
                predicate,
                lhs,
                rhs,
            } => self.lanes.compare(predicate, lhs, rhs),
            InstData::Select { .. } | InstData::Phi { .. } => {
                let result = result?;
                let is_member = |it: &(Inst, Value, Carried)| matches!(&it.2, Carried::Latest { members, .. } if members.contains(&result));
                if let Some((.., Carried::Latest { members, .. })) =
                    self.shape.carried.iter().find(|it| is_member(it))
                {
                    let now = self.stamp?;
                    let stamps = self.choose(inst, |this, it| {
                        if members.contains(&it) {
                            this.stamps[&it]
                        } else {
                            now
                        }
                    })?;
                    self.stamps.insert(result, stamps);
                }
                self.choose(inst, Self::value)?
            }
            InstData::Load { ty, .. } => {
                let operands = [&self.places(inst)[..], mask.as_slice()].concat();
                self.lanes
                    .operation(VectorOp::Load, ty.vector()?, &operands)
            }
            InstData::Store { value, .. } => {
                let operands = [&self.places(inst)[..], &[value], mask.as_slice()].concat();
                self.lanes.store(&operands);
                return None;
            }
            InstData::Branch {
                condition,
                if_true,
                if_false,
                ..
            } => {
                let holds = self.lanes.as_mask(condition);
                let fails = self.lanes.operation(VectorOp::Not, Type::VI1, &[holds]);
                for (to, outcome) in [(if_true, holds), (if_false, fails)] {
                    let taken = mask.map_or(outcome, |mask| {
                        self.lanes.binary(BinaryOp::And, mask, outcome)
                    });
                    self.edges.insert((block, to), Some(taken));
                }
                return None;
            }
            InstData::Jump { target } => return self.edges.insert((block, target), mask).and(None),
            _ => return None,
        })
    }

    /// Chooses in each lane as a select or a phi does, among what `form` makes of its inputs.
    fn choose(&mut self, inst: Inst, form: impl Fn(&Self, Value) -> Value) -> Option<Value> {
        let function = self.function();
        if let InstData::Select {
            condition,
            if_true,
            if_false,
        } = *function.data(inst)
        {
            let [if_true, if_false] = [if_true, if_false].map(|it| form(self, it));
            return Some(self.lanes.select(self.value(condition), if_true, if_false));
        }
        let block = function.block_of(inst);
        let inputs: Vec<(Mask, Value)> = (function.phi_inputs(inst))
            .map(|(from, input)| (self.edge(from, block), form(self, input)))
            .collect();
        inputs
            .into_iter()
            .fold(None, |others, (taken, input)| match (others, taken) {
                (Some(others), Some(taken)) => Some(self.lanes.select(taken, input, others)),
                _ => Some(input),
            })
    }

    /// The address of an access, and its stride or its offsets.
    fn places(&mut self, access: Inst) -> [Value; 2] {
        let Some(walk) = self.shape.walks.get(&access) else {
            return self.scattered_places(access);
        };
        let (root, step) = (
            self.value(walk.root),
            walk.step.scaled(self.shape.direction),
        );
        let [first, step] = [walk.first.without_constant(), step].map(|it| self.first_lane(&it));
        let row = self.lanes.builder.ptr_add(root, first);
        // The sum is within the object, so it wraps only if its parts are far from there.
        let address = match walk.first.constant_term() {
            0 => row,
            bytes if bytes.unsigned_abs() <= NEARBY_BYTES => {
                let bytes = self.lanes.builder.constant(bytes);
                self.lanes.builder.ptr_add(row, bytes)
            }
            _ => {
                let first = self.first_lane(&walk.first);
                self.lanes.builder.ptr_add(root, first)
            }
        };
        [address, step]
    }

    fn scattered_places(&mut self, access: Inst) -> [Value; 2] {
        let function = self.function();
        let address = (function.data(access).accessed_address()).expect("it is an access");
        let Subscripts { root, steps, .. } = Subscripts::of(function, address);
        // Offsets are unsigned, so any that may be negative are measured from 2³¹ bytes back.
        let back = if starts_object(function, root) {
            0
        } else {
            i32::MIN
        };
        let mut offsets = self.lanes.builder.constant(0);
        for step in steps {
            let bytes =
                self.lanes
                    .binary_with(BinaryOp::Mul, self.value(step.index), step.stride as i32);
            offsets = self.lanes.binary(BinaryOp::Add, offsets, bytes);
        }
        offsets = self.lanes.binary_with(BinaryOp::Add, offsets, back);
        let (root, back) = (
            self.value(root),
            self.lanes.builder.constant(i64::from(back)),
        );
        [
            self.lanes.builder.ptr_add(root, back),
            self.lanes.spread(offsets),
        ]
    }

    /// Emits as an `i64` a polynomial in uniform values and induction variables, for the first lane.
    fn first_lane(&mut self, polynomial: &Polynomial) -> Value {
        let renamed =
            polynomial.renamed(|it| self.firsts.get(&it).copied().unwrap_or(self.value(it)));
        expand_widened(&mut self.lanes.builder, &renamed)
    }
}
