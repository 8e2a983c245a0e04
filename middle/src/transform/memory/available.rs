//! Finds the value that a location is known to hold at some point.
//!
//! The search walks backwards along every path, over the accesses and calls alone, until it meets a
//! load or store of the location. It fails at anything that may change the location, and where the
//! address is computed. A budget bounds it: a value from further away would cost a register for
//! longer than the load costs.

use crate::analysis::{Alias, Aliasing, Location};
use crate::ir::{Block, Constant, Effect, Function, Inst, InstData, Type, Value};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use std::rc::Rc;

/// The most blocks and accesses that one search looks at.
const SEARCH_BUDGET: u32 = 150;

/// The accesses and calls of each block, in order.
pub(crate) struct MemoryIndex {
    pub(crate) aliasing: Aliasing,
    blocks: SecondaryMap<Block, Vec<Access>>,
    /// What each removed load was replaced by.
    replaced: FxHashMap<Value, Value>,
}

#[derive(Clone)]
pub(crate) struct Access {
    pub(crate) inst: Inst,
    /// A call has none.
    pub(crate) location: Option<Rc<Location>>,
    /// The value that was loaded or stored.
    value: Option<Value>,
    is_load: bool,
}

/// A point in a block: before the access with this index.
#[derive(Clone, Copy)]
pub(crate) struct Point {
    pub(crate) block: Block,
    pub(crate) index: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Content {
    Value(Value),
    Zero,
    /// Whatever the location held on entry to the block.
    Inherited,
}

/// Where a location's value comes from on each path to a point.
pub(crate) struct Sources {
    ty: Type,
    start: (Block, Content),
    /// What the location holds at the end of each block that was searched.
    at_end: SmallVec<[(Block, Content); 4]>,
}

impl MemoryIndex {
    pub(crate) fn new(function: &Function, aliasing: Aliasing) -> MemoryIndex {
        let mut blocks: SecondaryMap<Block, Vec<Access>> = function.block_map();
        for inst in function.all_insts() {
            let (value, is_load) = match (function.data(inst), function.data(inst).effect()) {
                (InstData::Load { .. }, _) => (function.result(inst), true),
                (&InstData::Store { value, .. }, _) => (Some(value), false),

                (_, Effect::None | Effect::Pinned | Effect::Control) => continue,
                _ => (None, false),
            };
            blocks[function.block_of(inst)].push(Access {
                inst,
                location: aliasing.location(function, inst),
                value,
                is_load,
            });
        }
        MemoryIndex {
            aliasing,
            blocks,
            replaced: FxHashMap::default(),
        }
    }

    pub(crate) fn accesses(&self, block: Block) -> &[Access] {
        &self.blocks[block]
    }

    pub(crate) fn end_of(&self, block: Block) -> Point {
        Point {
            block,
            index: self.blocks[block].len(),
        }
    }

    /// The loads and stores, in the order of `blocks`, whose location some other access names too or
    /// may have cleared. No other is worth a search.
    pub(crate) fn repeated(
        &self,
        function: &Function,
        blocks: &[Block],
    ) -> Vec<(Inst, Point, Rc<Location>)> {
        let located = || {
            blocks.iter().flat_map(|&block| {
                let accesses = self.blocks[block].iter().enumerate();
                accesses.filter_map(move |(index, it)| {
                    Some((it.inst, Point { block, index }, it.location.as_ref()?))
                })
            })
        };
        let is_clear = |inst| matches!(function.data(inst), InstData::Clear { .. });
        let mut mentions: FxHashMap<_, u32> = FxHashMap::default();
        for (inst, _, location) in located() {
            let offset = (!is_clear(inst)).then_some(&location.offset);
            *mentions.entry((location.root, offset)).or_default() += 1;
        }
        let repeated = located().filter(|&(inst, _, it)| {
            !is_clear(inst)
                && (mentions[&(it.root, Some(&it.offset))] > 1
                    || mentions.contains_key(&(it.root, None)))
        });
        repeated
            .map(|(inst, point, location)| (inst, point, location.clone()))
            .collect()
    }

    /// Replaces `load` by `value`. Later searches still find that value where the load was.
    pub(crate) fn replace_load(&mut self, function: &mut Function, load: Inst, value: Value) {
        self.replaced
            .extend(function.result(load).map(|result| (result, value)));
        function.replace_with_value(load, value);
    }

    /// The sources of the value of type `ty` in `location` at `point`, if every path has one.
    pub(crate) fn search(
        &self,
        function: &Function,
        point: Point,
        location: &Location,
        ty: Type,
    ) -> Option<Sources> {
        let mut budget = SEARCH_BUDGET;
        let content = self.scan(function, point, location, ty, &mut budget)?;
        let mut sources = Sources {
            ty,
            start: (point.block, content),
            at_end: SmallVec::new(),
        };
        let mut open: SmallVec<[(Block, Content); 4]> = smallvec![sources.start];
        while let Some((block, content)) = open.pop() {
            if content != Content::Inherited {
                continue;
            }
            // Above where the address is computed, its terms mean another location.
            if block == function.entry() || location.depends_on(function, block) {
                return None;
            }
            for &from in function.predecessors(block) {
                budget = budget.checked_sub(1)?;
                if sources.content_at_end(from).is_none() {
                    let content =
                        self.scan(function, self.end_of(from), location, ty, &mut budget)?;
                    sources.at_end.push((from, content));
                    open.push((from, content));
                }
            }
        }
        Some(sources)
    }

    /// Whether nothing from the start of its block up to `point` touches `location`, or may keep
    /// control from getting there.
    pub(crate) fn is_untouched(
        &self,
        function: &Function,
        point: Point,
        location: &Location,
        ty: Type,
    ) -> bool {
        let mut budget = SEARCH_BUDGET;
        let mut callees = self.blocks[point.block][..point.index]
            .iter()
            .filter_map(|it| function.data(it.inst).callee());
        self.scan(function, point, location, ty, &mut budget) == Some(Content::Inherited)
            && callees.all(|it| self.aliasing.program().effects(it).returns())
    }

    fn scan(
        &self,
        function: &Function,
        point: Point,
        location: &Location,
        ty: Type,
        budget: &mut u32,
    ) -> Option<Content> {
        for access in self.blocks[point.block][..point.index].iter().rev() {
            *budget = budget.checked_sub(1)?;
            let Some(other) = &access.location else {
                if self.aliasing.may_write(function, access.inst, location) {
                    return None;
                }
                continue;
            };
            if access.is_load && (other.root != location.root || other.offset != location.offset) {
                continue;
            }
            match (self.aliasing.alias(other, location), access.value) {
                (Alias::No, _) => {}
                (Alias::Must, Some(value)) if function.type_of(value) == ty => {
                    return Some(Content::Value(self.current(value)));
                }
                // Only a clear has a location and no value.
                (_, None) if other.covers(location) => return Some(Content::Zero),
                _ if access.is_load => {}
                _ => return None,
            }
        }
        Some(Content::Inherited)
    }

    fn current(&self, mut value: Value) -> Value {
        while let Some(&replacement) = self.replaced.get(&value) {
            value = replacement;
        }
        value
    }
}

impl Sources {
    /// The value, if it is the same on every path that does not come round from `itself`.
    pub(crate) fn single(&self, function: &mut Function, itself: Option<Value>) -> Option<Value> {
        let all = self
            .at_end
            .iter()
            .chain([&self.start])
            .map(|&(_, content)| content);
        let mut known =
            all.filter(|&it| it != Content::Inherited && Some(it) != itself.map(Content::Value));
        let first = known.next()?;
        known
            .all(|it| it == first)
            .then(|| self.known_value(function, first))?
    }

    /// The value, with phis where paths with different sources meet.
    pub(crate) fn merge(&self, function: &mut Function, load: Inst) -> Value {
        if let Some(value) = self.single(function, None) {
            return value;
        }
        self.value_of(function, self.start, load, &mut FxHashMap::default())
    }

    fn content_at_end(&self, block: Block) -> Option<Content> {
        (self.at_end.iter())
            .find(|&&(at, _)| at == block)
            .map(|&(_, content)| content)
    }

    fn known_value(&self, function: &mut Function, content: Content) -> Option<Value> {
        match content {
            Content::Value(value) => Some(value),
            Content::Zero => Some(function.constant(Constant::zero(self.ty))),
            Content::Inherited => None,
        }
    }

    fn value_of(
        &self,
        function: &mut Function,
        (block, content): (Block, Content),
        load: Inst,
        phis: &mut FxHashMap<Block, Value>,
    ) -> Value {
        if let Some(value) = self
            .known_value(function, content)
            .or(phis.get(&block).copied())
        {
            return value;
        }
        let end_of = |from| {
            (
                from,
                self.content_at_end(from).expect("every path was searched"),
            )
        };
        if let &[from] = function.predecessors(block) {
            return self.value_of(function, end_of(from), load, phis);
        }
        let (phi, merged) = function.add_phi(block, self.ty, function.span(load));
        phis.insert(block, merged);
        for from in function.predecessors(block).to_vec() {
            let input = self.value_of(function, end_of(from), load, phis);
            function.set_phi_input(phi, from, input);
        }
        merged
    }
}
