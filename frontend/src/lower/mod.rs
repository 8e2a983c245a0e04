//! Lowers a checked program to IR.
//!
//! The translation is direct. Each scalar local and parameter lives in an `alloca`, which
//! `mem2reg` later turns into SSA values; conditions become branches; each subscript becomes one
//! `elem`. Statements that control cannot reach are left out, so every block is reachable.
//! An operation on tensors becomes a nest of loops (`tensor`).

mod expression;
mod nest;
mod overlap;
mod statement;
mod temporaries;
mod tensor;

use std::cell::OnceCell;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use sysyc_middle::ir::{
    self, Block, Builder, Constant, Fact, FuncId, Global, GlobalId, Linkage, Module, Promise,
    Signature, Type, Value,
};

use self::overlap::Overlap;
use self::temporaries::{Placement, Temporaries};
use self::tensor::View;
use crate::limits::MAX_OBJECT_BYTES;
use crate::runtime::{RuntimeFunction, RuntimeParam};
use crate::syntax::ast::Scalar;
use crate::typed::*;

/// Lowers a program to unoptimised IR, in which only `main` is exported.
pub fn lower(program: &Program<'_>) -> Module {
    let spare_bytes = MAX_OBJECT_BYTES.saturating_sub(program.global_bytes);
    let mut symbols = Symbols {
        spare_bytes: spare_bytes / 2,
        spare_level_bytes: spare_bytes / 2,
        ..Symbols::default()
    };
    // What SysY guarantees, and other languages may not.
    for fact in [
        Fact::ClosedWorld,
        Fact::LoopsEnd,
        Fact::SubscriptsInRange,
        Fact::SmallObjects,
    ] {
        symbols.module.assume(fact);
    }
    let functions = || {
        program
            .functions
            .iter()
            .filter(|(_, it)| it.has_body && !it.is_generic)
    };
    // Functions and globals come first, so that they keep their names.
    for (id, function) in functions() {
        let linkage = if function.name == "main" {
            Linkage::Exported
        } else {
            Linkage::Internal
        };
        let declared = symbols
            .module
            .declare(function.name, signature(program, function), linkage);
        symbols.functions[id] = Some(declared);
    }
    for (id, variable) in &program.variables {
        if let Storage::Global(elements) = &variable.storage {
            let count = element_count(&variable.dimensions);
            let global = Global::variable(variable.base.ty(), count, elements.clone());
            // A `static` local must not take the name of a function of the runtime.
            let qualified = variable.owner.map(|it| format!("{it}.{}", variable.name));
            let name = qualified.as_deref().unwrap_or(variable.name);
            symbols.homes[id] = Some(Home::Global(symbols.module.add_global(name, global)));
        }
    }
    let overlap = Overlap::new(program);
    for (id, function) in functions() {
        let lower = |symbols: &mut Symbols, placement| {
            lower_body(program, &overlap, symbols, function, placement)
        };
        let body = if function.footprint.is_recursive {
            let (body, large_bytes) = lower(&mut symbols, Placement::Stack);
            match symbols.levels(function.name, signature(program, function), large_bytes) {
                Some(levels) => {
                    symbols.module.define(levels.beyond, body);
                    lower(&mut symbols, Placement::Levels(levels)).0
                }
                None => body,
            }
        } else {
            lower(&mut symbols, Placement::Static).0
        };
        let declared = symbols.callee(Callee::Defined(id));
        symbols.module.define(declared, body);
    }
    symbols.module
}

/// The function's IR, and the size of its large temporaries.
fn lower_body<'a>(
    program: &Program<'a>,
    overlap: &Overlap<'_, 'a>,
    symbols: &mut Symbols,
    source: &Function<'a>,
    placement: Placement,
) -> (ir::Function, u64) {
    let mut body = ir::Function::new(&signature(program, source));
    let entry = body.entry();
    let mut lowerer = Lowerer {
        program,
        symbols,
        builder: Builder::at_end(&mut body, entry),
        is_reachable: true,
        breaks: Vec::new(),
        continues: Vec::new(),
        previous: Vec::new(),
        overlap,
        writing_calls: OnceCell::new(),
        source,
        temporaries: Temporaries::new(placement),
    };
    lowerer.function(source);
    let large_bytes = lowerer.temporaries.large_bytes;
    (body, large_bytes)
}

fn signature(program: &Program<'_>, function: &Function<'_>) -> Signature {
    let params = function.params.iter().map(|&param| {
        let param = &program.variables[param];
        if param.dimensions.is_empty() {
            param.base.ty()
        } else {
            Type::Ptr
        }
    });
    // A tensor is returned through a last parameter.
    let result = matches!(function.result, Returns::Tensor(..)).then_some(Type::Ptr);
    let params: Vec<_> = params.chain(result).collect();
    Signature::new(params, function.result.number().map(Scalar::ty))
}

/// Where a variable is stored.
#[derive(Clone, Copy)]
enum Home {
    Global(GlobalId),
    /// An `alloca` or an array parameter of the function that has the variable.
    Address(Value),
}

/// The module, and what the program's names have become in it.
#[derive(Default)]
struct Symbols {
    module: Module,
    homes: SecondaryMap<VariableId, Option<Home>>,
    functions: SecondaryMap<FunctionId, Option<FuncId>>,
    runtime: FxHashMap<&'static str, FuncId>,
    /// What the limit on all globals leaves for static temporaries.
    spare_bytes: u64,
    /// The same for the levels of recursions, apart so that they cannot crowd those out.
    spare_level_bytes: u64,
}

impl Symbols {
    /// A function of the runtime is declared when it is first called.
    fn callee(&mut self, callee: Callee) -> FuncId {
        match callee {
            Callee::Defined(id) => self.functions[id].expect("all functions are declared first"),
            Callee::Runtime(function) => {
                let entry = self.runtime.entry(function.symbol);
                *entry.or_insert_with(|| declare_runtime(&mut self.module, function))
            }
        }
    }

    /// A `const` array becomes a global when its address is first needed.
    fn home(&mut self, id: VariableId, variable: &Variable<'_>) -> Home {
        *self.homes[id].get_or_insert_with(|| {
            let Storage::Constant(elements) = &variable.storage else {
                unreachable!("`{}` was given no storage", variable.name);
            };
            let count = element_count(&variable.dimensions);
            let global = Global::constant(variable.base.ty(), count, elements.clone());
            Home::Global(self.module.add_global(variable.name, global))
        })
    }
}

fn declare_runtime(module: &mut Module, function: &RuntimeFunction) -> FuncId {
    let params = function.params.iter().map(|param| match param {
        RuntimeParam::Number(base) => base.ty(),
        RuntimeParam::Line => Type::I32,
        RuntimeParam::ArrayIn(_) | RuntimeParam::ArrayOut(_) | RuntimeParam::Format => Type::Ptr,
    });
    let mut signature = Signature::new(params.collect::<Vec<_>>(), function.result.map(Scalar::ty));
    signature.variadic = function.params.contains(&RuntimeParam::Format);
    let writes = function
        .params
        .iter()
        .any(|param| matches!(param, RuntimeParam::ArrayOut(_)));
    let linkage = if writes {
        Linkage::External
    } else {
        Linkage::ExternalReadOnly
    };
    let id = module.declare(function.symbol, signature, linkage);
    module.promise(id, Promise::NoCallback);
    module.promise(id, Promise::NoCapture);
    id
}

/// Lowers one function.
struct Lowerer<'l, 'a> {
    program: &'l Program<'a>,
    symbols: &'l mut Symbols,
    builder: Builder<'l>,
    /// Whether the builder is in an open block. If not, nothing may be added until `enter`.
    is_reachable: bool,
    /// Where `break` and `continue` go, the innermost last.
    breaks: Vec<Block>,
    continues: Vec<Block>,
    /// What the places of the compound assignments under way held.
    previous: Vec<Value>,
    overlap: &'l Overlap<'l, 'a>,
    /// The calls that may write to an array of this function, in the order of evaluation.
    writing_calls: OnceCell<Vec<ExprId>>,
    source: &'l Function<'a>,
    temporaries: Temporaries,
}

impl Lowerer<'_, '_> {
    fn function(&mut self, function: &Function<'_>) {
        let params = self.builder.function().params().to_vec();
        let mut scalar_params = Vec::new();
        for (&id, value) in function.params.iter().zip(params) {
            let param = &self.program.variables[id];
            self.builder.function_mut().name_value(value, param.name);
            if param.dimensions.is_empty() {
                scalar_params.push((value, self.allocate(id), param.span));
            } else {
                self.symbols.homes[id] = Some(Home::Address(value));
            }
        }
        for &local in &function.locals {
            self.allocate(local);
        }
        for (value, address, span) in scalar_params {
            self.builder.at(span).store(value, address);
        }

        self.enter_level(function.span);
        self.statements(&function.body);
        if self.is_reachable {
            // `main` must give 0 here, and for the others any value will do.
            let zero = function
                .result
                .number()
                .map(|result| self.builder.constant(Constant::zero(result.ty())));
            self.leave(zero, function.end);
        }
    }

    fn leave(&mut self, result: Option<Value>, span: ir::Span) {
        self.leave_level(span);
        self.builder.at(span).ret(result);
        self.is_reachable = false;
    }

    /// Where the function puts the tensor that it returns.
    fn result_view(&self) -> View {
        let params = self.builder.function().params();
        View::unshared(params[self.source.params.len()])
    }

    fn allocate(&mut self, id: VariableId) -> Value {
        let variable = &self.program.variables[id];
        let (element, count) = (variable.base.ty(), element_count(&variable.dimensions));
        let address = self
            .builder
            .at(variable.span)
            .value(ir::InstData::Alloca { element, count });
        self.builder
            .function_mut()
            .name_value(address, variable.name);
        self.symbols.homes[id] = Some(Home::Address(address));
        address
    }

    fn add_block(&mut self, name: &str) -> Block {
        self.builder.function_mut().add_block(name)
    }

    /// Goes on in `block`, after the blocks so far. If nothing leads there, it is dropped.
    fn enter(&mut self, block: Block) {
        let function = self.builder.function_mut();
        self.is_reachable = !function.predecessors(block).is_empty();
        if self.is_reachable {
            function.move_block_to_end(block);
            self.builder.switch_to(block);
        } else {
            function.remove_block(block);
        }
    }

    /// Ends the open block, if there is one, with a jump.
    fn jump(&mut self, target: Block, span: ir::Span) {
        if std::mem::take(&mut self.is_reachable) {
            self.builder.at(span).jump(target);
        }
    }
}
