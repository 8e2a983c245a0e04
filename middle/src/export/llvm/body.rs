//! One function as LLVM IR.

use super::symbols::linkage;
use super::vector::Lowering;
use super::{
    constant, helpers, param_type, passed, result_type, starts_with_digit, symbol_name, type_name,
};
use crate::analysis::{Object, PointsTo};
use crate::ir::{
    BinaryOp, Block, Constant, FuncId, Function, Inst, InstData, Module, Signature, Symbol,
    UnaryOp, Value, ValueDef,
};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::fmt::{self, Formatter};

/// LLVM refuses a local name of more than 1,024 bytes. This leaves room for our affixes.
const MAX_NAME_BYTES: usize = 1000;

/// Writes a definition, and adds to `needed` the text of each helper that it calls.
pub(super) fn write_function(
    out: &mut Formatter<'_>,
    module: &Module,
    id: FuncId,
    function: &Function,
    alignment: u32,
    needed: &mut BTreeSet<String>,
) -> fmt::Result {
    let (signature, symbol) = (&module.declaration(id).signature, Symbol::Function(id));
    let mut writer = Writer {
        alignment,
        module,
        function,
        signature,
        needed,
        edge_counts: FxHashMap::default(),
    };
    for block in function.blocks() {
        let targets = match function.terminator_data(block) {
            Some(InstData::Switch { default, cases, .. }) => {
                cases.iter().map(|it| it.1).chain([*default]).collect()
            }
            _ => function.successors(block).to_vec(),
        };
        for target in targets {
            *writer.edge_counts.entry((block, target)).or_default() += 1;
        }
    }
    let (linkage, result) = (linkage(module, symbol), result_type(signature));
    let name = symbol_name(module, symbol);
    let params = passed(signature, function.params())
        .iter()
        .map(|&it| writer.argument(it));
    let params: Vec<_> = params
        .chain(signature.variadic.then(|| "...".into()))
        .collect();
    writeln!(
        out,
        "\ndefine {linkage}{result} {name}({}) {{",
        params.join(", ")
    )?;
    for block in function.blocks() {
        writeln!(out, "{}:", writer.label(block))?;
        if block == function.entry() && signature.result_pair.is_some() {
            writeln!(
                out,
                "  {} = alloca [2 x i64]",
                writer.bare(function.params()[0])
            )?;
        }
        for inst in function.insts(block) {
            for line in writer.instruction(inst).lines() {
                writeln!(out, "  {line}")?;
            }
        }
    }
    writeln!(out, "}}")
}

pub(super) struct Writer<'a> {
    pub(super) module: &'a Module,
    pub(super) function: &'a Function,
    pub(super) signature: &'a Signature,
    alignment: u32,
    pub(super) needed: &'a mut BTreeSet<String>,
    /// LLVM's phis list a predecessor once for each case of a switch that leads to them.
    edge_counts: FxHashMap<(Block, Block), usize>,
}

impl Writer<'_> {
    /// Blocks and values share one name space in LLVM, hence the prefix.
    fn label(&self, block: Block) -> String {
        match self.function.block_name(block).to_string() {
            name if name.len() > MAX_NAME_BYTES => format!("long-{block}"),
            name => format!("L-{name}"),
        }
    }

    pub(super) fn bare(&self, value: Value) -> String {
        match self.function.def(value) {
            ValueDef::Constant(it) => constant(it),
            _ if let Some(symbol) = self.function.as_symbol(value) => {
                symbol_name(self.module, symbol)
            }
            _ => match self.function.value_name(value).to_string() {
                name if name.len() > MAX_NAME_BYTES => format!("%long-{value}"),
                name if starts_with_digit(&name) => format!("%v-{name}"),
                name => format!("%{name}"),
            },
        }
    }

    pub(super) fn typed(&self, value: Value) -> String {
        let ty = type_name(self.function.type_of(value));
        format!("{ty} {}", self.bare(value))
    }

    pub(super) fn argument(&self, value: Value) -> String {
        let ty = param_type(self.function.type_of(value));
        format!("{ty} {}", self.bare(value))
    }

    /// The lines that do the work of `inst`.
    fn instruction(&mut self, inst: Inst) -> String {
        let result = self.function.result(inst).map(|it| self.bare(it));
        let result = result.unwrap_or_default();
        let align = self.alignment;
        let target = |block| format!("label %{}", self.label(block));
        match *self.function.data(inst) {
            InstData::Binary { op, lhs, rhs } => self.binary(&result, op, lhs, rhs),
            InstData::Unary { op, to, operand } => match (op, self.typed(operand)) {
                (UnaryOp::FNeg, operand) => format!("{result} = fneg {operand}"),
                (UnaryOp::FloatToInt | UnaryOp::FloatToUnsigned, typed) => {
                    let from = self.function.type_of(operand);
                    self.needed.insert(helpers::float_to_integer(op, from, to));
                    format!("{result} = call {to} @total${op}.{to}.{from}({typed})")
                }
                (UnaryOp::FloatExtend | UnaryOp::FloatTruncate, operand) => {
                    let ty = type_name(to);
                    helpers::canonical(&result, ty, &format!("{op} {operand} to {ty}"))
                }
                (
                    UnaryOp::CountOnes
                    | UnaryOp::LeadingZeros
                    | UnaryOp::TrailingZeros
                    | UnaryOp::SwapBytes,
                    operand,
                ) => {
                    let (name, flag, zero_is_defined) = match op {
                        UnaryOp::CountOnes => ("ctpop", "", ""),
                        UnaryOp::LeadingZeros => ("ctlz", ", i1", " false"),
                        UnaryOp::TrailingZeros => ("cttz", ", i1", " false"),
                        _ => ("bswap", "", ""),
                    };
                    self.needed
                        .insert(format!("declare {to} @llvm.{name}.{to}({to}{flag})\n"));
                    format!(
                        "{result} = call {to} @llvm.{name}.{to}({operand}{flag}{zero_is_defined})"
                    )
                }
                (UnaryOp::Misalignment, operand) => format!(
                    "{result}$bits = ptrtoint {operand} to i32\n{result} = and i32 {result}$bits, 7"
                ),
                (
                    UnaryOp::ZExt
                    | UnaryOp::SExt
                    | UnaryOp::Trunc
                    | UnaryOp::IntToFloat
                    | UnaryOp::UnsignedToFloat
                    | UnaryOp::FloatBits
                    | UnaryOp::PtrToInt
                    | UnaryOp::IntToPtr,
                    operand,
                ) => {
                    format!("{result} = {op} {operand} to {}", type_name(to))
                }
            },
            InstData::Compare {
                predicate,
                lhs,
                rhs,
            } => {
                let kind = if predicate.is_float() { "fcmp" } else { "icmp" };
                let (lhs, rhs) = (self.typed(lhs), self.bare(rhs));
                format!("{result} = {kind} {predicate} {lhs}, {rhs}")
            }
            InstData::Select {
                condition,
                if_true,
                if_false,
            } => {
                let operands = [condition, if_true, if_false].map(|it| self.typed(it));
                format!("{result} = select {}", operands.join(", "))
            }
            InstData::Alloca { element, count: 1 } => {
                let (ty, zero) = (type_name(element), constant(Constant::zero(element)));
                format!("{result} = alloca {ty}\nstore {ty} {zero}, ptr {result}")
            }
            InstData::Alloca { element, count } => {
                format!("{result} = alloca [{count} x {}]", type_name(element))
            }
            InstData::Load { ty, address } => {
                let ty = type_name(ty);
                let load = format!("load {ty}, {}, align {align}", self.typed(address));
                match self.is_always_written(address) {
                    true => format!("{result} = {load}"),
                    false => format!("{result}$raw = {load}\n{result} = freeze {ty} {result}$raw"),
                }
            }
            InstData::Store { value, address } => {
                format!(
                    "store {}, {}, align {align}",
                    self.typed(value),
                    self.typed(address)
                )
            }
            InstData::Clear { address, bytes } => {
                self.needed.insert(helpers::MEMSET.into());
                let address = self.bare(address);
                format!(
                    "call void @llvm.memset.p0.i64(ptr align {align} {address}, i8 0, i64 {bytes}, i1 false)"
                )
            }
            InstData::Elem {
                base,
                index,
                stride,
                ..
            } => {
                let (base, index) = (self.typed(base), self.typed(index));
                format!("{result} = getelementptr [{stride} x i8], {base}, {index}")
            }
            InstData::PtrAdd { base, offset } => {
                let (base, offset) = (self.typed(base), self.typed(offset));
                format!("{result} = getelementptr i8, {base}, {offset}")
            }
            InstData::Call {
                callee,
                ref arguments,
                ..
            } => self.call(inst, callee, arguments),
            InstData::Vector {
                op,
                result: ty,
                ref operands,
            } => {
                let operands = operands
                    .iter()
                    .map(|&it| (self.function.type_of(it), self.bare(it)))
                    .collect();
                let mut lowering = Lowering {
                    stem: format!("%{inst}"),
                    operands,
                    needed: self.needed,
                    lines: Vec::new(),
                };
                let last = lowering.lower(op, ty);
                lowering.lines.push(if ty.is_some() {
                    format!("{result} = {last}")
                } else {
                    last
                });
                lowering.lines.join("\n")
            }
            InstData::Phi { ty, .. } => {
                let block = self.function.block_of(inst);
                let inputs = self.function.phi_inputs(inst).flat_map(|(from, value)| {
                    let input = format!("[{}, %{}]", self.bare(value), self.label(from));
                    std::iter::repeat_n(input, self.edge_counts[&(from, block)])
                });
                let inputs = inputs.collect::<Vec<_>>().join(", ");
                format!("{result} = phi {} {inputs}", type_name(ty))
            }
            InstData::Jump { target: block } => format!("br {}", target(block)),
            InstData::Branch {
                condition,
                if_true,
                if_false,
                ..
            } => {
                let condition = self.typed(condition);
                format!("br {condition}, {}, {}", target(if_true), target(if_false))
            }
            InstData::Switch {
                value,
                default,
                ref cases,
            } => {
                let cases = cases.iter();
                let cases =
                    cases.map(|&(case, block)| format!("  i32 {case}, {}\n", target(block)));
                let cases: String = cases.collect();
                format!(
                    "switch {}, {} [\n{cases}]",
                    self.typed(value),
                    target(default)
                )
            }
            InstData::Return { value: Some(value) } => format!("ret {}", self.typed(value)),
            InstData::Return { value: None } => self.return_nothing(inst),
        }
    }

    fn binary(&mut self, result: &str, op: BinaryOp, lhs: Value, rhs: Value) -> String {
        use BinaryOp::*;
        let ty = self.function.type_of(lhs);
        let (known, mask) = (self.function.as_integer(rhs), i64::from(ty.bits() - 1));
        let (lhs, rhs) = (self.typed(lhs), self.bare(rhs));
        match (op, known) {
            (SDiv | SRem | UDiv | URem, None | Some(0 | -1)) => {
                self.needed.insert(helpers::division(op, ty));
                format!("{result} = call {ty} @total${op}.{ty}({lhs}, {ty} {rhs})")
            }
            (MulHigh, _) => {
                self.needed.insert(helpers::MUL_HIGH.into());
                format!("{result} = call i64 @high$mul({lhs}, i64 {rhs})")
            }
            (Shl | LShr | AShr, Some(amount)) => {
                format!("{result} = {op} {lhs}, {}", amount & mask)
            }
            (Shl | LShr | AShr, None) => {
                format!("{result}$by = and {ty} {rhs}, {mask}\n{result} = {op} {lhs}, {result}$by")
            }
            (FAdd | FSub | FMul | FDiv, _) => {
                helpers::canonical(result, type_name(ty), &format!("{op} {lhs}, {rhs}"))
            }
            (SDiv | SRem | UDiv | URem, Some(_)) | (Add | Sub | Mul | And | Or | Xor, _) => {
                format!("{result} = {op} {lhs}, {rhs}")
            }
        }
    }

    /// Whether `address` points into a global or a scalar, which never hold LLVM's `undef`.
    fn is_always_written(&self, address: Value) -> bool {
        let objects = PointsTo::of(self.function, address);
        objects.iter().all(|object| match object {
            Object::Local(local) => {
                matches!(
                    self.function.def_data(local),
                    Some(InstData::Alloca { count: 1, .. })
                )
            }
            _ => matches!(object, Object::Global(_) | Object::AnyGlobal),
        })
    }
}
