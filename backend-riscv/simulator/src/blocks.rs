//! Decoded code, kept in blocks so that each instruction is fetched and decoded once.
//!
//! A block starts wherever control arrives by a jump. It runs on through conditional branches, and
//! ends with an instruction that never falls through. Blocks may overlap. Code cannot be written,
//! so a block never goes stale.

use crate::Program;
use crate::decode::{Inst, Op, decode};
use crate::memory::Memory;

/// Keeps overlapping blocks from taking quadratic room.
const MAX_LENGTH: usize = 64;
const UNDECODED: u32 = u32::MAX;

pub(crate) struct Blocks<'a> {
    program: &'a Program,
    first_address: u64,
    /// For each two bytes of code, where the block that starts there is in `insts`.
    starts: Vec<u32>,
    insts: Vec<Inst>,
}

impl<'a> Blocks<'a> {
    pub(crate) fn new(program: &'a Program) -> Blocks<'a> {
        let code = program.code();
        Blocks {
            program,
            first_address: code.start,
            starts: vec![UNDECODED; ((code.end - code.start) / 2) as usize],
            insts: Vec::new(),
        }
    }

    fn slot(&self, address: u64) -> usize {
        (address.wrapping_sub(self.first_address) / 2) as usize
    }

    /// The block at `address`, with other blocks after it, unless there is no code there.
    #[inline(always)]
    pub(crate) fn at(&mut self, address: u64, memory: &Memory) -> Option<&[Inst]> {
        let mut start = *self.starts.get(self.slot(address))?;
        if start == UNDECODED {
            start = self.add(address, memory);
        }
        self.insts.get(start as usize..)
    }

    #[cold]
    fn add(&mut self, mut address: u64, memory: &Memory) -> u32 {
        let (start, slot) = (self.insts.len() as u32, self.slot(address));
        self.starts[slot] = start;
        for _ in 0..MAX_LENGTH {
            let half = |address| memory.try_load(address).map_or(0, u16::from_le_bytes);
            let inst = if self.program.host_functions.contains_key(&address) {
                Inst::host_call(address as u32)
            } else {
                let bits = u32::from(half(address)) | u32::from(half(address + 2)) << 16;
                decode(bits, address as u32, self.program.is_rv32)
            };
            self.insts.push(inst);
            if !inst.op.falls_through() {
                return start;
            }
            address += u64::from(inst.size);
            if self.slot(address) >= self.starts.len() {
                break;
            }
        }
        self.insts.push(Inst::new(Op::EndOfBlock, address as u32));
        start
    }
}
