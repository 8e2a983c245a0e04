//! The places where an `i32` is extended to 64 bits, in families whose members are a constant apart.
//!
//! Unless a member wraps, its extension is that of the least member plus their distance. A family then needs one
//! extension, and the distances become the offsets of loads and stores.

use crate::analysis::{Polynomial, Range};
use crate::ir::{BinaryOp, Builder, Function, Inst, InstData, Type, UnaryOp, Value};
use crate::transform::support::expand;
use rustc_hash::FxHashMap;

/// The furthest that a member is from the first. More would not fit in an offset anyway.
const MAX_DISTANCE: u64 = 1 << 12;

/// An extension, or an `elem` that is not known to stay within its object.
#[derive(Clone, Copy)]
pub(super) struct Site {
    pub(super) inst: Inst,
    pub(super) narrow: Value,
    /// `sext` or `zext`.
    pub(super) op: UnaryOp,
}

pub(super) struct Family {
    pub(super) op: UnaryOp,
    /// Any member, modulo 2³².
    pub(super) origin: Polynomial,
    /// Each with its distance from that.
    pub(super) members: Vec<(Site, i64)>,
}

impl Site {
    pub(super) fn at(function: &Function, inst: Inst) -> Option<Site> {
        let result = function.result(inst)?;
        let feeds_address = || {
            function.users(result).any(|it| match *function.data(it) {
                InstData::Binary { op, .. } => {
                    matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul)
                }
                ref data => matches!(data, InstData::PtrAdd { .. }),
            })
        };
        let (narrow, op) = match *function.data(inst) {
            InstData::Elem { index, .. } if function.as_subscript(result).is_none() => {
                (index, UnaryOp::SExt)
            }
            InstData::Unary {
                op: op @ (UnaryOp::SExt | UnaryOp::ZExt),
                operand,
                ..
            } if feeds_address() => (operand, op),
            _ => return None,
        };
        (function.type_of(narrow) == Type::I32 && function.as_constant(narrow).is_none())
            .then_some(Site { inst, narrow, op })
    }

    /// The instructions that it is likely to save if it needs neither its sum nor its extension.
    pub(super) fn saving(self) -> f32 {
        if self.op == UnaryOp::ZExt { 4.0 } else { 2.0 }
    }

    /// Makes it use `wide + distance` as its extension. Gives what that is to replace, and by what.
    pub(super) fn rewrite(
        self,
        function: &mut Function,
        wide: Value,
        distance: i64,
    ) -> (Value, Value) {
        let old = function.result(self.inst).expect("a site has a result");
        let step = function.as_displacement(old);
        let builder = &mut Builder::before(function, self.inst);
        let Some(step) = step else {
            return (old, builder.binary_with(BinaryOp::Add, wide, distance));
        };
        let offset = builder.binary_with(BinaryOp::Mul, wide, step.stride.into());
        let (address, rest) = (
            builder.ptr_add(step.base, offset),
            builder.constant(distance * i64::from(step.stride)),
        );
        (old, builder.ptr_add(address, rest))
    }
}

impl Family {
    /// Sorts `sites` into families, given the polynomial of each.
    pub(super) fn gather(sites: impl Iterator<Item = (Site, Polynomial)>) -> Vec<Family> {
        let mut families: Vec<Family> = Vec::new();
        let mut latest: FxHashMap<(UnaryOp, Polynomial), usize> = FxHashMap::default();
        for (site, own) in sites {
            let index = latest
                .entry((site.op, own.without_constant()))
                .or_insert(families.len());
            let distance = families
                .get(*index)
                .and_then(|it| own.distance_from(&it.origin));
            match distance.filter(|it| it.unsigned_abs() <= MAX_DISTANCE) {
                Some(distance) => families[*index].members.push((site, distance)),
                None => {
                    *index = families.len();
                    families.push(Family {
                        op: site.op,
                        origin: own,
                        members: vec![(site, 0)],
                    });
                }
            }
        }
        families
    }

    /// The least and the greatest distance.
    pub(super) fn ends(&self) -> (i64, i64) {
        let distances = self.members.iter().map(|it| it.1);
        (
            distances.clone().min().unwrap_or(0),
            distances.max().unwrap_or(0),
        )
    }

    /// Whether each `i32` of `range`, moved by `distance`, has the extension of the unmoved one, moved as far.
    pub(super) fn keeps(&self, range: Range, distance: i64) -> bool {
        let least = if self.op == UnaryOp::ZExt {
            0
        } else {
            i32::MIN.into()
        };
        let most = if self.op == UnaryOp::ZExt {
            u32::MAX.into()
        } else {
            i32::MAX.into()
        };
        let fits = |end: i64| (least..=most).contains(&(end + distance));
        distance == 0 || (range.min() >= least && fits(range.min()) && fits(range.max()))
    }

    /// Emits the extension of the member at `distance`.
    pub(super) fn emit(
        &self,
        builder: &mut Builder<'_>,
        origin: &Polynomial,
        distance: i64,
    ) -> Value {
        let narrow = expand(builder, &(origin.clone() + &distance.into()), Type::I32);
        builder.unary(self.op, Type::I64, narrow)
    }

    /// Emits a number that is under 2³², unsigned, exactly if `wide + spread` is the extension of some `i32`.
    pub(super) fn emit_excess(&self, builder: &mut Builder<'_>, wide: Value, spread: i64) -> Value {
        let bias = if self.op == UnaryOp::ZExt { 0 } else { 1 << 31 };
        builder.binary_with(BinaryOp::Add, wide, bias + spread)
    }
}
