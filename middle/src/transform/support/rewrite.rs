//! Small tools for passes that rewrite instructions.

use crate::Target;
use crate::ir::{
    BinaryOp, Block, Branch, Builder, Function, Inst, InstData, Intrinsic, Module, Odds, Position,
    Type, UnaryOp, Value,
};
use crate::pass::Context;
use cranelift_entity::{EntityRef, SecondaryMap};
use smallvec::{SmallVec, smallvec};
use std::fmt::{self, Display};

/// A stack that holds each item at most once.
pub(crate) struct Worklist<T: EntityRef> {
    stack: Vec<T>,
    listed: SecondaryMap<T, bool>,
}

impl Worklist<Inst> {
    /// A list from which these `insts` of `function` come in their order.
    pub(crate) fn new(function: &Function, insts: impl Iterator<Item = Inst>) -> Self {
        let mut list = Worklist {
            stack: Vec::with_capacity(function.size()),
            listed: function.inst_map(),
        };
        list.extend(insts);
        list.stack.reverse();
        list
    }
}

impl<T: EntityRef> Worklist<T> {
    pub(crate) fn push(&mut self, item: T) {
        if !std::mem::replace(&mut self.listed[item], true) {
            self.stack.push(item);
        }
    }

    pub(crate) fn pop(&mut self) -> Option<T> {
        self.stack.pop().inspect(|&item| self.listed[item] = false)
    }
}

impl<T: EntityRef> Extend<T> for Worklist<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
        items.into_iter().for_each(|item| self.push(item));
    }
}

/// Removes the definition of `value` if it is unused and has no effect, and then so its operands.
pub fn remove_if_dead(function: &mut Function, value: Value) {
    let mut stack: SmallVec<[Value; 8]> = smallvec![value];
    while let Some(value) = stack.pop() {
        if let Some(inst) = function.def_inst(value)
            && function.has_inst(inst)
            && function.uses(value).is_empty()
            && !function.data(inst).may_have_effect()
        {
            stack.extend(function.data(inst).operands());
            function.remove_inst(inst);
        }
    }
}

/// Whether the part of `value` that is computed in `block` is small, and only arithmetic on phis.
pub(crate) fn can_recompute(function: &Function, value: Value, block: Block) -> bool {
    const MAX_INSTS: usize = 12;
    let mut parts: SmallVec<[Value; 8]> = smallvec![value];
    for _ in 0..MAX_INSTS {
        parts.retain(|it| function.def_block(*it) == Some(block));
        match parts.pop().and_then(|it| function.def_data(it)) {
            None => return true,
            Some(data) if data.is_pure() => parts.extend(data.operands()),
            Some(data) if data.is_phi() => {}
            Some(_) => return false,
        }
    }
    false
}

/// Emits at the end of `from` what `value` would be if its successor `block` ran next. It must pass
/// [`can_recompute`].
pub(crate) fn recompute_on_edge(
    function: &mut Function,
    value: Value,
    from: Block,
    block: Block,
) -> Value {
    if let Some(known) = function.value_on_edge(value, from, block) {
        return known;
    }
    let inst = function.def_inst(value).expect("the block computes it");
    let (mut data, span) = (function.data(inst).clone(), function.span(inst));
    data.map_operands(|operand| recompute_on_edge(function, operand, from, block));
    Builder::at_end(function, from).at(span).value(data)
}

/// Leaves only the allocas in the entry block, and returns the block that has the rest.
pub(crate) fn split_off_allocas(function: &mut Function, name: &str) -> Block {
    let entry = function.entry();
    let first = function
        .first_inst(entry)
        .expect("a block has a terminator");
    let header = function.split_block(first, name);
    for inst in function.insts(header).collect::<Vec<Inst>>() {
        if let InstData::Alloca { .. } = function.data(inst) {
            function.move_inst(inst, Position::End(entry));
        }
    }
    header
}

/// Roughly the number of machine instructions that `inst` becomes.
pub fn weight(function: &Function, inst: Inst) -> u32 {
    let is_constant = |value| function.as_constant(value).is_some();
    match *function.data(inst) {
        InstData::Phi { .. }
        | InstData::Jump { .. }
        | InstData::Alloca { .. }
        | InstData::Compare { .. }
        | InstData::Unary {
            op: UnaryOp::SExt | UnaryOp::Trunc,
            ..
        } => 0,
        InstData::Elem { index: offset, .. } | InstData::PtrAdd { offset, .. }
            if is_constant(offset) =>
        {
            0
        }
        InstData::Binary { op, rhs, .. } if op == BinaryOp::SDiv && is_constant(rhs) => 4,
        InstData::Binary { op, rhs, .. } if op == BinaryOp::SRem && is_constant(rhs) => 6,
        InstData::Elem { .. } => 2,
        InstData::Select { .. } => 4,
        InstData::Clear { .. } => 6,
        InstData::Call { ref arguments, .. } => 3 + arguments.len() as u32,
        InstData::Switch { ref cases, .. } => 4 + cases.len() as u32,
        _ => 1,
    }
}

/// The weight of all that is in `blocks`.
pub(crate) fn size_of(function: &Function, blocks: &[Block]) -> u32 {
    let insts = function.insts_in(blocks);
    insts.map(|it| weight(function, it)).sum()
}

/// Emits `dividend / 2^exponent`, which rounds toward zero, and the remainder.
pub(crate) fn divide_by_power(
    builder: &mut Builder<'_>,
    dividend: Value,
    exponent: Value,
) -> [Value; 2] {
    let ty = builder.function().type_of(dividend);
    let one = builder.function_mut().integer(ty, 1);
    let divisor = builder.binary(BinaryOp::Shl, one, exponent);
    let below = builder.binary_with(BinaryOp::Sub, divisor, 1);
    // A negative number is raised by the divisor less one before it is shifted.
    let sign = builder.binary_with(BinaryOp::AShr, dividend, i64::from(ty.bits()) - 1);
    let bias = builder.binary(BinaryOp::And, sign, below);
    let biased = builder.binary(BinaryOp::Add, dividend, bias);
    let quotient = builder.binary(BinaryOp::AShr, biased, exponent);
    let low = builder.binary(BinaryOp::And, biased, below);
    [quotient, builder.binary(BinaryOp::Sub, low, bias)]
}

/// Emits the bits of a float or a narrow integer, so that they can be compared exactly. Anything else stays as it is.
pub(crate) fn bits_of(builder: &mut Builder<'_>, value: Value) -> Value {
    match builder.function().type_of(value) {
        Type::F32 => builder.unary(UnaryOp::FloatBits, Type::I32, value),
        Type::F64 => builder.unary(UnaryOp::FloatBits, Type::I64, value),
        Type::I8 | Type::I16 => builder.unary(UnaryOp::ZExt, Type::I32, value),
        _ => value,
    }
}

/// Whether `address` is that of a local, of an object of a collected heap, or of a symbol that cannot be missing.
pub(crate) fn is_never_null(function: &Function, module: &Module, address: Value) -> bool {
    let is_there = |symbol| !module.attributes(symbol).weak;
    let callee = function.def_data(address).and_then(InstData::callee);
    function.as_alloca(address).is_some()
        || function.as_symbol(address).is_some_and(is_there)
        || callee.is_some_and(|it| module.declaration(it).intrinsic == Some(Intrinsic::Allocate))
}

/// Whether the target's registers and addresses have only 32 bits.
pub(crate) fn has_narrow_addresses(target: &dyn Target) -> bool {
    target.address_bits() < Type::I64.bits()
}

/// Whether some value is a vector. None may be live across a call, and only so many at once.
pub(crate) fn has_vectors(function: &Function) -> bool {
    function.values().any(|it| function.type_of(it).is_vector())
}

/// The odds of a test that a pass has added, for a case that it expects.
pub(crate) const LIKELY: Odds = Odds::from_percent(97);

/// Whether `block` is what follows the failure of a [`LIKELY`] test.
pub(crate) fn is_unlikely(function: &Function, block: Block) -> bool {
    let &[from] = function.predecessors(block) else {
        return false;
    };
    let fails_likely_test = |it: Branch| it.if_false == block && it.odds >= Some(LIKELY);
    // Measured odds are as high for the test of a long loop, after which the code is sure to run.
    function.branch(from).is_some_and(fails_likely_test) && !has_measured_odds(function, from)
}

/// Whether a profile saw the function run. Its frequencies are then measured, not guessed, and so
/// can justify more growth.
pub(crate) fn is_profiled(function: &Function) -> bool {
    function
        .blocks()
        .any(|block| has_measured_odds(function, block))
}

/// Whether a profile saw that the function of `context` is never called, so that growth does not pay in it.
pub(crate) fn is_never_called(context: &Context<'_>) -> bool {
    context
        .module()
        .declaration(context.id())
        .attributes
        .entry_count
        == Some(0)
}

/// Whether a profile saw how the branch that ends `block` goes.
pub(crate) fn has_measured_odds(function: &Function, block: Block) -> bool {
    function
        .branch(block)
        .and_then(|it| it.odds?.miss_percent())
        .is_some()
}

/// Records how often the branch that ends `block` goes to `target`.
pub(crate) fn set_odds_of(function: &mut Function, block: Block, target: Block, chance: Odds) {
    if let Some(branch) = function.terminator(block)
        && let mut data = function.data(branch).clone()
        && let InstData::Branch { if_true, odds, .. } = &mut data
    {
        let is_taken = *if_true == target;
        *odds = Some(if is_taken { chance } else { chance.opposite() });
        function.replace_data(branch, data);
    }
}

/// "1 iteration" or "3 iterations", for a remark.
pub(crate) fn plural(count: usize, noun: &'static str) -> impl Display {
    fmt::from_fn(move |out| write!(out, "{count} {noun}{}", if count == 1 { "" } else { "s" }))
}
