//! Turns the affine addresses of a nest into subscripts that count from zero.
//!
//! Accesses that differ by some rows and columns share a *window*, whose base is the lowest of their
//! addresses. So an object may be of any size, as long as one nest covers less than 2 GB of it.
//!
//! The steps that the loops take through an array are taken for the lengths of its rows (*delinearisation*).
//! If those are constants, each may get a subscript of its own, which lets the dependence analysis compare
//! columns. Unless the loops are known to keep to the rows, that is a guess for the test before the nest to
//! check, and is made only for an array that is written.

use super::nest::{Nest, is_address};
use super::test::root_of;
use crate::analysis::{Polynomial, object_size};
use crate::ir::{Function, Inst, MAX_OBJECT_BYTES, Module, Value};

/// Accesses that are more rows apart than this, of a length that is not known, get windows of their own.
const MAX_ROWS_APART: u64 = 8;

/// An access to the address `first + size * (step * iteration + ...)`.
pub(super) struct Walk {
    pub(super) access: Inst,
    root: Value,
    pub(super) size: i64,
    first: Polynomial,
    /// For each loop of the nest, in elements.
    pub(super) steps: Vec<Polynomial>,
    /// Whether it may be skipped, and so be out of range in some iterations.
    is_conditional: bool,
}

pub(super) struct Window {
    pub(super) base: Polynomial,
    /// The stride and the extent of each subscript, widest first.
    pub(super) dimensions: Vec<(u32, u32)>,
    /// Each access, with an index for each of those.
    pub(super) accesses: Vec<(Inst, Vec<Polynomial>)>,
}

/// A walk, in terms of rows of each length.
struct Placed<'w> {
    walk: &'w Walk,
    /// Its lowest address, but for `offsets`.
    origin: Polynomial,
    /// For each length, how many rows the loops have taken it from there.
    travels: Vec<Polynomial>,
    offsets: Vec<i64>,
}

impl Window {
    /// Shortens the first extent if the base starts an object of a known size. That needs no test, as no
    /// access leaves its object.
    pub(super) fn keep_to_object(&mut self, function: &Function, module: &Module) {
        let start = self
            .base
            .atoms()
            .next()
            .filter(|&it| is_address(function, it) && self.base == Polynomial::atom(it));
        if let Some(size) = start.and_then(|it| object_size(function, module, it)) {
            let (stride, extent) = &mut self.dimensions[0];
            *extent = (size as u32).div_ceil(*stride).clamp(1, *extent);
        }
    }
}

impl Walk {
    pub(super) fn of(
        function: &Function,
        nest: &mut Nest,
        access: Inst,
        is_conditional: bool,
    ) -> Option<Walk> {
        let size = function.accessed_type(access)?.bytes().into();
        let address = function.data(access).accessed_address()?;
        let mut first = nest.form(function, address, function.block_of(access))?;
        let (root, mut steps) = (root_of(function, &first)?, Vec::new());
        for level in &nest.levels {
            let bytes;
            (bytes, first) = first.divided_by(level.iteration);
            let is_steady = |it: &Polynomial| {
                nest.is_fixed(function, it) && i32::try_from(it.constant_term()).is_ok()
            };
            steps.push(bytes.exact_quotient(size).filter(is_steady)?);
        }
        i32::try_from(first.constant_term()).ok()?;
        Some(Walk {
            access,
            root,
            size,
            first,
            steps,
            is_conditional,
        })
    }

    pub(super) fn moves(&self) -> bool {
        self.steps.iter().any(|it| it.leading_sign() != 0)
    }

    fn placed(&self, nest: &Nest, lengths: &[Polynomial]) -> Option<Placed<'_>> {
        let mut placed = Placed {
            walk: self,
            origin: self.first.clone(),
            travels: Vec::new(),
            offsets: Vec::new(),
        };
        let mut lowering = Polynomial::default();
        for length in lengths {
            let (row, mut travel) = (length.scaled(self.size), Polynomial::default());
            for (level, step) in nest.levels.iter().zip(&self.steps) {
                let last = level.count.clone() - &1.into();
                if step == length {
                    travel = travel + &Polynomial::atom(level.iteration);
                } else if step.scaled(-1) == *length {
                    travel = travel + &last - &Polynomial::atom(level.iteration);
                    lowering = lowering + &row.times(&last)?;
                }
            }
            let offset = rows_in(&placed.origin, &row);
            placed.origin.add_scaled(&row, -offset);
            placed.travels.push(travel);
            placed.offsets.push(offset);
        }
        placed.origin.add_scaled(&lowering, -1);
        Some(placed)
    }
}

/// About how many times `row` is in `bytes`. Any answer is right, as the rest stays in the origin.
fn rows_in(bytes: &Polynomial, row: &Polynomial) -> i64 {
    let Some((atoms, factor)) = row.terms().next() else {
        let row = row.constant_term();
        return (bytes.constant_term().wrapping_add(row / 2)).div_euclid(row);
    };
    let same = bytes.terms().find(|it| it.0 == atoms);
    let rows = same.and_then(|it| it.1.checked_div(factor));
    rows.filter(|it| it.unsigned_abs() <= MAX_ROWS_APART)
        .unwrap_or(0)
}

/// The windows of `walks`. One in which nothing moves is left out.
pub(super) fn windows(function: &Function, nest: &Nest, walks: &[Walk]) -> Option<Vec<Window>> {
    let mut windows = Vec::new();
    for family in grouped(walks.iter(), |it| (it.root, it.size)) {
        let mut lengths = vec![Polynomial::from(1)];
        for step in family.iter().flat_map(|it| &it.steps) {
            let length = step.scaled(step.leading_sign());
            if step.leading_sign() != 0 && !lengths.contains(&length) {
                lengths.push(length);
            }
        }
        lengths.sort_by_key(|it| it.as_constant().map(std::cmp::Reverse));
        let is_written = family
            .iter()
            .any(|it| function.data(it.access).writes_or_calls());
        let placed: Vec<Placed<'_>> = family
            .iter()
            .map(|it| it.placed(nest, &lengths))
            .collect::<Option<_>>()?;
        for members in grouped(placed.iter(), |it| it.origin.clone()) {
            if members.iter().any(|it| it.walk.moves()) {
                let has_rows = keeps_to_rows(nest, &members, &lengths)
                    || (is_written && seems_to_keep_to_rows(&members));
                windows.push(window(&members, &lengths, has_rows)?);
            }
        }
    }
    Some(windows)
}

/// Whether the columns are known to stay within their rows.
fn keeps_to_rows(nest: &Nest, members: &[&Placed<'_>], lengths: &[Polynomial]) -> bool {
    let fits = |member: &Placed<'_>, at: usize| {
        let first = members.iter().map(|it| it.offsets[at]).min()?;
        let mut last = member.offsets[at] - first;
        for level in
            (nest.levels.iter()).filter(|it| member.travels[at].coefficient(it.iteration) != 0)
        {
            last = last.checked_add(level.count.as_constant()? - 1)?;
        }
        Some(last < lengths[at - 1].as_constant()? / lengths[at].as_constant()?)
    };
    members
        .iter()
        .all(|it| (1..lengths.len()).all(|at| fits(it, at) == Some(true)))
}

/// Whether the test that columns stay within their rows is likely to pass.
fn seems_to_keep_to_rows(members: &[&Placed<'_>]) -> bool {
    let moves = |travels: &[Polynomial]| {
        travels
            .iter()
            .filter(|it| it.as_constant().is_none())
            .count()
    };
    let are_aligned = members
        .iter()
        .all(|it| it.offsets[1..] == members[0].offsets[1..]);
    // A neighbour that is only visited away from the edge would count as being past it.
    (are_aligned || !members.iter().any(|it| it.walk.is_conditional))
        && (members.iter().any(|it| moves(&it.travels) > 1)
            || members.iter().all(|it| moves(&it.travels[1..]) == 0))
}

fn window(members: &[&Placed<'_>], lengths: &[Polynomial], has_rows: bool) -> Option<Window> {
    let size = members[0].walk.size;
    let least: Vec<i64> = (0..lengths.len())
        .filter_map(|at| members.iter().map(|it| it.offsets[at]).min())
        .collect();
    let mut base = members[0].origin.clone();
    for (length, &rows) in lengths.iter().zip(&least) {
        base.add_scaled(&length.scaled(size), rows);
    }
    let rows = has_rows.then(|| dimensions(lengths, size)).flatten();
    let mut accesses = Vec::new();
    for member in members {
        let offsets = member
            .offsets
            .iter()
            .zip(&least)
            .map(|(own, least)| Polynomial::from(own.wrapping_sub(*least)));
        let mut indices: Vec<Polynomial> = offsets
            .zip(&member.travels)
            .map(|(it, travel)| it + travel)
            .collect();
        if rows.is_none() {
            let mut parts = indices.iter().zip(lengths);
            indices = vec![
                parts.try_fold(Polynomial::default(), |sum, (index, length)| {
                    Some(sum + &index.times(length)?)
                })?,
            ];
        }
        accesses.push((member.walk.access, indices));
    }
    let dimensions = rows.or_else(|| dimensions(&[1.into()], size))?;
    Some(Window {
        base,
        dimensions,
        accesses,
    })
}

/// The stride and the extent for each of `lengths`, if they are constants and each holds the next.
fn dimensions(lengths: &[Polynomial], size: i64) -> Option<Vec<(u32, u32)>> {
    let mut room = MAX_OBJECT_BYTES as u32;
    let dimension = |length: &Polynomial| {
        let stride = u32::try_from(length.as_constant()? * size).ok()?;
        let extent = std::mem::replace(&mut room, stride) / stride;
        (extent > 1).then_some((stride, extent))
    };
    lengths.iter().map(dimension).collect()
}

/// The items that have each key, in the order of their first.
fn grouped<T, K: PartialEq>(items: impl Iterator<Item = T>, key: impl Fn(&T) -> K) -> Vec<Vec<T>> {
    let mut groups: Vec<Vec<T>> = Vec::new();
    for item in items {
        match groups.iter_mut().find(|it| key(&it[0]) == key(&item)) {
            Some(group) => group.push(item),
            None => groups.push(vec![item]),
        }
    }
    groups
}
