//! `tail-recursion`: turns a function's last call of itself into a jump to its start.
//!
//! The call's result may be returned as it is, or after sums and products with values computed
//! without it, as in `n % 2 + 2 * f(n / 2)`. Those are then gathered into `offset + scale * result`,
//! which each remaining `ret` applies. Wrapping makes that exact for integers. One bit operation may
//! stand in place of the sums and products.

use super::copies::calls_of;
use crate::analysis::{Object, PointsTo};
use crate::ir::{
    BinaryOp, Block, Builder, Function, Inst, InstData, Position, Span, Type, Value, ValueList,
};
use crate::pass::Context;
use crate::transform::scalar::instcombine;
use crate::transform::support::split_off_allocas;

/// The most empty blocks followed from a call to its `ret`.
const MAX_HOPS: usize = 8;

struct TailCall {
    call: Inst,
    /// The instructions that combine the result with something else, in order.
    combines: Vec<(Inst, BinaryOp)>,
}

impl TailCall {
    /// Each operator that gathers its combinations: `add` for sums and products alike.
    fn gatherers(&self) -> impl Iterator<Item = BinaryOp> {
        self.combines
            .iter()
            .map(|&(_, op)| if op.is_bitwise() { op } else { BinaryOp::Add })
    }
}

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    let calls = calls_of(function, context.id());
    convert(function, context, calls);
}

/// `linear-recursion`: the same, but only where no recursion is then left. It runs early, to let
/// the function be inlined, and leaves a recursion that branches as `memoize` needs it.
pub(crate) fn run_linear(function: &mut Function, context: &mut Context<'_>) {
    let calls = calls_of(function, context.id());
    if calls
        .iter()
        .all(|&call| classify(function, context, call).is_ok())
    {
        convert(function, context, calls);
    }
}

fn convert(function: &mut Function, context: &mut Context<'_>, calls: Vec<Inst>) {
    if calls.is_empty() || context.module().needs_own_frame(context.id(), function) {
        return;
    }
    let mut tail_calls: Vec<TailCall> = Vec::new();
    let mut operator = None;
    for call in calls {
        let span = function.span(call);
        match classify(function, context, call) {
            Ok(tail_call)
                if tail_call
                    .gatherers()
                    .any(|op| *operator.get_or_insert(op) != op) =>
            {
                context.missed(
                    span,
                    "recursion not made a loop: its results are combined in ways that do not mix",
                );
            }
            Ok(tail_call) => {
                context.applied(span, "recursion made a loop");
                tail_calls.push(tail_call);
            }
            Err(reason) => {
                context.missed(span, format_args!("recursion not made a loop: {reason}"))
            }
        }
    }
    context.count("calls made jumps", tail_calls.len());
    if !tail_calls.is_empty() {
        make_loop(function, &tail_calls, operator);
        function.remove_unreachable_blocks();
        instcombine::run(function, context);
    }
}

fn classify(
    function: &Function,
    context: &mut Context<'_>,
    call: Inst,
) -> Result<TailCall, &'static str> {
    const NOT_LAST: &str = "there is work to do after the call";
    let mut outcome = function.result(call);
    let mut combines = Vec::new();
    let after = std::iter::successors(function.next_inst(call), |&it| function.next_inst(it));
    for inst in after.filter(|&it| !function.data(it).is_terminator()) {
        let data = function.data(inst);
        let uses_outcome = data.operands().filter(|&it| Some(it) == outcome).count();
        let sole_use = outcome.is_some_and(|it| function.uses(it).len() == 1);
        match *data {
            _ if uses_outcome == 0 && data.is_pure() => {}
            InstData::Binary { op, .. } if op.is_associative() && sole_use => {
                combines.push((inst, op));
                outcome = function.result(inst);
            }
            _ => return Err(NOT_LAST),
        }
    }
    if !returns(function, function.block_of(call), outcome) {
        return Err(NOT_LAST);
    }
    // All iterations share one frame, so the next must have no way to this one's locals.
    let addresses = function
        .data(call)
        .operands()
        .filter(|&it| function.type_of(it) == Type::Ptr);
    let mut reachable = PointsTo::from(Object::Escaped);
    addresses.for_each(|it| _ = reachable.extend(PointsTo::of(function, it).iter()));
    let program = context.program(function);
    if program.may_reach_local(context.id(), function, &reachable) {
        return Err("it can reach a local array, which the next iteration would overwrite");
    }
    Ok(TailCall { call, combines })
}

/// Whether `outcome` is returned from the end of `block`, with nothing but phis in between.
fn returns(function: &Function, mut block: Block, mut outcome: Option<Value>) -> bool {
    for _ in 0..MAX_HOPS {
        let target = match function.terminator_data(block) {
            Some(&InstData::Return { value }) => return value == outcome,
            Some(&InstData::Jump { target }) => target,
            _ => return false,
        };
        if function.terminator(target).map(Position::Before) != Some(function.after_phis(target)) {
            return false;
        }
        let carrier = (function.phis(target))
            .find(|&(phi, _)| Some(function.phi_input(phi, block)) == outcome);
        outcome = carrier.map(|(_, result)| result).or(outcome);
        block = target;
    }
    false
}

fn make_loop(function: &mut Function, tail_calls: &[TailCall], operator: Option<BinaryOp>) {
    let header = split_off_allocas(function, "tail.loop");
    let entry = function.entry();
    let mut phis = Vec::new();
    for param in function.params().to_vec() {
        let (phi, value) = function.add_phi(header, function.type_of(param), Span::default());
        function.name_value_after(value, param);
        function.replace_uses(param, value);
        function.set_phi_input(phi, entry, param);
        phis.push(phi);
    }
    let gathered = operator.zip(function.result_type()).map(|(op, ty)| {
        let [offset, scale] = [
            ("accumulator", if op == BinaryOp::And { -1 } else { 0 }),
            ("scale", 1),
        ]
        .map(|(name, identity)| {
            let (phi, value) = function.add_phi(header, ty, Span::default());
            let identity = function.integer(ty, identity);
            function.name_value(value, name);
            function.set_phi_input(phi, entry, identity);
            phis.push(phi);
            value
        });
        Gathered { op, offset, scale }
    });
    for TailCall { call, combines } in tail_calls {
        let block = function.block_of(*call);
        let mut inputs: ValueList = function.data(*call).operands().collect();
        let chain: Vec<Inst> = [*call]
            .into_iter()
            .chain(combines.iter().map(|it| it.0))
            .collect();
        if let Some(mut next) = gathered {
            for (&(inst, op), &inner) in combines.iter().zip(&chain).rev() {
                let other = function
                    .data(inst)
                    .operands()
                    .find(|&it| Some(it) != function.result(inner));
                let other = other.expect("the result is used once");
                let builder = &mut Builder::at_end(function, block);
                match op {
                    BinaryOp::Mul => next.scale = builder.binary(op, next.scale, other),
                    _ => next.offset = next.apply(builder, other),
                }
            }
            inputs.extend([next.offset, next.scale]);
        }
        function.set_jump(block, header);
        chain
            .into_iter()
            .for_each(|inst| function.remove_inst(inst));
        for (&phi, input) in phis.iter().zip(inputs) {
            function.set_phi_input(phi, block, input);
        }
    }
    for ret in function.returns() {
        if let Some((gathered, value)) = gathered.zip(function.data(ret).operand(0)) {
            let total = gathered.apply(&mut Builder::before(function, ret), value);
            function.set_operand(ret, 0, total);
        }
    }
}

/// What the calls that became jumps would have done to the result. Where one of the two values
/// never changes, `instcombine` removes it.
#[derive(Clone, Copy)]
struct Gathered {
    op: BinaryOp,
    offset: Value,
    scale: Value,
}

impl Gathered {
    fn apply(self, builder: &mut Builder<'_>, mut result: Value) -> Value {
        if self.op == BinaryOp::Add {
            result = builder.binary(BinaryOp::Mul, result, self.scale);
        }
        builder.binary(self.op, self.offset, result)
    }
}
