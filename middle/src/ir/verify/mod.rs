//! Checks that a module is well formed: structure, use lists, types and dominance.
//!
//! The checks run in that order, and each may rely on those before it. Dominance is not required
//! in unreachable blocks.

use super::{
    Block, FuncId, Function, Inst, InstData, Intrinsic, IrError, MAX_OBJECT_BYTES, Module, Span,
    Symbol, Type, Value, ValueDef,
};
use crate::graph::Dominators;
use cranelift_entity::SecondaryMap;

type Checked = Result<(), String>;

/// Fails with a formatted message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        match $condition {
            true => {}
            false => return Err(format!($($message)+)),
        }
    };
}

mod symbols;
mod vectors;

use symbols::check_object;
pub(super) use symbols::verify_symbol;

/// Checks every global and function of `module`.
pub fn verify(module: &Module) -> Result<(), IrError> {
    let unplaced = |message| IrError::new(Span::default(), message);
    for symbol in module.symbols() {
        verify_symbol(module, symbol).map_err(unplaced)?;
    }
    for id in module.functions() {
        let declaration = module.declaration(id);
        let problem = match (module.body(id), declaration.linkage.is_external()) {
            (Some(function), false) => {
                verify_function(module, id, function)?;
                continue;
            }
            (None, true) => continue,
            (Some(_), true) => "is external but has a body",
            (None, false) => "has no body",
        };
        return Err(unplaced(format!("`@{}` {problem}", declaration.name)));
    }
    Ok(())
}

/// Checks that `function` would be well formed as the body of `id`.
pub fn verify_function(module: &Module, id: FuncId, function: &Function) -> Result<(), IrError> {
    let declaration = module.declaration(id);
    let fail = |span, message| IrError::new(span, format!("in `@{}`: {message}", declaration.name));
    let params = function.params().iter().map(|&it| function.type_of(it));
    let signature = &declaration.signature;
    if !params.eq(signature.params.iter().copied()) || function.result_type() != signature.result {
        let message = "the body does not match the signature";
        return Err(fail(Span::default(), message.to_string()));
    }
    let mut places = SecondaryMap::new();
    for block in function.blocks() {
        check_block(function, block).map_err(|it| fail(function.terminator_span(block), it))?;
        for (place, inst) in function.insts(block).enumerate() {
            places[inst] = place;
        }
    }
    let verifier = Verifier {
        module,
        function,
        dominators: Dominators::new(function),
        places,
        is_variadic: signature.variadic,
    };
    for inst in function.all_insts() {
        verifier.check_inst(inst).map_err(|message| {
            let text = module.display_inst(function, inst);
            fail(function.span(inst), format!("{message}, in `{text}`"))
        })?;
    }
    check_use_lists(function).map_err(|message| fail(Span::default(), message))?;
    vectors::check_liveness(function).map_err(|(inst, message)| fail(function.span(inst), message))
}

fn check_block(function: &Function, block: Block) -> Checked {
    let name = function.block_name(block);
    let Some(terminator) = function.terminator_data(block) else {
        return Err(format!("block `{name}` has no terminator"));
    };
    for target in terminator.targets() {
        require!(
            function.has_block(target),
            "`{name}` goes to a removed block"
        );
        require!(
            target != function.entry(),
            "`{name}` goes to the entry block"
        );
        let has_edge = function.successors(block).contains(&target)
            && function
                .predecessors(target)
                .get(function.edge_slot(block, target))
                == Some(&block);
        require!(has_edge, "an edge from `{name}` is not recorded");
    }
    for &from in function.predecessors(block) {
        let has_edge = function.has_block(from) && function.successors(from).contains(&block);
        require!(
            has_edge,
            "`{name}` lists a predecessor that does not go there"
        );
    }
    Ok(())
}

/// Each operand is known to be in its use list; equal totals show that nothing else is.
fn check_use_lists(function: &Function) -> Checked {
    let listed: usize = function.values().map(|it| function.uses(it).len()).sum();
    let operands = function
        .all_insts()
        .flat_map(|it| function.data(it).operands());
    require!(listed == operands.count(), "a use list has a stale entry");
    Ok(())
}

struct Verifier<'a> {
    module: &'a Module,
    function: &'a Function,
    dominators: Dominators<Block>,
    /// The place of each instruction in its block.
    places: SecondaryMap<Inst, usize>,
    is_variadic: bool,
}

impl Verifier<'_> {
    fn check_inst(&self, inst: Inst) -> Checked {
        self.check_placement(inst)?;
        for (position, value) in self.function.data(inst).operands().enumerate() {
            self.check_operand(inst, position, value)?;
        }
        self.check_types(inst)
    }

    fn check_placement(&self, inst: Inst) -> Checked {
        let function = self.function;
        let block = function.block_of(inst);
        match function.data(inst) {
            InstData::Phi { inputs, .. } => {
                let previous = function.previous_inst(inst);
                let leads = previous.is_none_or(|it| function.data(it).is_phi());
                require!(leads, "a phi follows an instruction that is not one");
                require!(block != function.entry(), "the entry block has a phi");
                let complete = inputs.len() == function.predecessors(block).len();
                require!(complete, "a phi needs one input for each predecessor");
            }
            InstData::Alloca { .. } => {
                require!(
                    block == function.entry(),
                    "an alloca is outside the entry block"
                );
            }
            data if data.is_terminator() => {
                require!(
                    function.next_inst(inst).is_none(),
                    "a terminator is not last"
                );
            }
            _ => {}
        }
        Ok(())
    }

    fn check_operand(&self, inst: Inst, position: usize, value: Value) -> Checked {
        let function = self.function;
        let name = self.module.display_value(function, value);
        let recorded = function.use_is_recorded(inst, position);
        require!(recorded, "the use list of `{name}` lacks this use");
        let is_phi = function.data(inst).is_phi();
        let mut at = function.block_of(inst);
        if is_phi {
            at = function.predecessors(at)[position];
        }
        match function.def(value) {
            ValueDef::Pending(_) => {
                Err(format!("no value comes from `{}`", function.block_name(at)))
            }
            ValueDef::Constant(constant) if constant.ty().is_vector() => {
                Err("a vector is a constant".to_string())
            }
            ValueDef::Global(id) if !self.module.has_global(id) => {
                Err("a removed global is used".to_string())
            }
            ValueDef::Function(id) => symbols::check_address(self.module, Symbol::Function(id)),
            ValueDef::Global(id) => {
                let is_thread_local = self.module.global(id).thread_local;
                require!(
                    !is_thread_local || self.intrinsic(inst) == Some(Intrinsic::ThreadLocal),
                    "`{name}` is thread-local"
                );
                Ok(())
            }
            ValueDef::Inst(def) => {
                require!(function.has_inst(def), "`{name}` was removed");
                let home = function.block_of(def);
                let in_order = is_phi || home != at || self.places[def] < self.places[inst];
                let available = in_order && self.dominators.dominates(home, at);
                let exempt = !self.dominators.is_reachable(at);
                require!(available || exempt, "`{name}` does not dominate its use");
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn intrinsic(&self, inst: Inst) -> Option<Intrinsic> {
        let callee = self.function.data(inst).callee();
        self.module
            .declaration(callee.filter(|&it| self.module.has_function(it))?)
            .intrinsic
    }

    fn check_types(&self, inst: Inst) -> Checked {
        let function = self.function;
        let type_of = |value| function.type_of(value);
        let data = function.data(inst);
        let result = function.result(inst).map(type_of);
        require!(
            result == data.result_type(type_of),
            "the result has the wrong type"
        );
        match *data {
            InstData::Binary { op, lhs, .. } => {
                require!(
                    op.accepts(type_of(lhs)),
                    "`{op}` does not take {}",
                    type_of(lhs)
                );
                self.check_operand_types(inst, &[type_of(lhs); 2])
            }
            InstData::Unary { op, to, operand } => {
                let from = type_of(operand);
                require!(
                    op.accepts(from, to),
                    "`{op}` does not turn {from} into {to}"
                );
                Ok(())
            }
            InstData::Compare { predicate, lhs, .. } => {
                let ty = type_of(lhs);
                require!(predicate.accepts(ty), "`{predicate}` does not compare {ty}");
                self.check_operand_types(inst, &[ty; 2])
            }
            InstData::Select { if_true, .. } => {
                require!(
                    !type_of(if_true).is_vector(),
                    "vectors are chosen by `vector select`"
                );
                self.check_operand_types(inst, &[Type::I1, type_of(if_true), type_of(if_true)])
            }
            InstData::Alloca { element, count } => check_object(element, count),
            InstData::Load { ty, .. } => {
                check_object(ty, 1)?;
                self.check_operand_types(inst, &[Type::Ptr])
            }
            InstData::Store { value, .. } => {
                check_object(type_of(value), 1)?;
                self.check_operand_types(inst, &[type_of(value), Type::Ptr])
            }
            InstData::Clear { bytes, .. } => {
                require!(bytes % 4 == 0, "the length is not a multiple of 4");
                check_object(Type::I32, bytes / 4)?;
                self.check_operand_types(inst, &[Type::Ptr])
            }
            InstData::Elem { stride, extent, .. } => {
                let bytes = u64::from(stride) * u64::from(extent.unwrap_or(1));
                let fits = (1..=MAX_OBJECT_BYTES).contains(&bytes);
                require!(fits, "a dimension takes 1 to {MAX_OBJECT_BYTES} bytes");
                self.check_operand_types(inst, &[Type::Ptr, Type::I32])
            }
            InstData::PtrAdd { .. } => self.check_operand_types(inst, &[Type::Ptr, Type::I64]),
            InstData::Call {
                callee,
                ref arguments,
                ..
            } => {
                require!(self.module.has_function(callee), "the callee was removed");
                let signature = &self.module.declaration(callee).signature;
                require!(
                    result == signature.result,
                    "the callee has another result type"
                );
                let (given, wanted) = (arguments.len(), signature.params.len());
                let enough = given == wanted || (signature.variadic && given > wanted);
                require!(enough, "the callee takes {wanted} arguments, not {given}");
                for ty in arguments[wanted..].iter().map(|&it| type_of(it)) {
                    require!(!ty.is_vector(), "a vector is passed");
                    require!(!ty.is_narrow(), "{ty} is passed without being extended");
                }
                match self.intrinsic(inst) {
                    Some(Intrinsic::ThreadLocal) => {
                        let global = function.as_global(arguments[0]);
                        let is_fit = global.is_some_and(|it| self.module.global(it).thread_local);
                        require!(is_fit, "the argument is no thread-local global");
                    }
                    Some(Intrinsic::VaStart) => {
                        require!(self.is_variadic, "the function is not variadic")
                    }
                    Some(Intrinsic::Part) => {
                        require!(
                            function.result_type().is_none() && !self.is_variadic,
                            "a function in parts has a result, or is variadic"
                        )
                    }
                    _ => {}
                }
                self.check_operand_types(inst, &signature.params)
            }
            InstData::Phi { ty, ref inputs } => {
                self.check_operand_types(inst, &vec![ty; inputs.len()])
            }
            InstData::Vector {
                op, ref operands, ..
            } => {
                let types: Vec<Type> = operands.iter().map(|&it| type_of(it)).collect();
                require!(
                    op.accepts(&types, result),
                    "`vector {op}` does not have these types"
                );

                Ok(())
            }
            InstData::Jump { .. } => Ok(()),
            InstData::Branch { .. } => self.check_operand_types(inst, &[Type::I1]),
            InstData::Switch { ref cases, .. } => {
                let increasing = cases.is_sorted_by(|a, b| a.0 < b.0);
                require!(increasing, "a case is listed twice or out of order");
                self.check_operand_types(inst, &[Type::I32])
            }
            InstData::Return { value } => {
                let fits = value.map(type_of) == function.result_type();
                require!(fits, "the function has another result type");
                Ok(())
            }
        }
    }

    fn check_operand_types(&self, inst: Inst, wanted: &[Type]) -> Checked {
        for (value, &wanted) in self.function.data(inst).operands().zip(wanted) {
            let name = self.module.display_value(self.function, value);
            let found = self.function.type_of(value);
            require!(
                found == wanted,
                "`{name}` has type {found}, where {wanted} is needed"
            );
        }
        Ok(())
    }
}
