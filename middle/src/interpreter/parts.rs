//! The calls that are divided into [parts](crate::ir::Intrinsic::Part), which run here one after another.
//!
//! Only the parts of the outermost call are watched for races, as only those run at once in compiled code.

use super::Memory;

struct Division {
    /// How many callers its function has.
    depth: usize,
    part: u32,
    count: u32,
}

/// Those under way, outermost first.
#[derive(Default)]
pub(super) struct Divisions(Vec<Division>);

impl Divisions {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The part that the call at `depth` is, if it is one.
    pub(super) fn part_at(&self, depth: usize) -> Option<u32> {
        self.0
            .last()
            .filter(|it| it.depth == depth)
            .map(|it| it.part)
    }

    /// Divides the call at `depth`. No part has begun.
    pub(super) fn divide(&mut self, depth: usize, count: u32) {
        self.0.push(Division {
            depth,
            part: u32::MAX,
            count,
        });
    }

    /// Whether the call at `depth`, which has ended, is to be made again for another part.
    pub(super) fn repeats(&mut self, depth: usize, memory: &mut Memory) -> bool {
        let is_outermost = self.0.len() == 1;
        let Some(division) = self.0.last_mut().filter(|it| it.depth == depth) else {
            return false;
        };
        division.part = division.part.wrapping_add(1);
        let next = Some(division.part).filter(|&it| it < division.count);
        if is_outermost {
            memory.set_part(next, memory.object_count());
        }
        if next.is_none() {
            self.0.pop();
        }
        next.is_some()
    }
}
