//! `dse`: removes stores that change nothing, or that nothing can see.
//!
//! A store changes nothing if the location is known to hold its value already. It is unseen if it is
//! to a local object that is never read, or if every path from it overwrites the location, or ends
//! the object's life, before reading it.

use super::{MemoryIndex, Point};
use crate::analysis::{Location, Object, PointsTo};
use crate::ir::{Block, Effect, Function, Inst, InstData};
use crate::pass::Context;
use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

/// The most blocks and accesses looked at after one store.
const SEARCH_BUDGET: u32 = 100;

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    let tree = context.dominators(function);
    let memory = MemoryIndex::new(function, context.aliasing(function));
    let mut repeated = FxHashSet::default();
    for (inst, point, location) in memory.repeated(function, tree.reverse_postorder()) {
        let InstData::Store { value, .. } = *function.data(inst) else {
            continue;
        };
        let sources = memory.search(function, point, &location, function.type_of(value));
        if sources.and_then(|it| it.single(function, None)) == Some(value) {
            function.remove_inst(inst);
            context.count("idle stores removed", 1);
        } else {
            repeated.insert(inst);
        }
    }
    let (read, reads_escaped) = objects_read(function, &memory);
    let mut unseen = Vec::new();
    for block in function.blocks() {
        for (index, access) in memory.accesses(block).iter().enumerate() {
            let writes = function.has_inst(access.inst) && is_write(function, access.inst);
            let Some(location) = access.location.as_ref().filter(|_| writes) else {
                continue;
            };
            let is_unread = |it| !read.contains(&it);
            let never_read = is_local(location)
                && location.objects.iter().all(is_unread)
                && !memory.aliasing.may_share(&reads_escaped, &location.objects);
            let after = Point {
                block,
                index: index + 1,
            };
            let may_be_unseen = is_local(location) || repeated.contains(&access.inst);
            if never_read || (may_be_unseen && is_overwritten(function, &memory, after, location)) {
                unseen.push(access.inst);
            }
        }
    }
    context.count("unseen stores removed", unseen.len());
    unseen
        .into_iter()
        .for_each(|store| function.remove_inst(store));
}

fn is_local(location: &Location) -> bool {
    location
        .objects
        .iter()
        .all(|object| matches!(object, Object::Local(_)))
}

/// The locals that are read by name, and the classes of objects through which any other may be.
fn objects_read(function: &Function, memory: &MemoryIndex) -> (FxHashSet<Object>, PointsTo) {
    let mut read = FxHashSet::default();
    for access in function.blocks().flat_map(|block| memory.accesses(block)) {
        match &access.location {
            Some(_) if is_write(function, access.inst) => {}
            Some(location) => read.extend(location.objects.iter()),
            None => read.extend(
                memory
                    .aliasing
                    .effects(function, access.inst)
                    .iter()
                    .flat_map(|it| it.reads.iter()),
            ),
        }
    }
    let mut classes = PointsTo::default();
    classes.extend(
        [Object::Anything, Object::Escaped]
            .into_iter()
            .filter(|it| read.contains(it)),
    );
    (read, classes)
}

/// Whether no path from `start` reads `location` before overwriting it or ending its life.
fn is_overwritten(
    function: &Function,
    memory: &MemoryIndex,
    start: Point,
    location: &Location,
) -> bool {
    let mut budget = SEARCH_BUDGET;
    let mut seen: SmallVec<[Block; 8]> = SmallVec::new();
    let mut open: SmallVec<[Point; 4]> = smallvec![start];
    'paths: while let Some(Point { block, index }) = open.pop() {
        for access in memory.accesses(block)[index..]
            .iter()
            .filter(|it| function.has_inst(it.inst))
        {
            if budget == 0 || memory.aliasing.may_read(function, access.inst, location) {
                return false;
            }
            budget -= 1;
            if is_write(function, access.inst)
                && access
                    .location
                    .as_ref()
                    .is_some_and(|it| it.covers(location))
            {
                continue 'paths;
            }
        }
        // A return ends the life of locals only.
        if function.successors(block).is_empty() && !is_local(location) {
            return false;
        }
        for &next in function.successors(block) {
            // Where the address is computed again, its terms stop meaning this location.
            if budget == 0 || location.depends_on(function, next) {
                return false;
            }
            budget -= 1;
            if !seen.contains(&next) {
                seen.push(next);
                open.push(Point {
                    block: next,
                    index: 0,
                });
            }
        }
    }
    true
}

fn is_write(function: &Function, inst: Inst) -> bool {
    matches!(function.data(inst).effect(), Effect::Writes(_))
}
