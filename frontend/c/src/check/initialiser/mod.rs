//! Initialisers, with designators and with braces left out (C17 6.7.9).
//!
//! Each item of a list is given its subobject by the `path`, and its value goes in the `log`.
//! What is left of that at the end is the same for a static object and for an automatic one.

mod log;
mod path;

use sysyc_frontend::limits::with_stack;

use self::log::{Log, Write, replay};
use self::path::{Level, Subobject};
use super::{Checked, Checker};
use crate::syntax::ast::{self, Designator};
use crate::typed::*;
use crate::types::{Integer, Length, Type};

/// From this many constants on, a local is copied from a static image: that is less code than the stores.
const MIN_COPIED_ENTRIES: usize = 16;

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

    /// Whether `value` is a string that is meant for all of `array`, though its characters may not fit.
    fn is_string_for(&self, array: Type, value: ExprId) -> bool {
        matches!(self.exprs[value].kind, ExprKind::Symbol(id) if self.histories[id].is_string)
            && self
                .types
                .element(array)
                .is_some_and(|it| self.types.is_integer(it.0))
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
