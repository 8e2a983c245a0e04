//! Lowers a checked program to IR.
//!
//! The translation is direct. Each local lives in an `alloca`, which `mem2reg` or `sroa` later turns
//! into SSA values. A value of C is an [`Operand`]. An integer that is narrower than `int` is held
//! in an `i32`, extended as its type says.
//!
//! The work starts from what other units can name, and lowers a symbol when it is first used. So
//! the declarations and the inline functions of headers cost nothing. The only fact that is stated of the
//! module is that its extents hold, and it has none.

mod access;
mod arithmetic;
mod atomic;
mod bit_field;
mod call;
mod condition;
mod conversion;
mod data;
mod expression;
mod local;
mod locked;
mod passing;
mod restrict;
mod statement;
mod symbols;
mod wide;

use rustc_hash::FxHashMap;
use sysyc_middle::ir::{self, Block, Builder, Constant, Intrinsic, Module, Signature, Value};

use self::access::Place;
use self::symbols::Symbols;
use crate::typed::*;
use crate::types::{Float, Type, Types};

/// Lowers a program to unoptimised IR.
pub(crate) fn lower(program: &Program<'_>) -> Module {
    let mut symbols = Symbols::new(program);
    symbols.module.assume(ir::Fact::ExtentsHold);
    while let Some((id, defined)) = symbols.pending.pop_front() {
        let symbol = &program.symbols[id];
        match (&symbol.definition, defined) {
            (Definition::Data(image), ir::Symbol::Global(global)) => {
                symbols.module.global_mut(global).contents = symbols.contents(symbol.ty, image);
            }
            (
                Definition::Function(source) | Definition::Inline(source),
                ir::Symbol::Function(function),
            ) => {
                let body = lower_body(&mut symbols, symbol, source);
                symbols.module.define(function, body);
            }
            _ => unreachable!("`{}` is pending, but has no definition", symbol.name),
        }
    }
    symbols.module
}

fn lower_body(symbols: &mut Symbols<'_>, symbol: &Symbol, source: &Function) -> ir::Function {
    let program = symbols.program;
    let plan = passing::Plan::of_symbol(&program.types, symbol);
    let mut body = ir::Function::new(&plan.signature);
    let entry = body.entry();
    let mut lowerer = Lowerer {
        program,
        types: &program.types,
        symbols,
        builder: Builder::at_end(&mut body, entry),
        source,
        plan: &plan,
        homes: FxHashMap::default(),
        blocks: FxHashMap::default(),
        bound: FxHashMap::default(),
        dispatch: None,
    };
    lowerer.at(source.start);
    lowerer.receive_parameters();
    lowerer.statements(&source.body);
    lowerer.at(source.end);
    lowerer.finish_body();
    lowerer.restrict_parameters();
    body.remove_unreachable_blocks();
    body
}

/// A value of C.
#[derive(Clone, Copy)]
enum Operand {
    Void,
    Scalar(Value),
    /// The low and the high `i64` of an `__int128` or a `long double`.
    Pair(Value, Value),
    /// The address of a structure, a union or a string, which may be the object that was read.
    Memory(Value),
}

impl Operand {
    fn scalar(self) -> Value {
        match self {
            Self::Scalar(value) => value,
            _ => unreachable!("the type says that this is a scalar"),
        }
    }

    fn pair(self) -> (Value, Value) {
        match self {
            Self::Pair(low, high) => (low, high),
            _ => unreachable!("the type says that this is a pair"),
        }
    }
}

/// Which [`Operand`] the values of a type are.
#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Void,
    Scalar(ir::Type),
    Pair,
    Memory,
}

fn shape(types: &Types, ty: Type) -> Shape {
    match (types.float(ty), types.integer(ty).map(|it| it.bytes())) {
        (Some(Float::Single), _) => Shape::Scalar(ir::Type::F32),
        (Some(Float::Double), _) => Shape::Scalar(ir::Type::F64),
        (Some(Float::Quad), _) | (_, Some(16)) => Shape::Pair,
        (_, Some(bytes)) => Shape::Scalar(integer_type(bytes.max(4))),
        _ if types.is_pointer(ty) => Shape::Scalar(ir::Type::Ptr),
        _ if ty.is_void() => Shape::Void,
        _ => Shape::Memory,
    }
}

/// The type in which a scalar that fits a register is stored.
fn stored_type(types: &Types, ty: Type) -> Option<ir::Type> {
    let Shape::Scalar(held) = shape(types, ty) else {
        return None;
    };
    Some(
        types
            .integer(ty)
            .map_or(held, |it| integer_type(it.bytes())),
    )
}

fn integer_type(bytes: u64) -> ir::Type {
    match bytes {
        1 => ir::Type::I8,
        2 => ir::Type::I16,
        4 => ir::Type::I32,
        _ => ir::Type::I64,
    }
}

/// Lowers one function. The builder is always in an open block, though nothing may lead there.
struct Lowerer<'l, 'p> {
    program: &'p Program<'p>,
    types: &'p Types,
    symbols: &'l mut Symbols<'p>,
    builder: Builder<'l>,
    source: &'l Function,
    plan: &'l passing::Plan,
    homes: FxHashMap<LocalId, Place>,
    blocks: FxHashMap<LabelId, Block>,
    /// What each [`ExprKind::Bound`] stands for.
    bound: FxHashMap<ExprId, Operand>,
    /// The block that all computed jumps share, and the phi there that takes their targets.
    dispatch: Option<(Block, ir::Inst)>,
}

impl Lowerer<'_, '_> {
    fn at(&mut self, site: Site) {
        self.builder.at(self.program.span(site));
    }

    fn type_of(&self, expr: ExprId) -> Type {
        self.program.exprs[expr].ty
    }

    fn size(&self, ty: Type) -> u64 {
        self.types.size(ty).unwrap_or(0)
    }

    fn ir_type(&self, value: Value) -> ir::Type {
        self.builder.function().type_of(value)
    }

    fn integer(&mut self, ty: ir::Type, bits: i64) -> Value {
        self.builder.constant(Constant::new(ty, bits))
    }

    fn long(&mut self, bits: i64) -> Value {
        self.builder.constant(bits)
    }

    fn add_block(&mut self, name: &str) -> Block {
        self.builder.function_mut().add_block(name)
    }

    /// Goes on in `block`, after the blocks so far.
    fn enter(&mut self, block: Block) {
        self.builder.function_mut().move_block_to_end(block);
        self.builder.switch_to(block);
    }

    /// Goes on after a terminator, in a block that nothing leads to.
    fn enter_nowhere(&mut self) {
        let block = self.add_block("dead");
        self.builder.switch_to(block);
    }

    fn intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        result: Option<ir::Type>,
        arguments: &[Value],
    ) -> Option<Value> {
        let params: Vec<ir::Type> = arguments.iter().map(|&it| self.ir_type(it)).collect();
        let callee = self
            .symbols
            .module
            .intrinsic(intrinsic, Signature::new(params, result));
        self.builder.call(callee, result, arguments)
    }

    fn intrinsic_value(
        &mut self,
        intrinsic: Intrinsic,
        result: ir::Type,
        arguments: &[Value],
    ) -> Value {
        self.intrinsic(intrinsic, Some(result), arguments)
            .expect("it has a result")
    }
}
