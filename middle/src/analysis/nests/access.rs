//! The subscripts of an access, as polynomials in the rounds of the loops around it.
//!
//! A counter is replaced by `start + step * round`, and its value then stands for the round, counted
//! from zero. So every loop goes upwards, and a start such as `j = i + 1` shows in the subscript.

use super::{CountedLoop, Nests};
use crate::analysis::{Loop, Origins, Polynomial, Ranges, Subscripts};
use crate::ir::{Block, Function, Inst, InstData, Value};
use smallvec::SmallVec;

/// The loops whose rounds are compared. What is defined outside them is invariant.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    pub(crate) function: &'a Function,
    pub(crate) nests: &'a Nests,
    pub(crate) ranges: &'a Ranges,
    /// One nest, or two that run one after the other.
    pub(crate) tops: &'a [Loop],
}

impl Scope<'_> {
    pub(crate) fn is_invariant(&self, value: Value) -> bool {
        self.tops
            .iter()
            .all(|&top| self.nests.is_invariant(self.function, top, value))
    }
}

/// The sum of all the subscripts of one stride.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Dimension {
    pub(crate) index: Polynomial,
    pub(crate) stride: u32,
    /// The index is within `0..extent`, if that is known.
    pub(crate) extent: Option<u32>,
}

/// A load, store or clear within a [`Scope`].
#[derive(Clone, Debug)]
pub(crate) struct Access {
    pub(crate) inst: Inst,
    pub(crate) block: Block,
    pub(crate) is_write: bool,
    /// The loop of the scope that holds it.
    pub(crate) top: Loop,
    pub(crate) root: Value,
    pub(crate) origins: Origins,
    /// Widest stride first.
    pub(crate) subscripts: SmallVec<[Dimension; 2]>,
    /// Whether it touches exactly the word that the subscripts choose from an invariant root.
    pub(crate) is_element: bool,
    /// The counters that stand for rounds, each with the last round that there can be.
    pub(crate) rounds: SmallVec<[(Value, i64); 4]>,
}

impl Access {
    pub(super) fn new(scope: Scope<'_>, top: Loop, inst: Inst) -> Option<Access> {
        let function = scope.function;
        let (address, block) = (
            function.data(inst).accessed_address()?,
            function.block_of(inst),
        );
        let Subscripts { root, steps } = Subscripts::of(function, address);
        let around: SmallVec<[&CountedLoop; 4]> = scope
            .nests
            .up_to(block, top)
            .filter_map(|id| scope.nests.counted(id))
            .collect();
        let mut subscripts: SmallVec<[Dimension; 2]> = SmallVec::new();
        for step in steps {
            let (index, stride, extent) = (step.index, step.stride, step.extent);
            let own_extent = function
                .as_integer(index)
                .and_then(|it| u32::try_from(it + 1).ok());
            let extent = own_extent.filter(|&it| it > 0).or(extent);
            let index =
                in_rounds(function, &around, index).unwrap_or_else(|| Polynomial::atom(address));
            match subscripts.iter_mut().find(|it| it.stride == stride) {
                Some(same) => {
                    *same = Dimension {
                        index: index + &same.index,
                        stride,
                        extent: None,
                    }
                }
                None => subscripts.push(Dimension {
                    index,
                    stride,
                    extent,
                }),
            }
        }
        subscripts.sort_by_key(|it| std::cmp::Reverse(it.stride));
        let ty = match *function.data(inst) {
            InstData::Load { ty, .. } => Some(ty),
            InstData::Store { value, .. } => Some(function.type_of(value)),
            _ => None,
        };
        Some(Access {
            inst,
            block,
            is_write: function.result(inst).is_none(),
            top,
            root,
            origins: Origins::of(function, root),
            is_element: ty.is_some_and(|it| it.bytes() == 4)
                && scope.is_invariant(root)
                && subscripts.iter().all(|it| it.stride >= 4),
            subscripts,
            rounds: around
                .iter()
                .map(|it| {
                    (
                        it.counter,
                        (it.most_rounds(function, scope.ranges) - 1).max(0),
                    )
                })
                .collect(),
        })
    }

    /// The last round that `atom` can be, if it stands for a round.
    pub(crate) fn last_round(&self, atom: Value) -> Option<i64> {
        self.rounds.iter().find(|it| it.0 == atom).map(|it| it.1)
    }

    /// A number that the subscript stays below without being negative, from its dimension or else
    /// from its loops: the first subscript of a parameter has none, even once it is known to be a row.
    pub(crate) fn extent_of(&self, subscript: &Dimension) -> Option<u32> {
        subscript.extent.or_else(|| {
            let start = i128::from(subscript.index.constant_term());
            let (mut least, mut most) = (start, start);
            for (atoms, factor) in subscript.index.terms() {
                let last = self.last_round(atoms[0]).filter(|_| atoms.len() == 1)?;
                let travel = i128::from(factor) * i128::from(last);
                (least, most) = (least + travel.min(0), most + travel.max(0));
            }
            (least >= 0 && most <= i32::MAX.into()).then_some(most as u32 + 1)
        })
    }

    /// The distance in bytes from the root.
    pub(crate) fn offset(&self) -> Polynomial {
        let mut offset = Polynomial::default();
        self.subscripts
            .iter()
            .for_each(|it| offset.add_scaled(&it.index, it.stride as i32));
        offset
    }
}

/// `around` is innermost first, since the start of a loop may name the counters of those outside.
fn in_rounds(function: &Function, around: &[&CountedLoop], index: Value) -> Option<Polynomial> {
    around
        .iter()
        .try_fold(Polynomial::of(function, index), |index, counted| {
            let is_already_round =
                counted.step == 1 && function.as_integer(counted.start) == Some(0);
            if is_already_round || index.atoms().all(|it| it != counted.counter) {
                return Some(index);
            }
            let value = Polynomial::atom(counted.counter).scaled(counted.step)
                + &Polynomial::of(function, counted.start);
            index.substitute(|atom| {
                Some(if atom == counted.counter {
                    value.clone()
                } else {
                    Polynomial::atom(atom)
                })
            })
        })
}
