//! Drops the repeats from lists of registers, in time that is linear in each list.

use crate::mir::{Function, Reg};

pub(super) struct Sieve {
    /// For each register, the number of the latest list that held it.
    last_seen: Vec<u64>,
    lists: u64,
}

impl Sieve {
    pub(super) fn new(function: &Function) -> Sieve {
        Sieve {
            last_seen: vec![0; function.reg_bound()],
            lists: 0,
        }
    }

    /// Keeps the first mention of each register.
    pub(super) fn dedup(&mut self, list: &mut Vec<Reg>) {
        self.lists += 1;
        let (last_seen, number) = (self.last_seen.as_mut_slice(), self.lists);
        let regs = list.as_mut_slice();
        // Repeats follow no pattern, so this does without a branch on them.
        let mut kept = 0;
        for index in 0..regs.len() {
            let reg = regs[index];
            regs[kept] = reg;
            kept += usize::from(std::mem::replace(&mut last_seen[reg.index()], number) != number);
        }
        list.truncate(kept);
    }
}
