//! The intrinsics that need nothing but memory. There is one thread, so an atomic is a plain access.

use super::{Fault, Memory};
use crate::ir::{BinaryOp, Constant, Intrinsic, Type, eval};

pub(super) fn execute(
    intrinsic: Intrinsic,
    result: Option<Type>,
    arguments: &[Constant],
    memory: &mut Memory,
) -> Result<Option<Constant>, Fault> {
    use Intrinsic as I;
    let length = |bytes: Constant| u32::try_from(bytes.signed()).or(Err(Fault::OutOfBounds));
    match (intrinsic, arguments, result) {
        (I::VolatileLoad | I::AtomicLoad, &[address], Some(ty)) => {
            return memory.load(ty, address, 0).map(Some);
        }
        (I::VolatileStore | I::AtomicStore, &[value, address], _) => {
            memory.store(value, address, 0)?
        }
        (I::Copy | I::CopyApart | I::Fill, [_, _, bytes, ..], _) if bytes.is_zero() => {}
        (I::Copy | I::CopyApart, &[to, from, bytes, ..], _) => {
            memory.copy(to, from, length(bytes)?)?
        }
        (I::Fill, &[to, byte, bytes, ..], _) => {
            memory.fill(to, byte.signed() as u8, length(bytes)?)?
        }
        (I::ThreadLocal, &[global], _) => return Ok(Some(global)),
        (I::Fence, ..) => {}
        (I::StackPointer | I::ThreadPointer | I::SpillRegisters, _, Some(ty)) => {
            return Ok(Some(Constant::zero(ty)));
        }
        (I::Trap, ..) => return Err(Fault::Host("the program traps".into())),
        (I::Unreachable, ..) => return Err(Fault::Host("unreachable code is reached".into())),
        (I::Assembly, ..) => return Err(Fault::Host("assembly cannot be interpreted".into())),
        (_, &[address, ref operands @ ..], Some(ty)) => {
            let old = memory.load(ty, address, 0)?;
            memory.store(updated(intrinsic, old, operands), address, 0)?;
            return Ok(Some(old));
        }
        _ => return Err(Fault::Host(format!("`{intrinsic}` takes other arguments"))),
    }
    Ok(None)
}

/// What an atomic operation leaves in memory.
fn updated(intrinsic: Intrinsic, old: Constant, operands: &[Constant]) -> Constant {
    match (intrinsic, operands) {
        (Intrinsic::AtomicAdd, &[operand]) => eval::binary(BinaryOp::Add, old, operand),
        (Intrinsic::AtomicAnd, &[operand]) => eval::binary(BinaryOp::And, old, operand),
        (Intrinsic::AtomicOr, &[operand]) => eval::binary(BinaryOp::Or, old, operand),
        (Intrinsic::AtomicXor, &[operand]) => eval::binary(BinaryOp::Xor, old, operand),
        (Intrinsic::AtomicSwap, &[new]) => new,
        (Intrinsic::AtomicCompareSwap, &[expected, new]) if expected == old => new,
        _ => old,
    }
}
