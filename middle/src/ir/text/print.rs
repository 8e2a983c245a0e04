//! Writes modules, functions and instructions as text.
//!
//! Phi inputs are listed in the order of the blocks, not of the predecessors, so the text does not
//! depend on the order in which edges were made.

use super::print_symbol::{array_type, listed, result_type, write_global, write_header};
use crate::ir::{Block, Fact, FuncId, Function, Inst, InstData, Module, UnaryOp, Value, ValueDef};
use cranelift_entity::SecondaryMap;
use std::fmt::{self, Display, Formatter};

impl Display for Module {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let facts = Fact::ALL.iter().filter(|&&it| self.assumes(it));
        let mut separate = facts.clone().next().is_some();
        if separate {
            writeln!(out, "assume {}", listed(facts))?;
        }
        for (id, _) in self.globals() {
            write_global(out, self, id)?;
            separate = true;
        }
        for id in self.functions().filter(|&id| self.body(id).is_none()) {
            write!(out, "{}", self.display_function(id))?;
            separate = true;
        }
        for (id, _) in self.bodies() {
            let gap = if separate { "\n" } else { "" };
            write!(out, "{gap}{}", self.display_function(id))?;
            separate = true;
        }
        Ok(())
    }
}

impl Module {
    /// The text of one function: its definition, or its declaration if it has no body.
    pub fn display_function(&self, id: FuncId) -> impl Display {
        fmt::from_fn(move |out| match self.body(id) {
            Some(function) => write_definition(out, self, id, function),
            None => {
                write_header(out, self, id, &[])?;
                writeln!(out)
            }
        })
    }

    /// The text of one instruction of `function`, on one line.
    pub fn display_inst<'a>(&'a self, function: &'a Function, inst: Inst) -> impl Display {
        let printer = Printer {
            module: self,
            function,
            places: SecondaryMap::new(),
        };
        fmt::from_fn(move |out| printer.write_inst(out, inst))
    }

    /// The text of one operand of `function`: `%x`, `@table` or `42`.
    pub fn display_value(&self, function: &Function, value: Value) -> impl Display {
        fmt::from_fn(move |out| match function.def(value) {
            ValueDef::Inst(_) | ValueDef::Param(_) => {
                write!(out, "%{}", function.value_name(value))
            }
            ValueDef::Constant(constant) => constant.fmt(out),
            ValueDef::Global(id) if self.has_global(id) => write!(out, "@{}", self.global_name(id)),
            ValueDef::Function(id) if self.has_function(id) => {
                write!(out, "@{}", self.declaration(id).name)
            }
            ValueDef::Global(_) | ValueDef::Function(_) => out.write_str("<removed>"),
            ValueDef::Pending(_) => out.write_str("<pending>"),
        })
    }
}

fn write_definition(
    out: &mut Formatter<'_>,
    module: &Module,
    id: FuncId,
    function: &Function,
) -> fmt::Result {
    let mut printer = Printer {
        module,
        function,
        places: SecondaryMap::new(),
    };
    for (place, block) in function.blocks().enumerate() {
        printer.places[block] = place;
    }
    let names = function.params().iter();
    let mut names: Vec<_> = names
        .map(|&it| format!(" %{}", function.value_name(it)))
        .collect();
    for position in function.restricted_params() {
        names[position].insert_str(0, " restrict");
    }
    write_header(out, module, id, &names)?;
    writeln!(out, " {{")?;
    for block in function.blocks() {
        writeln!(out, "{}:", function.block_name(block))?;
        for inst in function.insts(block) {
            out.write_str("  ")?;
            printer.write_inst(out, inst)?;
            writeln!(out)?;
        }
    }
    writeln!(out, "}}")
}

struct Printer<'a> {
    module: &'a Module,
    function: &'a Function,
    places: SecondaryMap<Block, usize>,
}

impl Printer<'_> {
    fn typed(&self, value: Value) -> impl Display {
        let ty = self.function.type_of(value);
        let value = self.module.display_value(self.function, value);
        fmt::from_fn(move |out| write!(out, "{ty} {value}"))
    }

    fn write_inst(&self, out: &mut Formatter<'_>, inst: Inst) -> fmt::Result {
        let bare = |value| self.module.display_value(self.function, value);
        let typed = |value| self.typed(value);
        let label = |block| self.function.block_name(block);
        if let Some(result) = self.function.result(inst) {
            write!(out, "{} = ", bare(result))?;
        }
        match *self.function.data(inst) {
            InstData::Binary { op, lhs, rhs } => write!(out, "{op} {}, {}", typed(lhs), bare(rhs)),
            InstData::Unary { op, to, operand } => match op {
                UnaryOp::FNeg => write!(out, "{op} {}", typed(operand)),
                _ => write!(out, "{op} {} to {to}", typed(operand)),
            },
            InstData::Compare {
                predicate,
                lhs,
                rhs,
            } => {
                let kind = if predicate.is_float() { "fcmp" } else { "icmp" };
                write!(out, "{kind} {predicate} {}, {}", typed(lhs), bare(rhs))
            }
            InstData::Select {
                condition,
                if_true,
                if_false,
            } => {
                let condition = bare(condition);
                write!(
                    out,
                    "select {condition}, {}, {}",
                    typed(if_true),
                    bare(if_false)
                )
            }
            InstData::Alloca { element, count } => {
                write!(out, "alloca {}", array_type(element, count))
            }
            InstData::Load { ty, address } => write!(out, "load {ty}, {}", bare(address)),
            InstData::Store { value, address } => {
                write!(out, "store {}, {}", typed(value), bare(address))
            }
            InstData::Clear { address, bytes } => write!(out, "clear {}, {bytes}", bare(address)),
            InstData::Elem {
                base,
                index,
                stride,
                extent,
            } => {
                write!(out, "elem {}, {}, stride {stride}", bare(base), bare(index))?;
                extent.map_or(Ok(()), |extent| write!(out, ", extent {extent}"))
            }
            InstData::PtrAdd { base, offset } => {
                write!(out, "ptradd {}, {}", bare(base), bare(offset))
            }
            InstData::Call {
                callee,
                result,
                ref arguments,
            } => {
                let name = match self.module.has_function(callee) {
                    true => &self.module.declaration(callee).name,
                    false => "<removed>",
                };
                let arguments = listed(arguments.iter().copied().map(typed));
                write!(out, "call {} @{name}({arguments})", result_type(result))
            }
            InstData::Vector {
                op,
                result,
                ref operands,
            } => {
                write!(
                    out,
                    "vector {op} {} ({})",
                    result_type(result),
                    listed(operands.iter().copied().map(typed))
                )
            }
            InstData::Phi { ty, .. } => {
                let mut inputs: Vec<(Block, Value)> = self.function.phi_inputs(inst).collect();
                inputs.sort_by_key(|&(from, _)| self.places[from]);
                let inputs = inputs.iter().map(|&(from, value)| {
                    fmt::from_fn(move |out| write!(out, "[{}, {}]", bare(value), label(from)))
                });
                write!(out, "phi {ty} {}", listed(inputs))
            }
            InstData::Jump { target } => write!(out, "br {}", label(target)),
            InstData::Branch {
                condition,
                if_true,
                if_false,
                odds,
            } => {
                let condition = bare(condition);
                write!(
                    out,
                    "br {condition}, {}, {}",
                    label(if_true),
                    label(if_false)
                )?;
                odds.map_or(Ok(()), |odds| write!(out, ", odds {}", odds.percent()))?;
                let misses = odds.and_then(|odds| odds.miss_percent());
                misses.map_or(Ok(()), |percent| write!(out, ", misses {percent}"))
            }
            InstData::Switch {
                value,
                default,
                ref cases,
            } => {
                let cases = cases.iter().map(|&(case, target)| {
                    fmt::from_fn(move |out| write!(out, "{case}: {}", label(target)))
                });
                let cases = listed(cases);
                write!(out, "switch {}, {} [{cases}]", bare(value), label(default))?;
                let block = self
                    .function
                    .has_inst(inst)
                    .then(|| self.function.block_of(inst));
                let Some(counts) = block.and_then(|it| self.function.case_counts(it)) else {
                    return Ok(());
                };
                let cases = counts
                    .cases()
                    .iter()
                    .map(|(case, count)| format!("{case}: {count}"));
                write!(out, ", counts {} [{}]", counts.others(), listed(cases))
            }
            InstData::Return { value: Some(value) } => write!(out, "ret {}", typed(value)),
            InstData::Return { value: None } => out.write_str("ret void"),
        }
    }
}
