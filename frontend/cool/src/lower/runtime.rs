//! The functions and variables of the runtime, and what is promised of each.

use sysyc_middle::ir::{
    Contents, FuncId, Global, GlobalId, Intrinsic, Linkage, Module, Promise, Signature, Type,
};

/// A function of the runtime. A *site* is a line of the source, counted from 0 through all the files.
#[derive(Clone, Copy)]
pub(super) enum Service {
    /// Takes the tables of `data` and the collector's options, and gives the top of a new stack.
    Start,
    /// Gives the address below which the stack is as good as full.
    StackLimit,
    Exit,
    /// Takes a [`Failure`], the tag of a class that it may concern, and a site.
    Fail,
    Refill,
    /// Takes a watched object in which an address has been stored.
    Remember,
    /// Takes two different addresses, and says whether they are of equal numbers or strings.
    Equal,
    Copy,
    Concat,
    Substr,
    OutString,
    OutInt,
    InString,
    InInt,
}

/// Why a program stops, in the order of the runtime's `enum failure`.
#[derive(Clone, Copy)]
pub(super) enum Failure {
    DispatchOnVoid,
    CaseOnVoid,
    NoBranch,
    DivisionByZero,
    Abort,
    StackOverflow,
}

pub(super) struct Runtime {
    /// The part of the heap in which objects are being made.
    pub(super) region: GlobalId,
    /// The one copy of each string of one byte, and then the empty string.
    pub(super) short_strings: GlobalId,
    /// The program's own copy of what [`Service::StackLimit`] gives, which no store can be taken to change.
    pub(super) stack_limit: GlobalId,
    pub(super) allocate: FuncId,
}

impl Runtime {
    pub(super) fn new(module: &mut Module) -> Runtime {
        let signature = Signature::new(
            [Type::I64, Type::Ptr, Type::Ptr, Type::I32],
            Some(Type::Ptr),
        );
        let allocate = module.intrinsic(Intrinsic::Allocate, signature);
        // Not `NoCapture`: its objects must count as escaped, for the next allocation to be seen to read them.
        module.promise(allocate, Promise::Fresh);
        module.promise(allocate, Promise::Allocates);
        Runtime {
            region: module.add_global("cool_region", Global::new(Contents::Outside)),
            short_strings: module.add_global("cool_short_strings", Global::new(Contents::Outside)),
            stack_limit: module
                .add_global("stack.limit", Global::variable(Type::I64, 1, Vec::new())),
            allocate,
        }
    }
}

impl Service {
    /// Its function, which is declared when it is first needed.
    pub(super) fn function(self, module: &mut Module) -> FuncId {
        use Linkage::{External as Writes, ExternalReadOnly as Reads};
        use Promise::{NoCapture, NoEffect, NoReturn, OnlyArguments};
        use Type::{I32, I64, Ptr};
        // One that may allocate promises nothing, since the collector reads the whole heap.
        let (name, params, result, linkage, promises): (_, &[Type], _, _, &[Promise]) = match self {
            Self::Start => ("cool_start", &[Ptr, Ptr, Ptr, I32], Some(Ptr), Writes, &[]),
            Self::StackLimit => ("cool_stack_limit", &[], Some(I64), Reads, &[]),
            Self::Exit => ("cool_exit", &[], None, Reads, &[NoReturn]),
            Self::Fail => (
                "cool_fail",
                &[I32, I32, I32],
                None,
                Reads,
                &[NoReturn, OnlyArguments],
            ),
            Self::Refill => ("cool_refill", &[I64, I32], Some(Ptr), Writes, &[]),
            // It keeps only a watched object. That came from the heap, and so counts as escaped already.
            Self::Remember => (
                "cool_remember",
                &[Ptr],
                None,
                Writes,
                &[OnlyArguments, NoCapture],
            ),
            Self::Equal => (
                "cool_equal",
                &[Ptr, Ptr],
                Some(I32),
                Reads,
                &[NoEffect, OnlyArguments, NoCapture],
            ),
            Self::Copy => ("cool_copy", &[Ptr, I32], Some(Ptr), Writes, &[]),
            Self::Concat => ("cool_concat", &[Ptr, Ptr, I32], Some(Ptr), Writes, &[]),
            Self::Substr => ("cool_substr", &[Ptr, I32, I32, I32], Some(Ptr), Writes, &[]),
            Self::OutString => (
                "cool_out_string",
                &[Ptr],
                None,
                Reads,
                &[OnlyArguments, NoCapture],
            ),
            Self::OutInt => ("cool_out_int", &[I32], None, Reads, &[OnlyArguments]),
            Self::InString => ("cool_in_string", &[I32], Some(Ptr), Writes, &[]),
            Self::InInt => ("cool_in_int", &[], Some(I32), Reads, &[OnlyArguments]),
        };
        module.function_named(name).unwrap_or_else(|| {
            let id = module.declare(name, Signature::new(params, result), linkage);
            promises.iter().for_each(|&it| module.promise(id, it));
            id
        })
    }
}
