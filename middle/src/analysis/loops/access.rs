//! The subscripts of an access, as polynomials in the iterations of the loops around it.
//!
//! A counter is replaced by `start + step * iteration`, and its value then stands for the iteration,
//! counted from zero. So every loop goes upwards, and a start such as `j = i + 1` shows in the subscript.

use super::{CountedLoop, Nests};
use crate::analysis::{Loop, PointsTo, Polynomial, Ranges, Subscripts};
use crate::ir::{Block, Function, Inst, Type, Value};
use smallvec::SmallVec;

/// The loops whose iterations are compared. What is defined outside them is invariant.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    /// The function.
    pub function: &'a Function,
    /// Its counted loops.
    pub nests: &'a Nests,
    /// Its ranges.
    pub ranges: &'a Ranges,
    /// One nest, or two that run one after the other.
    pub tops: &'a [&'a CountedLoop],
}

impl Scope<'_> {
    /// Whether `value` is defined outside all of them.
    pub fn is_invariant(&self, value: Value) -> bool {
        self.tops
            .iter()
            .all(|top| top.is_invariant(self.function, value))
    }
}

/// The sum of all the subscripts of one stride.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Dimension {
    /// The sum.
    pub index: Polynomial,
    /// The bytes for each unit of it.
    pub stride: u32,
    /// The index is within `0..extent`, if that is known.
    pub extent: Option<u32>,
}

/// A load, store or clear within a [`Scope`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Access {
    /// The instruction.
    pub inst: Inst,
    /// Its block.
    pub block: Block,
    /// Whether it writes.
    pub is_write: bool,
    /// The loop of the scope that holds it.
    pub top: Loop,
    /// The address that its subscripts start from.
    pub root: Value,
    /// What that may point into.
    pub objects: PointsTo,
    /// Widest stride first.
    pub subscripts: SmallVec<[Dimension; 2]>,
    /// Whether they are known to keep it less than 2³¹ bytes from the root.
    pub is_confined: bool,
    /// How many bytes it touches.
    pub size: u32,
    /// The counters that stand for iterations, each with the last iteration that there can be.
    pub iterations: SmallVec<[(Value, i64); 4]>,
}

impl Access {
    pub(super) fn new(scope: Scope<'_>, top: Loop, inst: Inst) -> Option<Access> {
        let Scope {
            function,
            nests,
            ranges,
            ..
        } = scope;
        let address = function.data(inst).accessed_address()?;
        let block = function.block_of(inst);
        let Subscripts {
            mut root,
            mut steps,
        } = Subscripts::of(function, address);
        let is_confined = !steps.is_empty();
        // Even with no fact, two `elem`s of one base and stride meet only if their indices are equal.
        if let Some(step) = function
            .as_displacement(address)
            .filter(|it| !is_confined && function.type_of(it.index) == Type::I32)
        {
            root = step.base;
            steps.push(step);
        }
        let around: SmallVec<[&CountedLoop; 4]> = nests
            .up_to(block, top)
            .filter_map(|id| nests.counted(id))
            .collect();
        let mut subscripts: SmallVec<[Dimension; 2]> = SmallVec::new();
        for step in steps {
            let own_extent = function
                .as_integer(step.index)
                .and_then(|it| u32::try_from(it + 1).ok());
            let (stride, extent) = (
                step.stride,
                own_extent
                    .filter(|&it| it > 0)
                    .or(step.extent.filter(|_| is_confined)),
            );
            let index = in_iterations(function, &around, step.index)
                .unwrap_or_else(|| Polynomial::atom(address));
            match subscripts.iter_mut().find(|it| it.stride == stride) {
                Some(same) => (same.index, same.extent) = (index + &same.index, None),
                None => subscripts.push(Dimension {
                    index,
                    stride,
                    extent,
                }),
            }
        }
        subscripts.sort_by_key(|it| std::cmp::Reverse(it.stride));
        let last = |it: &&CountedLoop| {
            (
                it.counter,
                (it.most_iterations(function, ranges) - 1).max(0),
            )
        };
        Some(Access {
            inst,
            block,
            top,
            root,
            subscripts,
            is_confined,
            is_write: function.data(inst).writes_or_calls(),
            objects: PointsTo::of(function, root),
            size: function.accessed_bytes(inst)?,
            iterations: around.iter().map(last).collect(),
        })
    }

    /// The last iteration that `atom` can be, if it stands for an iteration.
    pub fn last_iteration(&self, atom: Value) -> Option<i64> {
        self.iterations
            .iter()
            .find(|it| it.0 == atom)
            .map(|it| it.1)
    }

    /// A number that the subscript stays below without being negative, from its dimension or else
    /// from its loops: the first subscript of a parameter has none, even once it is known to be a row.
    pub fn extent_of(&self, subscript: &Dimension) -> Option<u32> {
        subscript.extent.or_else(|| {
            let start = i128::from(subscript.index.constant_term());
            let (mut least, mut most) = (start, start);
            for (atoms, factor) in subscript.index.terms() {
                let last = self.last_iteration(atoms[0]).filter(|_| atoms.len() == 1)?;
                let travel = i128::from(factor) * i128::from(last);
                (least, most) = (least + travel.min(0), most + travel.max(0));
            }
            (least >= 0 && most <= i32::MAX.into()).then(|| most as u32 + 1)
        })
    }

    /// The distance in bytes from the root.
    pub fn offset(&self) -> Polynomial {
        let add = |sum, it: &Dimension| sum + &it.index.scaled(it.stride.into());
        self.subscripts.iter().fold(Polynomial::default(), add)
    }
}

/// `around` is innermost first, since the start of a loop may name the counters of those outside.
fn in_iterations(function: &Function, around: &[&CountedLoop], index: Value) -> Option<Polynomial> {
    let mut index = Polynomial::of(function, index);
    for counted in around {
        let counts_iterations = counted.step == 1 && function.as_integer(counted.start) == Some(0);
        if !counts_iterations && index.atoms().any(|it| it == counted.counter) {
            let value = Polynomial::atom(counted.counter).scaled(counted.step)
                + &Polynomial::of(function, counted.start);
            index = index.substitute(|atom| match atom == counted.counter {
                true => Some(value.clone()),
                false => Some(Polynomial::atom(atom)),
            })?;
        }
    }
    Some(index)
}
