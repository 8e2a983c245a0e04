//! Carries what a checker knows along every path of a function, until nothing changes.

use super::Verdict;
use crate::mir::{Block, Function};
use cranelift_entity::SecondaryMap;

/// `run` takes a state from the start of a block to its end. `meet` keeps of a block's first state
/// only what also holds in one that arrives there; it may never add anything, so this ends.
pub(super) fn follow_paths<S: Clone + PartialEq>(
    function: &Function,
    first: S,
    run: impl Fn(Block, &mut S) -> Verdict,
    meet: impl Fn(Block, &mut S, &S) -> Verdict,
) -> Verdict {
    let mut at_start: SecondaryMap<Block, Option<S>> = SecondaryMap::new();
    let mut pending = vec![function.entry()];
    while let Some(block) = pending.pop() {
        let mut state = at_start[block].as_ref().unwrap_or(&first).clone();
        run(block, &mut state)?;
        for next in function.blocks[block].successors() {
            let mut merged = at_start[next].as_ref().unwrap_or(&state).clone();
            meet(next, &mut merged, &state)?;
            if at_start[next].as_ref() != Some(&merged) {
                at_start[next] = Some(merged);
                pending.push(next);
            }
        }
    }
    Ok(())
}
