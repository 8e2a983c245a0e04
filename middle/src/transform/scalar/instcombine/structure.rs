//! The rewrites that the notation of `rules.txt` cannot express: those that hold for every
//! predicate at once, and those of phis, addresses, loads and branches.

use crate::analysis::constant_offset;
use crate::ir::{
    BinaryOp, Builder, Function, Inst, InstData, Module, Odds, Predicate, Type, UnaryOp, Value,
    eval,
};
use crate::transform::support::is_never_null;
use cranelift_entity::SecondaryMap;

/// Moves a constant operand to the right, where the rules expect it.
pub(super) fn order_operands(function: &mut Function, inst: Inst) {
    let data = function.data(inst);
    let constant_at = |at| function.as_constant(data.operand(at)?);
    if constant_at(0).is_some()
        && constant_at(1).is_none()
        && let Some(swapped) = data.commuted()
    {
        function.replace_data(inst, swapped);
    }
}

/// A simpler value for the result of `inst`, with the name of the rewrite.
pub(super) fn simplify(
    function: &mut Function,
    module: &Module,
    inst: Inst,
) -> Option<(&'static str, Value)> {
    if let Some(constant) = eval::fold(function.data(inst), |it| function.as_constant(it)) {
        return Some(("constants folded", function.constant(constant)));
    }
    match *function.data(inst) {
        InstData::Binary { .. } => {
            let (predicate, lhs, rhs) =
                function.as_compare(negated(function, function.result(inst)?)?)?;
            let negated = Builder::before(function, inst).compare(predicate.negated()?, lhs, rhs);
            Some(("comparisons negated", negated))
        }
        InstData::Unary {
            op: op @ (UnaryOp::ZExt | UnaryOp::SExt),
            to,
            operand,
        } if function.is_phi(operand) => {
            Some(("phis widened", widen_phi(function, op, to, operand)?))
        }
        InstData::Unary { op, to, operand } => Some((
            "conversions undone",
            undo_conversion(function, inst, op, to, operand)?,
        )),
        InstData::Elem { base, index, .. } if function.as_integer(index) == Some(0) => {
            Some(("zero subscripts removed", base))
        }
        InstData::Load { ty, address } => {
            let (base, offset) = constant_offset(function, address);
            let table = module.constant_at(function, base)?;
            let value = match table.initial_address(offset).filter(|_| ty == Type::Ptr) {
                Some(symbol) => function.address_of(symbol),
                None => function.constant(table.initial_value(ty, offset)?),
            };
            Some(("constants loaded", value))
        }
        InstData::Compare {
            predicate,
            lhs,
            rhs,
        } if function.type_of(lhs) == Type::Ptr => {
            let is_null = function.as_constant(rhs).is_some();
            (is_null && is_never_null(function, module, lhs)).then_some(())?;
            let outcome = eval::compare(predicate, 1i64.into(), 0i64.into());
            Some(("null tests decided", function.constant(outcome)))
        }
        InstData::Compare {
            predicate,
            lhs,
            rhs,
        } => Some((
            "comparisons narrowed",
            narrow_comparison(function, inst, predicate, [lhs, rhs])?,
        )),
        InstData::Phi { .. } => Some(("phis removed", simplify_phi(function, inst)?)),
        _ => None,
    }
}

/// A comparison of zero-extended `i32`s, as one of the `i32`s themselves.
fn narrow_comparison(
    function: &mut Function,
    inst: Inst,
    predicate: Predicate,
    operands: [Value; 2],
) -> Option<Value> {
    let narrowed = |function: &mut Function, wide: Value| match function.def_data(wide) {
        Some(&InstData::Unary {
            op: UnaryOp::ZExt,
            operand,
            ..
        }) => Some(operand).filter(|&it| function.type_of(it) == Type::I32),
        _ => Some(function.constant(u32::try_from(function.as_integer(wide)?).ok()? as i32)),
    };
    (function.type_of(operands[0]) == Type::I64).then_some(())?;
    let (lhs, rhs) = (
        narrowed(function, operands[0])?,
        narrowed(function, operands[1])?,
    );
    // Neither is negative, so both orders agree.
    let predicate = match predicate {
        Predicate::Slt => Predicate::Ult,
        Predicate::Sle => Predicate::Ule,
        Predicate::Sgt => Predicate::Ugt,
        Predicate::Sge => Predicate::Uge,
        other => other,
    };
    Some(Builder::before(function, inst).compare(predicate, lhs, rhs))
}

/// A simpler form of `op operand to ty`, where the operand is a conversion in the other direction.
fn undo_conversion(
    function: &mut Function,
    inst: Inst,
    op: UnaryOp,
    ty: Type,
    operand: Value,
) -> Option<Value> {
    let &InstData::Unary {
        op: inner,
        to: between,
        operand: source,
    } = function.def_data(operand)?
    else {
        return None;
    };
    let from = function.type_of(source);
    let mut builder = Builder::before(function, inst);
    Some(match (op, inner) {
        (UnaryOp::Trunc, UnaryOp::SExt | UnaryOp::ZExt)
        | (UnaryOp::FloatBits, UnaryOp::FloatBits)
        | (UnaryOp::PtrToInt, UnaryOp::IntToPtr)
            if from == ty =>
        {
            source
        }
        (UnaryOp::Trunc, UnaryOp::SExt | UnaryOp::ZExt) if from.bits() < ty.bits() => {
            builder.unary(inner, ty, source)
        }
        (UnaryOp::Trunc, UnaryOp::SExt | UnaryOp::ZExt) => builder.unary(op, ty, source),
        (UnaryOp::ZExt, UnaryOp::Trunc) if from == ty && between.is_narrow() && !ty.is_narrow() => {
            builder.binary_with(BinaryOp::And, source, (1 << between.bits()) - 1)
        }
        _ => return None,
    })
}

/// The extension of a narrow phi of loads and constants, as a phi of extensions: a load extends for nothing.
fn widen_phi(function: &mut Function, op: UnaryOp, ty: Type, narrow: Value) -> Option<Value> {
    let phi = function
        .def_inst(narrow)
        .filter(|_| function.type_of(narrow).is_narrow() && !ty.is_narrow())?;
    let is_free = |it| {
        it == narrow
            || matches!(
                function.def_data(it),
                None | Some(
                    InstData::Load { .. }
                        | InstData::Unary {
                            op: UnaryOp::Trunc,
                            ..
                        }
                )
            )
    };
    function.data(phi).operands().all(is_free).then_some(())?;
    let block = function.block_of(phi);
    let (wide_phi, wide) = function.add_phi(block, ty, function.span(phi));
    for (from, input) in function.phi_inputs(phi).collect::<Vec<_>>() {
        let input = if input == narrow {
            wide
        } else {
            Builder::at_end(function, from).unary(op, ty, input)
        };
        function.set_phi_input(wide_phi, from, input);
    }
    let (position, narrow_type) = (function.after_phis(block), function.type_of(narrow));
    let low = Builder::new(function, position).unary(UnaryOp::Trunc, narrow_type, wide);
    function.replace_with_value(phi, low);
    Some(wide)
}

/// What reaches a phi through any number of other phis.
#[derive(Clone, Copy, Default, PartialEq)]
enum Sources {
    #[default]
    None,
    One(Value),
    Several,
}

/// Each phi that only one value reaches, as round a nest of loops, with that value. The sources of
/// a phi change at most twice, so this is linear.
pub(super) fn redundant_phis(function: &Function) -> Vec<(Inst, Value)> {
    let phis = || function.blocks().flat_map(|block| function.phis(block));
    let mut sources: SecondaryMap<Value, Sources> = SecondaryMap::new();
    let mut arriving = Vec::new();
    for (phi, result) in phis() {
        let inputs = function.data(phi).operands();
        let direct = inputs.filter(|&it| !function.is_phi(it));
        arriving.extend(direct.map(|it| (result, Sources::One(it))));
    }
    while let Some((phi, new)) = arriving.pop() {
        sources[phi] = match sources[phi] {
            Sources::None => new,
            old if old == new || old == Sources::Several => continue,
            _ => Sources::Several,
        };
        let merges = function.users(phi).filter(|&it| function.data(it).is_phi());
        arriving.extend(merges.filter_map(|it| Some((function.result(it)?, sources[phi]))));
    }
    let only_source = |(phi, result)| match sources[result] {
        Sources::One(source) => Some((phi, source)),
        _ => None,
    };
    phis().filter_map(only_source).collect()
}

/// A phi whose inputs are one value, or one operation on the same operands, is that.
fn simplify_phi(function: &mut Function, phi: Inst) -> Option<Value> {
    let (result, block) = (function.result(phi)?, function.block_of(phi));
    let inputs = || function.data(phi).operands().filter(|&it| it != result);
    let first = inputs().next()?;
    if inputs().all(|input| input == first) {
        return Some(first);
    }

    let data = function.def_data(first).filter(|it| it.is_pure())?;
    let same = (function.data(phi).operands()).all(|input| function.def_data(input) == Some(data));
    // The operands reach the end of every predecessor, so they dominate the block.
    let (data, position) = (same.then(|| data.clone())?, function.after_phis(block));
    let span = function.span(function.def_inst(first)?);
    Some(Builder::new(function, position).at(span).value(data))
}

/// Turns a branch on `not c` into one on `c`, and returns the `not`.
pub(super) fn straighten_branch(function: &mut Function, inst: Inst) -> Option<Value> {
    let block = function.block_of(inst);
    let branch = function
        .branch(block)
        .filter(|_| function.data(inst).is_terminator())?;
    let straight = InstData::Branch {
        condition: negated(function, branch.condition)?,
        if_true: branch.if_false,
        if_false: branch.if_true,
        odds: branch.odds.map(Odds::opposite),
    };
    function.set_terminator(block, straight, function.span(inst));
    Some(branch.condition)
}

/// The operand of `value`, if that is `xor operand, 1`.
fn negated(function: &Function, value: Value) -> Option<Value> {
    let (operand, mask) = function.as_binary_with(BinaryOp::Xor, value)?;
    (mask == 1).then_some(operand)
}
