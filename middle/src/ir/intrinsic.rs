//! Operations that are written as calls.
//!
//! An intrinsic is an external function that the back end expands in place. A pass that knows
//! nothing of it takes it for any outside call, and so is right about it.

use super::keywords::keyword_enum;
use super::{Signature, Type};

keyword_enum! {
    /// What an intrinsic does. Get one with [`Module::intrinsic`](super::Module::intrinsic).
    pub enum Intrinsic {
        /// Calls the address that is its last fixed argument, with all the others.
        Call = "call",
        /// `T (ptr)`: a load that is neither dropped nor reordered with input and output.
        VolatileLoad = "volatile_load",
        /// `void (T, ptr)`: such a store.
        VolatileStore = "volatile_store",
        /// `void (ptr to, ptr from, i64 bytes)`. The two may overlap. Two `i32`s may follow, which say
        /// what each address is expected to be a multiple of. That is only advice.
        Copy = "copy",
        /// The same, of two stretches that are apart or the same.
        CopyApart = "copy_apart",
        /// `void (ptr, i32 byte, i64 bytes)`, and perhaps such advice.
        Fill = "fill",
        /// `ptr ()`: where the caller's further arguments are, in slots of 8 bytes.
        VaStart = "va_start",
        /// `ptr (i64 bytes)`: memory until the function returns, at a multiple of 16.
        StackAllocate = "stack_allocate",
        /// `ptr ()`: a mark for [`StackRestore`](Self::StackRestore).
        StackSave = "stack_save",
        /// `void (ptr)`: frees what was allocated since the mark.
        StackRestore = "stack_restore",
        /// `ptr (ptr)`: this thread's instance of the thread-local global that is its argument.
        ThreadLocal = "thread_local",
        /// `T (ptr)`. Like all atomics it is sequentially consistent, on an aligned `i32` or `i64`.
        AtomicLoad = "atomic_load",
        /// `void (T, ptr)`
        AtomicStore = "atomic_store",
        /// `T (ptr, T)`: stores, and gives the old value.
        AtomicSwap = "atomic_swap",
        /// `T (ptr, T)`: adds, and gives the old value.
        AtomicAdd = "atomic_add",
        /// The same for `and`.
        AtomicAnd = "atomic_and",
        /// The same for `or`.
        AtomicOr = "atomic_or",
        /// The same for `xor`.
        AtomicXor = "atomic_xor",
        /// `T (ptr, T expected, T new)`: stores if the old value is the expected one, and gives the old.
        AtomicCompareSwap = "atomic_compare_swap",
        /// `void ()`: orders all accesses before it with all after it.
        Fence = "fence",
        /// `void ()`: stops the program.
        Trap = "trap",
        /// `void ()`: reaching it is undefined.
        Unreachable = "unreachable",
        /// The [text](super::Declaration::assembly) of its declaration. There `$0`, `$1` and so on are
        /// the registers of its result, if any, and of its arguments; `$$` is a dollar sign.
        Assembly = "assembly",
        /// `ptr (i64 bytes, ptr region, ptr refill, i32 note)`: a new object of a collected heap, with any
        /// contents. `region` holds two addresses, of the next free byte and of the end. If there is no room
        /// between them, the result is `refill(bytes, note)`. That may read all that has escaped, and collect
        /// garbage, but changes nothing that the program can see.
        Allocate = "allocate",
        /// `i64 ()`: an address near the top of the stack, or 0 where the stack is not in memory.
        StackPointer = "stack_pointer",
        /// `ptr ()`: until this function returns, all that its callers hold lies on the stack, at or above the result.
        SpillRegisters = "spill_registers",
        /// `i64 (i64 number, ...)`: calls the operating system, with up to six more `i64`s.
        SystemCall = "system_call",
        /// `i64 ()`: a number that tells threads apart, on which the addresses of thread-local globals depend.
        ThreadPointer = "thread_pointer",
        /// `i32 (i32 count, i64 work)`: divides the work of the function that calls it, which has no result. The call of that function
        /// is given up, and made again `count` times, in any order or at once. In those calls this gives a different number
        /// each, from zero up. It is undefined if one of them writes a byte that another touches, or does input or output.
        /// `work` is about how many instructions they run in all. That is only advice.
        Part = "part",
    }
}

impl Intrinsic {
    /// Whether the intrinsic can have this signature.
    pub fn accepts(self, signature: &Signature) -> bool {
        use Type::{I32, I64, Ptr};
        if self == Self::Call {
            let own_params = usize::from(signature.result_pair.is_some());
            return signature.params.len() > own_params && signature.params.ends_with(&[Ptr]);
        }
        let fits = match (self, &signature.params[..], signature.result) {
            (Self::VolatileLoad, [Ptr], Some(ty)) => ty.is_storable(),
            (Self::VolatileStore, [ty, Ptr], None) => ty.is_storable(),
            (Self::Copy | Self::CopyApart, [Ptr, Ptr, I64] | [Ptr, Ptr, I64, I32, I32], None)
            | (Self::Fill, [Ptr, I32, I64] | [Ptr, I32, I64, I32], None) => true,
            (Self::VaStart | Self::StackSave, [], Some(Ptr)) => true,
            (Self::StackAllocate, [I64], Some(Ptr)) | (Self::StackRestore, [Ptr], None) => true,
            (Self::ThreadLocal, [Ptr], Some(Ptr)) => true,
            (Self::AtomicLoad, [Ptr], Some(I32 | I64)) => true,
            (Self::AtomicStore, [I32 | I64, Ptr], None) => true,
            (
                Self::AtomicSwap
                | Self::AtomicAdd
                | Self::AtomicAnd
                | Self::AtomicOr
                | Self::AtomicXor,
                &[Ptr, operand],
                Some(ty @ (I32 | I64)),
            ) => operand == ty,
            (Self::AtomicCompareSwap, &[Ptr, old, new], Some(ty @ (I32 | I64))) => {
                [old, new] == [ty; 2]
            }
            (Self::Fence | Self::Trap | Self::Unreachable, [], None) => true,
            (Self::Assembly, params, _) => params.len() <= MAX_ASSEMBLY_OPERANDS,
            (Self::Allocate, [I64, Ptr, Ptr, I32], Some(Ptr)) => true,
            (Self::StackPointer | Self::ThreadPointer, [], Some(I64)) => true,
            (Self::SpillRegisters, [], Some(Ptr)) | (Self::Part, [I32, I64], Some(I32)) => true,
            (Self::SystemCall, [I64, rest @ ..], Some(I64)) => {
                rest.len() <= MAX_SYSTEM_ARGUMENTS && rest.iter().all(|&it| it == I64)
            }
            _ => false,
        };
        fits && !signature.variadic && signature.result_pair.is_none()
    }

    /// Whether it works on the frame of the function that calls it.
    pub fn uses_frame(self) -> bool {
        matches!(
            self,
            Self::VaStart
                | Self::StackAllocate
                | Self::StackSave
                | Self::StackRestore
                | Self::SpillRegisters
                | Self::Part
        )
    }
}

/// Each has an argument register.
const MAX_ASSEMBLY_OPERANDS: usize = 8;
/// As on Linux.
const MAX_SYSTEM_ARGUMENTS: usize = 6;
