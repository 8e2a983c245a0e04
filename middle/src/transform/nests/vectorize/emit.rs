//! Builds the strip that replaces a loop's body. What turns out not to be needed is left to `dce`.
//!
//! To fold the lanes of a vector into a number is slow. So a strip that has something to fold repeats its
//! body in *rounds* of one length, for as long as all lanes can be filled, and folds after the last.

use super::body::Body;
use super::lanes::Lanes;
use super::shape::Shape;
use crate::analysis::CountedLoop;
use crate::ir::{
    BinaryOp, Block, Builder, Function, InstData, Odds, Predicate, Type, Value, VectorOp,
};
use crate::transform::support::{set_odds_of, widened};

pub(super) const REPEATS: Odds = Odds::from_percent(75);
/// After its rounds, a strip leaves at most one more.
const FOLDS_AGAIN: Odds = Odds::from_percent(60);

/// How often a block of a strip runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    /// Once, before or after the rounds.
    Frame,
    Round,
    /// In each iteration of this one of the shape's inner loops.
    Inner(usize),
    /// Once for each doubling of the number of lanes.
    Doubling,
}

/// A strip that nothing enters or leaves yet.
pub(super) struct Strip {
    /// In the order in which they run.
    pub(super) blocks: Vec<(Block, Part)>,
    /// What each of the header's phis is afterwards.
    pub(super) next_values: Vec<Value>,
}

/// `limit` is the most lanes that it may have, as an `i64`.
pub(super) fn build(
    function: &mut Function,
    shape: &Shape,
    grouping: u32,
    limit: Option<Value>,
) -> Strip {
    let counted = &shape.counted;
    let first = function.add_block_after(counted.header, "strip");
    let mut builder = Builder::at_end(function, first);
    let left = iterations(builder.at(counted.span), counted, counted.counter);
    let length = emit_length(&mut builder, left, grouping, limit);
    let part = if shape.has_rounds() {
        Part::Frame
    } else {
        Part::Round
    };
    let mut body = Body::new(shape, Lanes { builder, length }, part);
    let initial = body.initial_state();
    let next_values = match shape.has_rounds() {
        true => in_rounds(&mut body, &initial, left),
        false => body.round(&initial, None),
    };
    let blocks = body.blocks;
    Strip {
        blocks,
        next_values,
    }
}

impl Strip {
    pub(super) fn replace_body(self, function: &mut Function, shape: &Shape) {
        let counted = &shape.counted;
        let (first, last) = (self.blocks[0].0, self.blocks[self.blocks.len() - 1].0);
        Builder::at_end(function, last)
            .at(counted.span)
            .jump(counted.header);
        for (&(phi, ..), next) in shape.carried.iter().zip(self.next_values) {
            function.set_phi_input(phi, last, next);
        }
        function.redirect_edge(counted.header, counted.body, first);
        let odds = if shape.has_rounds() {
            FOLDS_AGAIN
        } else {
            REPEATS
        };
        set_odds_of(function, counted.header, first, odds);
    }
}

fn in_rounds(body: &mut Body<'_, '_>, initial: &[Value], left: Value) -> Vec<Value> {
    let (none, length) = (body.lanes.builder.constant(0i64), body.lanes.length);
    let (header, mut state) = body.open_loop("round", Part::Round, &[initial, &[none]].concat());
    let phis = state.clone();
    let done = state.pop().expect("it was added last");
    let next = body.round(&state, Some(done));
    let builder = &mut body.lanes.builder;
    let done = builder.binary(BinaryOp::Add, done, length);
    let last_start = builder.binary(BinaryOp::Sub, left, length);
    let is_full = builder.compare(Predicate::Sle, done, last_start);
    body.repeat_if(is_full, header, &phis, &[&next[..], &[done]].concat());
    body.fold(&next)
}

/// Emits as an `i64` how many iterations there are from a value of the counter on, if there is any.
pub(super) fn iterations(builder: &mut Builder<'_>, counted: &CountedLoop, from: Value) -> Value {
    let [counter, bound] = [from, counted.bound].map(|it| widened(builder, it));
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
    builder.binary_with(BinaryOp::AShr, reach, counted.step.trailing_zeros().into())
}

fn emit_length(
    builder: &mut Builder<'_>,
    left: Value,
    grouping: u32,
    limit: Option<Value>,
) -> Value {
    let wanted = limit.map_or(left, |limit| {
        let is_longer = builder.compare(Predicate::Sgt, left, limit);
        builder.select(is_longer, limit, left)
    });
    let grouping = builder.constant(grouping as i32);
    let length = builder.value(InstData::Vector {
        op: VectorOp::Length,
        result: Some(Type::I64),
        operands: [wanted, grouping].into_iter().collect(),
    });
    builder.function_mut().name_value(length, "lanes");
    length
}
