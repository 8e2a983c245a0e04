//! The calling conventions, LP64D and those of RV32: the role of each register, and where arguments go.

use crate::isa::Isa;
use crate::mir::{Reg, RegClass, RegSet};

/// `s0` to `s11` and `fs0` to `fs11`, which a function must leave as it found them.
pub(crate) const CALLEE_SAVED: RegSet = RegSet::from_masks(0x0ffc_0300, 0x0ffc_0300);
/// What a call may change: `ra`, and the argument and temporary registers.
pub(crate) const CALLER_SAVED: RegSet = RegSet::from_masks(0xf003_fce2, 0xf003_fcff);
/// What a function must save before it writes it: the callee-saved registers and `ra`.
pub(crate) const SAVED_IF_WRITTEN: RegSet = RegSet::from_masks(0x0ffc_0302, 0x0ffc_0300);
/// Everything but `zero`, `sp`, `gp`, `tp` and the scratch register.
pub(crate) const ALLOCATABLE: RegSet = RegSet::from_masks(0x7fff_ffe2, u32::MAX);
pub(crate) const STACK_ALIGNMENT: u64 = 16;
/// The size of a register, and so of a spill slot and of an argument on the stack.
pub(crate) const WORD_BYTES: u64 = 8;

/// What must be intact when a function returns whose callers know that it changes only `clobbers`.
pub(crate) fn preserved(clobbers: RegSet) -> RegSet {
    SAVED_IF_WRITTEN | (CALLER_SAVED - clobbers)
}
const ARGUMENT_REGISTERS: usize = 8;

/// `a0`, `a1`, ... or `fa0`, `fa1`, ...
fn argument_register(class: RegClass, number: usize) -> Reg {
    match class {
        RegClass::Int => Reg::physical(10 + number),
        RegClass::Float => Reg::physical(32 + 10 + number),
    }
}

pub(crate) fn result_register(class: RegClass) -> Reg {
    argument_register(class, 0)
}

/// `t0` or `ft0`. Inline assembly may write its result before it has read all its arguments.
pub(crate) fn assembly_result_register(class: RegClass) -> Reg {
    match class {
        RegClass::Int => Reg::physical(5),
        RegClass::Float => Reg::physical(32),
    }
}

/// The registers of a result in two pieces, which are those of two first arguments.
pub(crate) fn result_registers([first, second]: [RegClass; 2]) -> [Reg; 2] {
    let number = usize::from(first == second);
    [result_register(first), argument_register(second, number)]
}

/// The most stack that a call with so many arguments takes, rounded to keep the stack aligned.
pub(crate) fn max_stack_bytes(arguments: usize) -> u64 {
    let words = arguments.saturating_sub(ARGUMENT_REGISTERS) as u64;
    (WORD_BYTES * words).next_multiple_of(STACK_ALIGNMENT)
}

/// Where one argument is passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    /// In a register. A float is in an integer register when the float ones have run out.
    Register(Reg),
    /// At this offset from the caller's stack pointer.
    Stack(u64),
}

/// Hands out the places of one call's arguments, from left to right.
pub(crate) struct Places {
    word_bytes: u64,
    ints: usize,
    floats: usize,
    stack_bytes: u64,
}

impl Places {
    pub(crate) fn new(isa: Isa) -> Places {
        Places {
            word_bytes: isa.word_bytes(),
            ints: 0,
            floats: 0,
            stack_bytes: 0,
        }
    }

    pub(crate) fn next(&mut self, class: RegClass) -> Place {
        if class == RegClass::Float && self.floats < ARGUMENT_REGISTERS {
            self.floats += 1;
            Place::Register(argument_register(class, self.floats - 1))
        } else if self.ints < ARGUMENT_REGISTERS {
            self.ints += 1;
            Place::Register(argument_register(RegClass::Int, self.ints - 1))
        } else {
            self.stack_bytes += self.word_bytes;
            Place::Stack(self.stack_bytes - self.word_bytes)
        }
    }

    /// The integer registers that are left for further arguments.
    pub(crate) fn spare_registers(&self) -> impl ExactSizeIterator<Item = Reg> + use<> {
        (self.ints..ARGUMENT_REGISTERS).map(|number| argument_register(RegClass::Int, number))
    }

    /// The bytes of stack that the arguments so far take.
    pub(crate) fn stack_bytes(&self) -> u64 {
        self.stack_bytes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn registers_have_their_standard_roles() {
        assert_eq!(
            CALLEE_SAVED.in_class(RegClass::Int).to_string(),
            "s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11"
        );
        assert_eq!(
            CALLER_SAVED.in_class(RegClass::Int).to_string(),
            "ra, t0, t1, t2, a0, a1, a2, a3, a4, a5, a6, a7, t3, t4, t5, t6"
        );
        assert_eq!(SAVED_IF_WRITTEN, CALLEE_SAVED | RegSet::of(Reg::RA));
        assert_eq!(
            ALLOCATABLE,
            (CALLEE_SAVED | CALLER_SAVED) - RegSet::of(Reg::SCRATCH)
        );
    }

    #[test]
    fn floats_overflow_into_integer_registers_and_then_the_stack() {
        let mut places = Places::new(Isa::default());
        let all: Vec<_> = (0..18).map(|_| places.next(RegClass::Float)).collect();
        assert_eq!(all[7], Place::Register(Reg::physical(32 + 17)));
        assert_eq!(all[8], Place::Register(Reg::physical(10)));
        assert_eq!(all[16..], [Place::Stack(0), Place::Stack(8)]);
    }
}
