//! Builds the strip that replaces a loop's body. What turns out not to be needed is left to `dce`.

use super::carried::Carried;
use super::shape::Shape;
use crate::analysis::{CountedLoop, Polynomial, Subscripts, starts_object};
use crate::ir::{
    BinaryOp, Block, Builder, Function, Inst, InstData, Odds, Predicate, Reduction, Type, UnaryOp,
    Value, VectorOp,
};
use crate::transform::support::{expand, expand_widened, set_odds_of, widened};
use rustc_hash::FxHashMap;

const STRIP_REPEATS: Odds = Odds::from_percent(75);

/// A constant part of an offset up to this is added last, so that neighbours share the rest.
const NEARBY_BYTES: u64 = 1 << 20;

/// The lanes that run something; none stands for all.
type Mask = Option<Value>;

pub(super) struct Strip<'s, 'f> {
    shape: &'s Shape,
    builder: Builder<'f>,
    length: Value,
    /// What each value of the body became: a vector, or a number if all lanes have the same.
    values: FxHashMap<Value, Value>,
    edges: FxHashMap<(Block, Block), Mask>,
    /// The header of the inner loop being built, and the block that follows it.
    open: Option<(Block, Block)>,
}

pub(super) fn replace_body(function: &mut Function, shape: &Shape) {
    let counted = &shape.counted;
    let first = function.add_block_after(counted.header, "strip");
    let mut builder = Builder::at_end(function, first);
    let length = emit_length(builder.at(counted.span), counted);
    let mut strip = Strip {
        shape,
        builder,
        length,
        values: FxHashMap::default(),
        edges: FxHashMap::default(),
        open: None,
    };
    strip.start();
    shape.blocks.iter().for_each(|&block| strip.block(block));
    let next_values = strip.finish();
    let last = strip.builder.block();
    strip.builder.jump(counted.header);
    for (&(phi, ..), next) in shape.carried.iter().zip(next_values) {
        function.set_phi_input(phi, last, next);
    }
    function.redirect_edge(counted.header, counted.body, first);
    set_odds_of(function, counted.header, first, STRIP_REPEATS);
}

fn emit_length(builder: &mut Builder<'_>, counted: &CountedLoop) -> Value {
    let [counter, bound] = [counted.counter, counted.bound].map(|it| widened(builder, it));
    let (low, high) = if counted.step > 0 {
        (counter, bound)
    } else {
        (bound, counter)
    };
    let distance = builder.binary(BinaryOp::Sub, high, low);
    let reach = builder.binary_with(
        BinaryOp::Add,
        distance,
        counted.step.abs() - i64::from(counted.is_strict()),
    );
    let left = builder.binary_with(BinaryOp::LShr, reach, counted.step.trailing_zeros().into());
    let length = builder.value(InstData::Vector {
        op: VectorOp::Length,
        result: Some(Type::I64),
        operands: [left].into_iter().collect(),
    });
    builder.function_mut().name_value(length, "lanes");
    length
}

impl Strip<'_, '_> {
    /// Gives the header's phis their values in each lane.
    fn start(&mut self) {
        for (_, value, carried) in &self.shape.carried {
            let lanes = match carried {
                Carried::Induction(step) => {
                    let index = self.operation(VectorOp::Index, Type::VI32, &[]);
                    let step = expand(&mut self.builder, step, Type::I32);
                    let ahead = self.binary(BinaryOp::Mul, index, step);
                    self.binary(BinaryOp::Add, ahead, *value)
                }
                Carried::Sum => self.builder.constant(0),
                Carried::Extreme(..) | Carried::OrderedSum(_) => *value,
            };
            self.values.insert(*value, lanes);
        }
    }

    /// The value of each of the header's phis after the strip.
    fn finish(&mut self) -> Vec<Value> {
        let (shape, length) = (self.shape, self.length);
        let iterations =
            self.builder
                .at(shape.counted.span)
                .unary(UnaryOp::Trunc, Type::I32, length);
        let next_values = shape.carried.iter().map(|&(phi, value, ref carried)| {
            let (reduction, lanes) = match *carried {
                Carried::Induction(ref step) => {
                    let step = expand(&mut self.builder, step, Type::I32);
                    let travel = self.builder.binary(BinaryOp::Mul, iterations, step);
                    return self.builder.binary(BinaryOp::Add, value, travel);
                }
                Carried::OrderedSum(sum) => {
                    return self
                        .builder
                        .function()
                        .result(sum)
                        .map_or(value, |it| self.value(it));
                }
                Carried::Sum => (
                    Reduction::Sum,
                    self.builder.function().phi_input(phi, shape.counted.latch),
                ),
                Carried::Extreme(reduction, of) => (reduction, of),
            };
            self.operation(
                VectorOp::Reduce(reduction),
                Type::I32,
                &[value, self.value(lanes)],
            )
        });
        next_values.collect()
    }

    fn block(&mut self, block: Block) {
        let shape = self.shape;
        if let Some(inner) = shape.inner.iter().find(|it| it.header == block) {
            return self.open_loop(inner);
        }
        let sources = self.builder.function().predecessors(block).to_vec();
        let masks: Option<Vec<Value>> = sources
            .iter()
            .map(|&from| self.edges.get(&(from, block)).copied().flatten())
            .collect();
        let masks = masks
            .filter(|_| shape.masked.contains(&block))
            .into_iter()
            .flatten();
        let mask = masks.reduce(|a, b| self.binary(BinaryOp::Or, a, b));
        for inst in self.builder.function().insts(block).collect::<Vec<Inst>>() {
            self.builder.at(self.builder.function().span(inst));
            if let Some((old, new)) = self
                .instruction(inst, mask)
                .and_then(|new| Some((self.builder.function().result(inst)?, new)))
            {
                self.builder.function_mut().name_value_after(new, old);
                self.values.insert(old, new);
            }
        }
        if let Some(inner) = shape.inner.iter().find(|it| it.latch == block) {
            self.close_loop(inner);
        }
    }

    fn open_loop(&mut self, inner: &CountedLoop) {
        let initial = self.phi_inputs(inner, inner.preheader);
        let (before, function) = (self.builder.block(), self.builder.function_mut());
        let phis: Vec<Value> = function.phis(inner.header).map(|(_, it)| it).collect();
        let [exit, body, header] =
            [inner.exit, inner.body, inner.header].map(|it| function.add_block_like(before, it));
        self.builder.at(inner.span).jump(header);
        self.builder.switch_to(header);
        for (old, initial) in phis.into_iter().zip(initial) {
            let new = self
                .builder
                .phi(self.type_of(initial), &[(before, initial)]);
            self.builder.function_mut().name_value_after(new, old);
            self.values.insert(old, new);
        }
        let goes_on = self.builder.compare(
            inner.predicate,
            self.value(inner.counter),
            self.value(inner.bound),
        );
        self.builder.branch(goes_on, body, exit);
        self.builder.switch_to(body);
        self.open = Some((header, exit));
    }

    fn close_loop(&mut self, inner: &CountedLoop) {
        let (header, exit) = self
            .open
            .take()
            .expect("a loop's header comes before its latch");
        let (next_values, latch) = (self.phi_inputs(inner, inner.latch), self.builder.block());
        self.builder.jump(header);
        let olds: Vec<Value> = self
            .builder
            .function()
            .phis(inner.header)
            .map(|(_, it)| it)
            .collect();
        for (old, next) in olds.into_iter().zip(next_values) {
            let phi = self
                .builder
                .function()
                .def_inst(self.value(old))
                .expect("it was made a phi");
            self.builder.function_mut().set_phi_input(phi, latch, next);
        }
        self.builder.switch_to(exit);
    }

    /// What the phis of an inner loop take from `from`: vectors, but for the counter.
    fn phi_inputs(&mut self, inner: &CountedLoop, from: Block) -> Vec<Value> {
        let function = self.builder.function();
        let inputs: Vec<(Inst, Value)> = function
            .phis(inner.header)
            .map(|(phi, _)| (phi, self.value(function.phi_input(phi, from))))
            .collect();
        let as_vector = |(phi, input)| match self.type_of(input) {
            ty if phi == inner.phi || ty.is_vector() => input,
            _ => self.operation(VectorOp::Splat, self.vector_type(input), &[input]),
        };
        inputs.into_iter().map(as_vector).collect()
    }

    fn instruction(&mut self, inst: Inst, mask: Mask) -> Option<Value> {
        let function = self.builder.function();
        let old = function.data(inst).clone();
        let block = function.block_of(inst);
        let result = function.result(inst);
        let mut data = old.clone();
        data.map_operands(|it| self.value(it));
        let is_ordered_sum =
            |it: &&(Inst, Value, Carried)| matches!(it.2, Carried::OrderedSum(sum) if sum == inst);
        Some(match data {
            _ if result.is_some_and(|it| !self.shape.varies(it)) => self.builder.value(data),
            InstData::Binary { op, lhs, rhs }
                if let Some(&(_, sum, _)) = self.shape.carried.iter().find(is_ordered_sum) =>
            {
                let mut term = if lhs == sum { rhs } else { lhs };
                if op == BinaryOp::FSub {
                    term = self.operation(VectorOp::Unary(UnaryOp::FNeg), Type::VF32, &[term]);
                }
                self.operation(
                    VectorOp::Reduce(Reduction::OrderedSum),
                    Type::F32,
                    &[&[sum, term], mask.as_slice()].concat(),
                )
            }
            InstData::Binary { op, lhs, rhs } => match self.builder.function().as_integer(rhs) {
                Some(divisor @ 2..) if matches!(op, BinaryOp::SDiv | BinaryOp::SRem) => {
                    self.divide(op, lhs, divisor as i32)
                }
                _ => self.binary(op, lhs, rhs),
            },
            InstData::Unary {
                op: op @ (UnaryOp::ZExt | UnaryOp::SExt),
                operand,
                ..
            } => {
                let [set, clear] = [if op == UnaryOp::ZExt { 1 } else { -1 }, 0]
                    .map(|it| self.builder.constant(it));
                self.select(operand, set, clear)
            }
            InstData::Unary { op, to, operand } => {
                self.operation(VectorOp::Unary(op), to.vector()?, &[operand])
            }
            InstData::Compare {
                predicate,
                lhs,
                rhs,
            } => self.operation(VectorOp::Compare(predicate), Type::VI1, &[lhs, rhs]),
            InstData::Select {
                condition,
                if_true,
                if_false,
            } => self.select(condition, if_true, if_false),
            InstData::Phi { inputs, .. } => {
                let sources = self.builder.function().predecessors(block).to_vec();
                sources
                    .iter()
                    .zip(inputs)
                    .fold(None, |others, (&from, input)| {
                        match (others, self.edges.get(&(from, block)).copied().flatten()) {
                            (Some(others), Some(taken)) => Some(self.select(taken, input, others)),
                            _ => Some(input),
                        }
                    })?
            }
            InstData::Load { ty, .. } => {
                let places = self.places(inst);
                self.operation(
                    VectorOp::Load,
                    ty.vector()?,
                    &[&places[..], mask.as_slice()].concat(),
                )
            }
            InstData::Store { value, .. } => {
                let [address, places] = self.places(inst);
                let operands = [self.length, address, places, value]
                    .into_iter()
                    .chain(mask)
                    .collect();
                self.builder.inst(InstData::Vector {
                    op: VectorOp::Store,
                    result: None,
                    operands,
                });
                return None;
            }
            InstData::Branch {
                condition,
                if_true,
                if_false,
                ..
            } => {
                let holds = self.as_mask(condition);
                let fails = self.operation(VectorOp::Not, Type::VI1, &[holds]);
                for (to, outcome) in [(if_true, holds), (if_false, fails)] {
                    let taken =
                        mask.map_or(outcome, |mask| self.binary(BinaryOp::And, mask, outcome));
                    self.edges.insert((block, to), Some(taken));
                }
                return None;
            }
            InstData::Jump { target } => return self.edges.insert((block, target), mask).and(None),
            _ => return None,
        })
    }

    /// The address of an access, and its stride or its offsets.
    fn places(&mut self, access: Inst) -> [Value; 2] {
        let function = self.builder.function();
        if let Some(walk) = self.shape.walk(function, access) {
            let [first, step] =
                [walk.first.without_constant(), walk.step].map(|it| self.first_lane(&it));
            let row = self.builder.ptr_add(self.value(walk.root), first);
            // The sum is within the object, so it wraps only if its parts are far from there.
            let address = match walk.first.constant_term() {
                0 => row,
                bytes if bytes.unsigned_abs() <= NEARBY_BYTES => {
                    let bytes = self.builder.constant(bytes);
                    self.builder.ptr_add(row, bytes)
                }
                _ => {
                    let first = self.first_lane(&walk.first);
                    self.builder.ptr_add(self.value(walk.root), first)
                }
            };
            return [address, step];
        }
        let address = function
            .data(access)
            .accessed_address()
            .expect("it is an access");
        let Subscripts { root, steps, .. } = Subscripts::of(function, address);
        // Offsets are unsigned, so any that may be negative are measured from 2³¹ bytes back.
        let back = if starts_object(function, root) {
            0
        } else {
            i32::MIN
        };
        let mut offsets = self.builder.constant(0);
        for step in steps {
            let bytes = self.binary_with(BinaryOp::Mul, self.value(step.index), step.stride as i32);
            offsets = self.binary(BinaryOp::Add, offsets, bytes);
        }
        offsets = self.binary_with(BinaryOp::Add, offsets, back);
        if !self.type_of(offsets).is_vector() {
            offsets = self.operation(VectorOp::Splat, Type::VI32, &[offsets]);
        }
        let back = self.builder.constant(i64::from(back));
        [self.builder.ptr_add(self.value(root), back), offsets]
    }

    /// Emits as an `i64` a polynomial in uniform values and the header's phis, for the first lane.
    fn first_lane(&mut self, polynomial: &Polynomial) -> Value {
        let renamed = polynomial.renamed(|it| {
            if self.shape.varies(it) {
                it
            } else {
                self.value(it)
            }
        });
        expand_widened(&mut self.builder, &renamed)
    }

    pub(super) fn binary(&mut self, op: BinaryOp, mut lhs: Value, mut rhs: Value) -> Value {
        match (
            op,
            [lhs, rhs].map(|it| self.builder.function().as_integer(it)),
        ) {
            (BinaryOp::Add, [Some(0), _]) => return rhs,
            (BinaryOp::Add, [_, Some(0)]) | (BinaryOp::Mul, [_, Some(1)]) => return lhs,
            (BinaryOp::Mul, [_, Some(factor @ 2..)]) if factor.count_ones() == 1 => {
                return self.binary_with(BinaryOp::Shl, lhs, factor.ilog2() as i32);
            }
            _ if self.type_of(lhs).lane() == Type::I1 => {
                (lhs, rhs) = (self.as_mask(lhs), self.as_mask(rhs))
            }
            _ if op != BinaryOp::MulHigh
                && !self.type_of(lhs).is_vector()
                && !self.type_of(rhs).is_vector() =>
            {
                return self.builder.binary(op, lhs, rhs);
            }
            _ => {}
        }
        self.operation(VectorOp::Binary(op), self.vector_type(lhs), &[lhs, rhs])
    }

    pub(super) fn binary_with(&mut self, op: BinaryOp, lhs: Value, rhs: i32) -> Value {
        let rhs = self.builder.constant(rhs);
        self.binary(op, lhs, rhs)
    }

    fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        let mask = self.as_mask(condition);
        let (mask, if_true, if_false) = match self.builder.function().def_data(mask) {
            Some(InstData::Vector {
                op: VectorOp::Not,
                operands,
                ..
            }) => (operands[1], if_false, if_true),
            _ => (mask, if_true, if_false),
        };
        match if_true == if_false {
            true => if_true,
            false => self.operation(
                VectorOp::Select,
                self.vector_type(if_true),
                &[mask, if_true, if_false],
            ),
        }
    }

    fn as_mask(&mut self, truth: Value) -> Value {
        if self.type_of(truth) == Type::VI1 {
            return truth;
        }
        let number = self.builder.unary(UnaryOp::ZExt, Type::I32, truth);
        let zero = self.builder.constant(0);
        self.operation(VectorOp::Compare(Predicate::Ne), Type::VI1, &[number, zero])
    }

    fn operation(&mut self, op: VectorOp, result: Type, operands: &[Value]) -> Value {
        let operands = [self.length].iter().chain(operands).copied().collect();
        self.builder.value(InstData::Vector {
            op,
            result: Some(result),
            operands,
        })
    }

    fn value(&self, old: Value) -> Value {
        self.values.get(&old).copied().unwrap_or(old)
    }

    fn type_of(&self, value: Value) -> Type {
        self.builder.function().type_of(value)
    }

    fn vector_type(&self, value: Value) -> Type {
        self.type_of(value)
            .vector()
            .expect("the shape has only values that lanes can hold")
    }
}
