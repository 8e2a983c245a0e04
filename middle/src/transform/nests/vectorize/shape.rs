//! What each part of a loop's body becomes in a strip.
//!
//! A value is *uniform* if it is the same in every lane, and stays a number. The others are vectors.
//! A block is *masked* if an iteration can get past it without running it.

use super::carried::Carried;
use crate::analysis::{CountedLoop, Nests, Polynomial, Subscripts};
use crate::ir::{Block, Function, Inst, InstData, Type, Value};
use crate::transform::nests::planner::Refusal;
use rustc_hash::{FxHashMap, FxHashSet};

/// The largest body, in instructions.
const MAX_INSTS: usize = 200;
/// Under a mask the first lane's address may be far from the object. With steps up to this, it is
/// still near enough to that of any lane in use for its offset not to wrap.
const MAX_MASKED_STEP: u64 = 4096;

pub(super) struct Shape {
    pub(super) counted: CountedLoop,
    /// The body, definitions before their uses, with each inner loop in one piece.
    pub(super) blocks: Vec<Block>,
    pub(super) inner: Vec<CountedLoop>,
    /// Every phi of the header, the counter included.
    pub(super) carried: Vec<(Inst, Value, Carried)>,
    pub(super) varying: FxHashSet<Value>,
    pub(super) masked: FxHashSet<Block>,
    /// The blocks of the inner loops.
    pub(super) repeated: FxHashSet<Block>,
    /// The loads and stores whose lanes lie evenly.
    pub(super) walks: FxHashMap<Inst, Walk>,
    /// -1 if the first lane runs the last iteration, so that a walk downwards has its lanes side by side. Else 1.
    pub(super) direction: i64,
}

/// The addresses `root + first + step * iteration`, in bytes.
pub(super) struct Walk {
    pub(super) root: Value,
    pub(super) first: Polynomial,
    pub(super) step: Polynomial,
}

impl Shape {
    pub(super) fn new(
        function: &Function,
        nests: &Nests,
        counted: &CountedLoop,
    ) -> Result<Shape, Refusal> {
        let children = nests.loops.children(counted.id).iter();
        let inner = children.map(|&id| match nests.counted(id) {
            _ if !nests.loops.children(id).is_empty() => {
                Err("it has two levels of loops inside it")
            }
            Some(it) if nests.tree.dominates(it.header, counted.latch) => Ok(it.clone()),
            Some(_) => Err("a loop inside it does not run in every iteration"),
            None => Err("a loop inside it has no plain count of iterations"),
        });
        let inner: Vec<CountedLoop> = inner.collect::<Result<_, _>>()?;
        if counted.insts(function).nth(MAX_INSTS).is_some() {
            return Err("it is too large".into());
        }
        let mut shape = Shape {
            counted: counted.clone(),
            blocks: Vec::new(),
            inner,
            carried: Vec::new(),
            varying: FxHashSet::default(),
            masked: FxHashSet::default(),
            repeated: FxHashSet::default(),
            walks: FxHashMap::default(),
            direction: 1,
        };
        for &block in &counted.blocks()[1..] {
            match nests.loops.innermost(block) {
                Some(id) if id == counted.id => shape.blocks.push(block),
                _ => shape.blocks.extend(
                    nests
                        .loops
                        .headed_by(block)
                        .into_iter()
                        .flat_map(|id| nests.loops.blocks(id)),
                ),
            }
        }
        for (phi, value) in function.phis(counted.header) {
            match function.type_of(value) {
                Type::Ptr => {
                    return Err("it carries an address from one iteration to the next".into());
                }
                Type::I1 => {
                    return Err("it carries a truth value from one iteration to the next".into());
                }
                _ => {}
            }
            let carried = Carried::of(function, nests, counted, phi)
                .ok_or("each iteration needs a result of the one before")?;
            shape.carried.push((phi, value, carried));
            shape.varying.insert(value);
        }
        for block in shape.blocks.clone() {
            let home = shape.inner.iter().find(|it| it.contains(block));
            shape.repeated.extend(home.map(|_| block));
            shape.masked.extend(
                (!nests.tree.dominates(block, home.unwrap_or(counted).latch)).then_some(block),
            );
            function
                .insts(block)
                .try_for_each(|inst| shape.classify(function, inst))?;
        }
        if shape
            .inner
            .iter()
            .any(|it| shape.varies(it.start) || shape.varies(it.bound))
        {
            return Err("the loop inside it runs differently in each iteration".into());
        }
        for (phi, _, carried) in &mut shape.carried {
            if matches!(carried, Carried::Last)
                && !shape.varying.contains(&counted.next(function, *phi))
            {
                *carried = Carried::Uniform;
            }
        }
        let walks = function
            .insts_in(&shape.blocks)
            .filter_map(|it| Some((it, shape.walk(function, it)?)));
        shape.walks = walks.collect();
        shape.direction = shape.best_direction(function);
        Ok(shape)
    }

    /// Whether a strip has vectors to fold, and so repeats its body before it does.
    pub(super) fn has_rounds(&self) -> bool {
        self.carried.iter().any(|it| it.2.is_folded())
    }

    /// The header's phi to which `inst` adds in order, if any.
    pub(super) fn ordered_sum_at(&self, inst: Inst) -> Option<Value> {
        let adds = |carried: &Carried| matches!(*carried, Carried::OrderedSum(sum) if sum == inst);
        self.carried.iter().find(|it| adds(&it.2)).map(|it| it.1)
    }

    fn best_direction(&self, function: &Function) -> i64 {
        let is_scatter =
            |it: Inst| function.data(it).writes_or_calls() && !self.walks.contains_key(&it);
        // Stores to offsets that repeat are made in the order of the lanes.
        let needs_order = self.carried.iter().any(|it| it.2.needs_order())
            || function.insts_in(&self.blocks).any(is_scatter);
        let adjacent = self.walks.iter().filter_map(|(&access, walk)| {
            let (step, size) = (walk.step.as_constant()?, function.accessed_bytes(access)?);
            (step.unsigned_abs() == u64::from(size)).then_some(step.signum())
        });
        if !needs_order && adjacent.sum::<i64>() < 0 {
            -1
        } else {
            1
        }
    }

    pub(super) fn varies(&self, value: Value) -> bool {
        self.varying.contains(&value)
    }

    fn classify(&mut self, function: &Function, inst: Inst) -> Result<(), Refusal> {
        let data = function.data(inst);
        let is_lane = |value| {
            function
                .type_of(value)
                .vector()
                .is_some_and(|it| it != Type::VI1)
        };
        let varies = match data {
            InstData::Phi { .. } => self.inner.iter().all(|it| it.phi != inst),
            InstData::Load { .. } if self.masked.contains(&function.block_of(inst)) => true,
            _ => data.operands().any(|it| self.varies(it)),
        };
        let result = function.result(inst);
        let is_supported = match *data {
            InstData::Jump { .. } | InstData::Branch { .. } => true,
            InstData::Store { value, .. } => is_lane(value),
            InstData::Load { .. } if !varies => true,
            _ if data.is_pure() && !varies => true,
            // A subscript becomes offsets of 32 bits, which only an access can take.
            InstData::Elem { .. } => result.is_some_and(|it| {
                let takes_offsets = |user| {
                    function.accessed_type(user).is_some()
                        || matches!(function.data(user), InstData::Elem { .. })
                };
                function.as_subscript(it).is_some() && function.users(it).all(takes_offsets)
            }),
            InstData::Binary { .. } => true,
            InstData::Compare { lhs, .. } => is_lane(lhs),
            InstData::Unary { op, .. } => op.has_lanes(),
            InstData::Load { .. } | InstData::Select { .. } | InstData::Phi { .. } => {
                result.is_some_and(is_lane)
            }
            _ => false,
        };
        self.varying.extend(result.filter(|_| varies));
        let reason = match data {
            _ if is_supported => return Ok(()),
            InstData::Elem { .. } | InstData::PtrAdd { .. } => {
                "each lane would need an address of its own for"
            }
            _ => "there is no vector form of",
        };
        Err(Refusal::at(reason, function, inst))
    }

    /// How the lanes of a load or a store lie, if evenly.
    fn walk(&self, function: &Function, access: Inst) -> Option<Walk> {
        let subscripts = Subscripts::of(function, function.data(access).accessed_address()?);
        let root = subscripts.root;
        let first = subscripts.offset(|it| Polynomial::of(function, it));
        let (mut step, mut rest) = (Polynomial::default(), first.clone());
        for (_, value, carried) in &self.carried {
            if let Carried::Induction(added) = carried {
                let factor;
                (factor, rest) = rest.divided_by(*value);
                step = step
                    + &factor
                        .times(added)
                        .filter(|_| !factor.atoms().any(|it| self.varies(it)))?;
            }
        }
        let is_near = !self.masked.contains(&function.block_of(access))
            || step
                .as_constant()
                .is_some_and(|it| it.unsigned_abs() <= MAX_MASKED_STEP);
        (is_near && !rest.atoms().any(|it| self.varies(it))).then_some(Walk { root, first, step })
    }
}
