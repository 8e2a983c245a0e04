//! Initialisers, with designators and with braces left out (C17 6.7.9).
//!
//! A list is read with a *path*: the aggregates around the current subobject, from the one that has
//! the braces inwards. A designator sets the path, a value that is too small for its subobject
//! lengthens it, and running off an aggregate shortens it.
//!
//! What is read goes in a log of writes. Only if these are out of order can one override another,
//! and they are then replayed into a map.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use sysyc_frontend::limits::{MAX_OBJECT_BYTES, with_stack};

use super::{Checked, Checker};
use crate::syntax::ast::{self, Designator};
use crate::typed::*;
use crate::types::{BitField, Integer, Length, RecordKind, Type};

/// How many values the ranges of a unit may repeat. Each takes time and memory, though not text.
const MAX_REPEATED_ENTRIES: u64 = 1 << 22;

/// From this many constants on, a local is copied from a static image: that is less code than the stores.
const MIN_COPIED_ENTRIES: usize = 16;

#[derive(Clone, Copy)]
struct Subobject {
    ty: Type,
    offset: u64,
    bits: Option<BitField>,
}

/// An aggregate on the path, and which of its parts is current.
struct Level {
    whole: Subobject,
    index: u64,
}

/// Gives some bits a value, or else takes back the values within them.
#[derive(Clone, Copy)]
struct Write {
    start: u64,
    end: u64,
    entry: Option<Entry>,
}

#[derive(Default)]
struct Log {
    writes: Vec<Write>,
    /// The member that each union was last given, by the union's offset and type.
    active_members: FxHashMap<(u64, Type), u64>,
}

/// `[first ... last]`, of which only `first` is read.
struct Repeat {
    further: u64,
    stride: u64,
}

impl Checker<'_, '_> {
    /// Also gives the object's type, which the initialiser may have completed.
    pub(super) fn static_initialiser(
        &mut self,
        ty: Type,
        id: ast::InitialiserId,
    ) -> Checked<(Type, Image)> {
        let outer = std::mem::replace(&mut self.wants_constant, true);
        let checked =
            self.initialiser(ty, id)
                .and_then(|(ty, entries)| match self.image(&entries) {
                    Ok(image) => Ok((ty, image)),
                    Err(value) => self.fail_at(
                        self.exprs[value].site,
                        "a static object needs a constant initialiser",
                    ),
                });
        self.wants_constant = outer;
        checked
    }

    pub(super) fn automatic_initialiser(
        &mut self,
        ty: Type,
        id: ast::InitialiserId,
    ) -> Checked<(Type, Initialiser)> {
        let (ty, entries) = self.initialiser(ty, id)?;
        let size = self.object_size(ty)?;
        if entries
            .iter()
            .any(|it| it.bits.is_none() && it.offset + self.value_size(it.value) > size)
        {
            return self.fail("only a static object can initialise a member that has no length");
        }
        let is_dense = entries.len() >= MIN_COPIED_ENTRIES && size <= 16 * entries.len() as u64;
        if let Some(image) = is_dense.then(|| self.image(&entries).ok()).flatten() {
            let model = self.add_data("initial", ty.unqualified(), image, true);
            let model = self.symbol(model);
            return Ok((
                ty,
                vec![Entry {
                    offset: 0,
                    bits: None,
                    value: self.load(model),
                }],
            ));
        }
        Ok((ty, entries))
    }

    fn value_size(&self, value: ExprId) -> u64 {
        self.types.size(self.type_of(value)).unwrap_or(0)
    }

    fn initialiser(
        &mut self,
        mut ty: Type,
        id: ast::InitialiserId,
    ) -> Checked<(Type, Initialiser)> {
        if self.types.has_variable_size(ty) {
            return self.fail("a variable-length array cannot have an initialiser");
        }
        let unbounded = self.types.element(ty).filter(|it| it.1 == Length::Unknown);
        if unbounded.is_none() {
            self.object_size(ty)?;
        }
        let mut log = Log::default();
        let count = self.initialise(
            &mut log,
            Subobject {
                ty,
                offset: 0,
                bits: None,
            },
            id,
        )?;
        if let Some((element, _)) = unbounded {
            ty = self.array_type(element, Length::Fixed(count))?;
            self.object_size(ty)?;
        }
        Ok((ty, replay(log.writes)))
    }

    /// Gives how many elements of an array the initialiser reaches.
    fn initialise(
        &mut self,
        log: &mut Log,
        target: Subobject,
        id: ast::InitialiserId,
    ) -> Checked<u64> {
        match &self.ast.initialisers[id] {
            ast::Initialiser::Expr(expr) => {
                let value = self.expression(*expr)?;
                self.write_value(log, target, value)
            }
            ast::Initialiser::List(site, items) => {
                self.take_back(log, target);
                with_stack(|| self.at(*site, |it| it.list(log, target, items)))
            }
        }
    }

    fn list(
        &mut self,
        log: &mut Log,
        target: Subobject,
        items: &[(Vec<Designator>, ast::InitialiserId)],
    ) -> Checked<u64> {
        let mut path = vec![Level {
            whole: target,
            index: 0,
        }];
        let mut count = 0;
        for (position, (designators, item)) in items.iter().enumerate() {
            let repeats = self.designate(log, &mut path, designators)?;
            let start = log.writes.len();
            let value = match self.ast.initialisers[*item] {
                ast::Initialiser::Expr(expr) => Some(self.expression(expr)?),
                ast::Initialiser::List(..) => None,
            };
            let is_first = position == 0 && designators.is_empty();
            if let Some(string) = value.filter(|&it| is_first && self.is_string_for(target.ty, it))
            {
                if items.len() > 1 {
                    return self.fail("nothing may follow the string that fills an array");
                }
                return self.write_value(log, target, string);
            }
            let Some(part) = self.find_part(&mut path, value)? else {
                self.warn(format!(
                    "there are more values than {} holds",
                    self.show(target.ty)
                ));
                continue;
            };
            match value {
                Some(value) => self.write_value(log, part, value)?,
                None => self.initialise(log, part, *item)?,
            };
            for (depth, repeat) in repeats.into_iter().rev() {
                self.repeat(log, start, &repeat)?;
                path[depth].index += repeat.further;
            }
            count = count.max(path[0].index + 1);
            self.advance(&mut path);
        }
        Ok(count)
    }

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

    fn advance(&self, path: &mut [Level]) {
        let level = path.last_mut().expect("the path starts at the braces");
        level.index = match self.types.layout(level.whole.ty) {
            Some(layout) if layout.kind == RecordKind::Union => layout.members.len() as u64,
            _ => level.index + 1,
        };
    }

    /// Moves the path to the subobject that takes `value`, or else a list.
    fn find_part(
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
    fn designate(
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

    /// Repeats the writes from `start` on, for the rest of a range.
    fn repeat(&mut self, log: &mut Log, start: usize, repeat: &Repeat) -> Checked<()> {
        let model = log.writes[start..].to_vec();
        self.repeated_entries += repeat.further * model.len().max(1) as u64;
        if self.repeated_entries > MAX_REPEATED_ENTRIES {
            self.repeated_entries = MAX_REPEATED_ENTRIES;
            return self.fail(format!(
                "the ranges in initialisers may repeat {MAX_REPEATED_ENTRIES} values"
            ));
        }
        for bytes in (1..=repeat.further).map(|it| it * repeat.stride) {
            log.writes.extend(model.iter().map(|write| Write {
                start: write.start + 8 * bytes,
                end: write.end + 8 * bytes,
                entry: write.entry.map(|it| Entry {
                    offset: it.offset + bytes,
                    ..it
                }),
            }));
        }
        Ok(())
    }

    /// Whether `value` is a string that is meant for all of `array`, though its characters may not fit.
    fn is_string_for(&self, array: Type, value: ExprId) -> bool {
        matches!(self.exprs[value].kind, ExprKind::Symbol(id) if self.histories[id].is_string)
            && self
                .types
                .element(array)
                .is_some_and(|it| self.types.is_integer(it.0))
    }

    fn take_back(&self, log: &mut Log, target: Subobject) {
        if let (None, Some(size)) = (target.bits, self.types.size(target.ty)) {
            let start = 8 * target.offset.min(MAX_OBJECT_BYTES);
            log.writes.push(Write {
                start,
                end: start + 8 * size.min(MAX_OBJECT_BYTES),
                entry: None,
            });
        }
    }

    /// Gives the length of `value` if it is a string.
    fn write_value(&mut self, log: &mut Log, target: Subobject, mut value: ExprId) -> Checked<u64> {
        let mut count = 0;
        if let Some((element, room)) = self.types.element(target.ty) {
            let site = self.exprs[value].site;
            let string = self
                .types
                .element(self.type_of(value))
                .filter(|_| self.is_string_for(target.ty, value));
            let Some((character, Length::Fixed(length))) = string else {
                return self.fail_at(
                    site,
                    format!("{} needs a list in braces", self.show(target.ty)),
                );
            };
            let unit = |ty| self.types.integer(ty).map(Integer::unsigned);
            if unit(character) != unit(element) {
                return self.fail_at(
                    site,
                    format!(
                        "a string of {} cannot fill {}",
                        self.show(character),
                        self.show(target.ty)
                    ),
                );
            }
            count = if let Length::Fixed(room) = room {
                room.min(length)
            } else {
                length
            };
            if count + 1 < length {
                self.at(site, |it| {
                    it.warn(format!("this string is longer than {}", it.show(target.ty)))
                });
            }
            self.take_back(log, target);
            let ty = self
                .types
                .array_of(element.unqualified(), Length::Fixed(count));
            value = self.node(ExprKind::Load(value), ty);
        } else {
            value = self.value_of(value)?;
            value = self.assigned(value, target.ty)?;
        }
        let start = 8 * target.offset + target.bits.map_or(0, |it| it.start.into());
        let end = start
            + target
                .bits
                .map_or(8 * self.value_size(value), |it| it.width.into());
        let entry = Some(Entry {
            offset: target.offset,
            bits: target.bits,
            value,
        });
        log.writes.push(Write { start, end, entry });
        Ok(count)
    }
}

/// The entries that no later write covers, by their offsets.
fn replay(writes: Vec<Write>) -> Initialiser {
    let mut reached = 0;
    let is_in_order = writes.iter().all(|write| {
        let follows = write.start >= reached;
        reached = if write.entry.is_some() {
            write.end
        } else {
            reached
        };
        follows
    });
    if is_in_order {
        return writes.into_iter().filter_map(|it| it.entry).collect();
    }
    let mut live = BTreeMap::new();
    for Write { start, end, entry } in writes {
        // Of two that start together, the longer is first.
        let within = (start, Reverse(end))..(end, Reverse(u64::MAX));
        while let Some((&key, _)) = (start < end)
            .then(|| live.range(within.clone()).next())
            .flatten()
        {
            live.remove(&key);
        }
        live.extend(entry.map(|it| ((start, Reverse(end)), it)));
    }
    live.into_values().collect()
}
