//! Guesses where control goes, as a core's front end must.
//!
//! A conditional branch has a tournament between its own bias and what followed the same recent
//! history. A return comes off a stack, and an indirect jump goes where it last went after the same
//! history. The tables are far larger than a core's, so that a result does not depend on where the
//! linker happened to put a branch.

use crate::decode::{Inst, Transfer};

const HISTORY_BITS: u32 = 24;
const BRANCH_INDEX_BITS: u32 = 16;
const PATTERN_INDEX_BITS: u32 = 20;
const TARGET_INDEX_BITS: u32 = 12;
const RETURN_DEPTH: usize = 32;

/// Saturates at `LIMIT` on either side of zero, where it has no opinion.
#[derive(Clone, Copy, Default)]
struct Counter<const LIMIT: i8>(i8);

impl<const LIMIT: i8> Counter<LIMIT> {
    fn opinion(self) -> Option<bool> {
        (self.0 != 0).then_some(self.0 > 0)
    }

    fn learn(&mut self, outcome: bool) {
        self.0 = (self.0 + 2 * i8::from(outcome) - 1).clamp(-LIMIT, LIMIT);
    }
}

#[derive(Clone, Copy, Default)]
struct Branch {
    bias: Counter<2>,
    trusts_history: Counter<8>,
}

/// The branch predictor of every timing model.
pub struct BranchPredictor {
    /// The latest outcomes, the newest in the lowest bit.
    history: u64,
    branches: Vec<Branch>,
    patterns: Vec<Counter<2>>,
    targets: Vec<u64>,
    /// A ring, so that a deep recursion loses its oldest entries.
    returns: [u64; RETURN_DEPTH],
    depth: usize,
}

impl Default for BranchPredictor {
    fn default() -> BranchPredictor {
        BranchPredictor {
            history: 0,
            branches: vec![Branch::default(); 1 << BRANCH_INDEX_BITS],
            patterns: vec![Counter::default(); 1 << PATTERN_INDEX_BITS],
            targets: vec![0; 1 << TARGET_INDEX_BITS],
            returns: [0; RETURN_DEPTH],
            depth: 0,
        }
    }
}

/// Fibonacci hashing into this many bits.
fn hash(value: u64, bits: u32) -> usize {
    (value.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - bits)) as usize
}

impl BranchPredictor {
    /// Learns which way the conditional branch with this number went, and tells whether that came
    /// as a surprise.
    #[inline(always)]
    pub fn mispredicts(&mut self, number: u32, is_taken: bool) -> bool {
        let context = (self.history % (1 << HISTORY_BITS)) << 32 | u64::from(number);
        let pattern = &mut self.patterns[hash(context, PATTERN_INDEX_BITS)];
        let branch = &mut self.branches[number as usize % (1 << BRANCH_INDEX_BITS)];
        let by_bias = branch.bias.opinion().unwrap_or(false);
        let by_history = pattern.opinion().unwrap_or(by_bias);
        let guess = match branch.trusts_history.opinion() {
            Some(false) => by_bias,
            _ => by_history,
        };
        if by_bias != by_history {
            branch.trusts_history.learn(by_history == is_taken);
        }
        branch.bias.learn(is_taken);
        pattern.learn(is_taken);
        self.history = self.history << 1 | u64::from(is_taken);
        guess != is_taken
    }

    /// The same for any instruction, which was followed by the one at `next`.
    #[inline(always)]
    pub(super) fn misses(&mut self, inst: &Inst, next: u64) -> bool {
        match inst.transfer {
            Transfer::None | Transfer::Jump => false,
            Transfer::Conditional => {
                self.mispredicts(inst.address / 2, next != inst.next_address())
            }
            Transfer::Call => {
                self.depth = (self.depth + 1) % RETURN_DEPTH;
                self.returns[self.depth] = inst.next_address();
                false
            }
            Transfer::Return => {
                let guess = self.returns[self.depth];
                self.depth = (self.depth + RETURN_DEPTH - 1) % RETURN_DEPTH;
                guess != next
            }
            Transfer::Indirect => {
                let slot = (u64::from(inst.address / 2) ^ self.history) % (1 << TARGET_INDEX_BITS);
                self.history = self.history << 3 | hash(next, 3) as u64;
                std::mem::replace(&mut self.targets[slot as usize], next) != next
            }
        }
    }
}
