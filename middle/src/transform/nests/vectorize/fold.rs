//! What a strip does with the values that its loop carries: how each starts, goes through a round, and
//! is folded into one number.
//!
//! Between rounds they are a *state*: one value for each of the header's phis, and then the stamps of
//! each [`Carried::Latest`].

use super::body::Body;
use super::carried::{Carried, Wrap};
use super::emit::Part;
use crate::analysis::Polynomial;
use crate::ir::{BinaryOp, Predicate, Reduction, Type, UnaryOp, Value, VectorOp};
use crate::transform::support::{converted, expand};

impl Body<'_, '_> {
    pub(super) fn initial_state(&mut self) -> Vec<Value> {
        let (mut state, mut stamps) = (Vec::new(), Vec::new());
        for &(_, value, ref carried) in &self.shape.carried {
            let ty = self.lanes.type_of(value);
            state.push(match *carried {
                Carried::Induction(ref step) => {
                    let index =
                        self.lanes
                            .operation(VectorOp::Index, self.lanes.vector_type(value), &[]);
                    let step = expand(
                        &mut self.lanes.builder,
                        &step.scaled(self.shape.direction),
                        ty,
                    );
                    let lead = self.lanes.binary(BinaryOp::Mul, index, step);
                    self.leads.insert(value, lead);
                    value
                }
                Carried::OrderedSum(_) | Carried::Uniform => value,
                Carried::Total(Reduction::And, _) => self.filled(ty, -1),
                Carried::Total(..) => self.filled(ty, 0),
                Carried::Product(_) => self.filled(ty, 1),
                Carried::Extreme(..) | Carried::Last => self.lanes.spread(value),
                Carried::Latest { .. } => {
                    stamps.push(self.filled(Type::I32, 0));
                    self.lanes.spread(value)
                }
            });
        }
        [state, stamps].concat()
    }

    /// Runs the body once, after `done` iterations of this strip, and gives the next state.
    pub(super) fn round(&mut self, state: &[Value], done: Option<Value>) -> Vec<Value> {
        let (shape, length) = (self.shape, self.lanes.length);
        let mut stamps = state[shape.carried.len()..].iter();
        self.stamp = done.map(|done| {
            let done = self.lanes.builder.unary(UnaryOp::Trunc, Type::I32, done);
            self.lanes.builder.binary_with(BinaryOp::Add, done, 1)
        });
        for (&(_, value, ref carried), &now) in shape.carried.iter().zip(state) {
            self.values.insert(value, now);
            match carried {
                Carried::Induction(step) => {
                    let mut first = now;
                    if shape.direction < 0 {
                        let last = self.lanes.builder.binary_with(BinaryOp::Sub, length, 1);
                        first = self.advanced(now, step, last);
                    }
                    self.firsts.insert(value, first);
                    let lanes = self.lanes.binary(BinaryOp::Add, self.leads[&value], first);
                    self.values.insert(value, lanes);
                }
                Carried::Latest { .. } => self.stamps.extend(stamps.next().map(|&it| (value, it))),
                _ => {}
            }
        }
        self.translate();
        self.lanes.builder.at(shape.counted.span);
        let (mut next_state, mut stamps) = (Vec::new(), Vec::new());
        for (&(phi, _, ref carried), &now) in shape.carried.iter().zip(state) {
            let next = shape.counted.next(self.function(), phi);
            if let Carried::Latest { .. } = carried {
                stamps.push(self.lanes.spread(self.stamps[&next]));
            }
            next_state.push(match *carried {
                Carried::Induction(ref step) => self.advanced(now, step, length),
                Carried::OrderedSum(sum) => {
                    (self.function().result(sum)).map_or(now, |it| self.value(it))
                }
                Carried::Extreme(reduction, of) => {
                    let (ty, operands) = (self.lanes.type_of(now), [now, self.value(of)]);
                    self.lanes
                        .operation(VectorOp::Lanewise(reduction), ty, &operands)
                }
                Carried::Uniform => self.value(next),
                _ => self.lanes.spread(self.value(next)),
            });
        }
        [next_state, stamps].concat()
    }

    /// The value of each of the header's phis, from the state after the last round.
    pub(super) fn fold(&mut self, state: &[Value]) -> Vec<Value> {
        let shape = self.shape;
        let mut stamps = state[shape.carried.len()..].iter();
        let carried = shape.carried.iter().zip(state);
        let folded = carried.map(|(&(_, start, ref carried), &lanes)| match *carried {
            Carried::Induction(_) | Carried::OrderedSum(_) | Carried::Uniform => lanes,
            Carried::Extreme(reduction, _) if reduction.is_float() => {
                // Only what is beyond the start replaces it, which nothing is if that is a NaN.
                let best = self.reduce(reduction, &[start, lanes]);
                let beyond = if reduction == Reduction::FloatMax {
                    Predicate::FGt
                } else {
                    Predicate::FLt
                };
                let is_better = self.lanes.builder.compare(beyond, best, start);
                self.lanes.builder.select(is_better, best, start)
            }
            Carried::Extreme(reduction, _) => self.reduce(reduction, &[start, lanes]),
            Carried::Total(reduction, wrap) => {
                let total = self.reduce(reduction, &[start, lanes]);
                self.wrapped(total, wrap)
            }
            Carried::Product(wrap) => {
                let product = self.product(start, lanes);
                self.wrapped(product, wrap)
            }
            Carried::Last => {
                let last = self
                    .lanes
                    .builder
                    .binary_with(BinaryOp::Sub, self.lanes.length, 1);
                self.lanes.lane_at(lanes, last)
            }
            Carried::Latest { assigned, .. } => {
                let stamps = *stamps.next().expect("the state has its stamps");
                self.latest(start, lanes, stamps, assigned)
            }
        });
        folded.collect()
    }

    /// Each step doubles the lanes whose product the first one holds.
    fn product(&mut self, start: Value, factors: Value) -> Value {
        let (ty, length) = (self.lanes.type_of(factors), self.lanes.length);
        let one = self.lanes.builder.constant(1i64);
        let (header, phis) = self.open_loop("product", Part::Doubling, &[factors, one]);
        let (lanes, factors, distance) = (&mut self.lanes, phis[0], phis[1]);
        let further = lanes.operation(VectorOp::Slide, ty, &[factors, distance]);
        let products = lanes.binary(BinaryOp::Mul, factors, further);
        let pairs = lanes.builder.binary(BinaryOp::Sub, length, distance);
        let pairs = lanes.builder.unary(UnaryOp::Trunc, Type::I32, pairs);
        let index = lanes.operation(VectorOp::Index, Type::VI32, &[]);
        let has_partner = lanes.compare(Predicate::Slt, index, pairs);
        let factors = lanes.select(has_partner, products, factors);
        let distance = lanes.builder.binary_with(BinaryOp::Shl, distance, 1);
        let goes_on = lanes.builder.compare(Predicate::Slt, distance, length);
        self.repeat_if(goes_on, header, &phis, &[factors, distance]);
        let whole = self.lanes.binary(BinaryOp::Mul, factors, start);
        self.lanes.operation(VectorOp::First, ty.lane(), &[whole])
    }

    /// A stamp plus the number of its lane is one more than the iteration that made the assignment.
    fn latest(
        &mut self,
        start: Value,
        values: Value,
        stamps: Value,
        assigned: Option<Value>,
    ) -> Value {
        let zero = self.lanes.builder.constant(0);
        let index = self.lanes.operation(VectorOp::Index, Type::VI32, &[]);
        let times = self.lanes.binary(BinaryOp::Add, stamps, index);
        let is_set = self.lanes.compare(Predicate::Ne, stamps, zero);
        let time = self.reduce(Reduction::UnsignedMax, &[zero, times, is_set]);
        let builder = &mut self.lanes.builder;
        let is_assigned = builder.compare(Predicate::Ne, time, zero);
        let iteration = builder.binary_with(BinaryOp::Sub, time, 1);
        let iteration = builder.unary(UnaryOp::ZExt, Type::I64, iteration);
        let value = match self.shape.carried.iter().find(|it| Some(it.1) == assigned) {
            Some((_, first, Carried::Induction(step))) => self.advanced(*first, step, iteration),
            _ => {
                let lane = builder.binary(BinaryOp::URem, iteration, self.lanes.length);
                self.lanes.lane_at(values, lane)
            }
        };
        self.lanes.builder.select(is_assigned, value, start)
    }

    fn reduce(&mut self, reduction: Reduction, operands: &[Value]) -> Value {
        let ty = self.lanes.type_of(operands[0]);
        self.lanes
            .operation(VectorOp::Reduce(reduction), ty, operands)
    }

    fn wrapped(&mut self, total: Value, wrap: Option<Wrap>) -> Value {
        wrap.map_or(total, |Wrap { narrow, extension }| {
            let low = self.lanes.builder.unary(UnaryOp::Trunc, narrow, total);
            self.lanes
                .builder
                .unary(extension, self.lanes.type_of(total), low)
        })
    }

    fn filled(&mut self, ty: Type, number: i64) -> Value {
        let number = self.lanes.integer(ty, number);
        self.lanes.spread(number)
    }

    /// An induction variable, some iterations after it was `from`.
    fn advanced(&mut self, from: Value, step: &Polynomial, iterations: Value) -> Value {
        let (ty, builder) = (self.lanes.type_of(from), &mut self.lanes.builder);
        let (iterations, step) = (
            converted(builder, iterations, ty, UnaryOp::ZExt),
            expand(builder, step, ty),
        );
        let travel = builder.binary(BinaryOp::Mul, iterations, step);
        builder.binary(BinaryOp::Add, from, travel)
    }
}
