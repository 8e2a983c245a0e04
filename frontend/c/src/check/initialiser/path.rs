//! Finds the subobject that each item of a list is for.
//!
//! The *path* is the aggregates around the current subobject, from the one that has the braces
//! inwards. A designator sets the path, a value that is too small for its subobject lengthens it,
//! and running off an aggregate shortens it.

use sysyc_frontend::limits::MAX_OBJECT_BYTES;

use super::log::Log;
use crate::check::{Checked, Checker};
use crate::syntax::ast::{self, Designator};
use crate::typed::ExprId;
use crate::types::{BitField, Length, RecordKind, Type};

#[derive(Clone, Copy)]
pub(super) struct Subobject {
    pub(super) ty: Type,
    pub(super) offset: u64,
    pub(super) bits: Option<BitField>,
}

/// An aggregate on the path, and which of its parts is current.
pub(super) struct Level {
    pub(super) whole: Subobject,
    pub(super) index: u64,
}

/// `[first ... last]`, of which only `first` is read.
pub(super) struct Repeat {
    pub(super) further: u64,
    pub(super) stride: u64,
}

impl Checker<'_, '_> {
    /// The current part of an aggregate, unless it has no more. A scalar in braces is its own one part.
    fn part(&self, level: &mut Level) -> Option<Subobject> {
        let whole = level.whole;
        if let Some((ty, length)) = self.types.element(whole.ty) {
            let offset = whole
                .offset
                .saturating_add(level.index.saturating_mul(self.types.size(ty)?));
            let is_within = !matches!(length, Length::Fixed(length) if level.index >= length);
            return is_within.then_some(Subobject {
                ty,
                offset,
                bits: None,
            });
        }
        let Some(layout) = self.types.layout(whole.ty) else {
            return (level.index == 0).then_some(whole);
        };
        while layout.members.get(level.index as usize)?.is_padding() {
            level.index += 1;
        }
        let member = layout.members[level.index as usize];
        Some(Subobject {
            ty: member.ty,
            offset: whole.offset.saturating_add(member.offset),
            bits: member.bits,
        })
    }

    pub(super) fn advance(&self, path: &mut [Level]) {
        let level = path.last_mut().expect("the path starts at the braces");
        level.index = match self.types.layout(level.whole.ty) {
            Some(layout) if layout.kind == RecordKind::Union => layout.members.len() as u64,
            _ => level.index + 1,
        };
    }

    /// Moves the path to the subobject that takes `value`, or else a list.
    pub(super) fn find_part(
        &mut self,
        path: &mut Vec<Level>,
        value: Option<ExprId>,
    ) -> Checked<Option<Subobject>> {
        loop {
            let Some(part) = path.last_mut().and_then(|it| self.part(it)) else {
                if path.len() == 1 {
                    return Ok(None);
                }
                path.pop();
                self.advance(path);
                continue;
            };
            if part.offset > MAX_OBJECT_BYTES {
                return self.fail(format!("an object may have {MAX_OBJECT_BYTES} bytes"));
            }
            let takes = |it| {
                self.types.is_scalar(part.ty)
                    || self.is_string_for(part.ty, it)
                    || (self.types.record(part.ty).is_some() && self.type_of(it).is(part.ty))
            };
            if value.is_none_or(takes) {
                return Ok(Some(part));
            }
            if self.types.size(part.ty) == Some(0) {
                return self.fail(format!("{} has no room for a value", self.show(part.ty)));
            }
            path.push(Level {
                whole: part,
                index: 0,
            });
        }
    }

    /// Points the path where the designators say. Gives their ranges, each with its depth on the path.
    pub(super) fn designate(
        &mut self,
        log: &mut Log,
        path: &mut Vec<Level>,
        designators: &[Designator],
    ) -> Checked<Vec<(usize, Repeat)>> {
        let mut repeats = Vec::new();
        let mut whole = path[0].whole;
        if !designators.is_empty() {
            path.clear();
        }
        for designator in designators {
            match *designator {
                Designator::Index(first, last) => {
                    let (index, repeat) = self.designated_range(whole.ty, first, last)?;
                    repeats.extend((repeat.further > 0).then_some((path.len(), repeat)));
                    whole = self.descend(path, whole, index);
                }
                Designator::Member(name) => {
                    self.find_member(whole.ty, name)?;
                    // The member may be within anonymous ones.
                    while let Some(layout) = self.types.layout(whole.ty).cloned() {
                        let index = layout.names[&name.spelling];
                        let key = (whole.offset, whole.ty);
                        if layout.kind == RecordKind::Union
                            && log.active_members.insert(key, index as u64).unwrap_or(0)
                                != index as u64
                        {
                            self.take_back(log, whole);
                        }
                        whole = self.descend(path, whole, index as u64);
                        if layout.members[index].name.is_some() {
                            break;
                        }
                    }
                }
            }
        }
        Ok(repeats)
    }

    fn descend(&self, path: &mut Vec<Level>, whole: Subobject, index: u64) -> Subobject {
        let mut level = Level { whole, index };
        let part = self.part(&mut level).expect("the designator was checked");
        path.push(level);
        part
    }

    fn designated_range(
        &mut self,
        ty: Type,
        first: ast::ExprId,
        last: Option<ast::ExprId>,
    ) -> Checked<(u64, Repeat)> {
        let site = self.ast.exprs[first].site;
        let Some((element, length)) = self.types.element(ty) else {
            return self.fail_at(site, format!("{} is not an array", self.show(ty)));
        };
        let (first, _) = self.integer_constant(first, "an index")?;
        let last = last.map_or(Ok(first), |it| Ok(self.integer_constant(it, "an index")?.0))?;
        let stride = self.types.size(element).unwrap_or(0);
        let limit = match length {
            Length::Fixed(length) => length.min(MAX_OBJECT_BYTES),
            _ => MAX_OBJECT_BYTES / stride.max(1),
        };
        if first < 0 || last < first || last >= limit.into() {
            return self.fail_at(
                site,
                format!("this designator is outside {}", self.show(ty)),
            );
        }
        Ok((
            first as u64,
            Repeat {
                further: (last - first) as u64,
                stride,
            },
        ))
    }
}
