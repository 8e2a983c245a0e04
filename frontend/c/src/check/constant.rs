//! Constant expressions: the integers that types need, and the contents of static objects.
//!
//! Beyond numbers, a static initialiser may hold the address of a symbol plus an offset. As in gcc,
//! it may also read a `const` object or a literal, and compare or subtract addresses in one object.

use sysyc_frontend::limits::with_stack;

use super::fold::holds;
use super::{Checked, Checker};
use crate::syntax::ast;
use crate::typed::*;
use crate::types::{Qualifiers, Type, WORD_BYTES};

impl Checker<'_, '_> {
    /// The value and the type of an integer constant expression, which is `what`.
    pub(super) fn integer_constant(
        &mut self,
        expr: ast::ExprId,
        what: &str,
    ) -> Checked<(i128, Type)> {
        let value = self.value(expr)?;
        let ty = self.type_of(value);
        match self.as_integer(value).filter(|_| self.types.is_integer(ty)) {
            Some(number) => Ok((number, ty)),
            None => self.fail_at(
                self.ast.exprs[expr].site,
                format!("{what} must be a constant integer"),
            ),
        }
    }

    /// The contents that `initialiser` gives, or else the first value that is not constant.
    pub(super) fn image(&self, initialiser: &Initialiser) -> Result<Image, ExprId> {
        let mut image = Image::default();
        for entry in initialiser {
            self.write_entry(&mut image, entry).ok_or(entry.value)?;
        }
        Ok(image)
    }

    fn write_entry(&self, image: &mut Image, entry: &Entry) -> Option<()> {
        let Expr { kind, ty, .. } = &self.exprs[entry.value];
        let size = self.types.size(*ty)?;
        let bits = match *kind {
            ExprKind::Integer(value) => value as u128,
            ExprKind::Float(value) => float_bits(value, self.types.float(*ty)?),
            _ if entry.bits.is_some() => return None,
            ExprKind::Load(place) if !self.types.is_scalar(*ty) => {
                let (source, from) = self.known_contents(place)?;
                let cuts_address =
                    source.splits_address(from) || source.splits_address(from + size);
                return (!cuts_address).then(|| image.splice(entry.offset, source, from, size));
            }
            _ => {
                image.write_address(entry.offset, self.static_address(entry.value)?);
                return Some(());
            }
        };
        match entry.bits {
            Some(field) => image.write_bits(entry.offset, field, bits),
            None => image.write(entry.offset, &bits.to_le_bytes()[..size as usize]),
        }
        Some(())
    }

    pub(super) fn whole_and_offset(&self, place: ExprId) -> (ExprId, u64) {
        match self.exprs[place].kind {
            ExprKind::Member(whole, offset, _) => (whole, offset),
            _ => (place, 0),
        }
    }

    /// The value of a pointer or a `long`, if it is the address of a symbol plus a constant.
    pub(super) fn static_address(&self, value: ExprId) -> Option<Address> {
        let Expr { kind, ty, .. } = &self.exprs[value];
        if self.types.size(*ty) != Some(WORD_BYTES) || self.types.float(*ty).is_some() {
            return None;
        }
        let moved = |base, by: i128| Some(displaced(self.static_address(base)?, by));
        with_stack(|| match *kind {
            ExprKind::Address(place) => self.static_place(place),
            ExprKind::Convert(inner) => self.static_address(inner),
            ExprKind::Offset(base, index, stride) => {
                moved(base, self.as_integer(index)? * i128::from(stride))
            }
            ExprKind::Binary(BinaryOp::Add, left, right) => match self.as_integer(left) {
                Some(by) => moved(right, by),
                None => moved(left, self.as_integer(right)?),
            },
            ExprKind::Binary(BinaryOp::Subtract, left, right) => {
                moved(left, -self.as_integer(right)?)
            }
            ExprKind::Load(place) => {
                let (image, offset) = self.known_contents(place)?;
                image.addresses.get(&offset).copied()
            }
            _ => None,
        })
    }

    fn static_place(&self, place: ExprId) -> Option<Address> {
        let (whole, offset) = self.whole_and_offset(place);
        let start = match self.exprs[whole].kind {
            ExprKind::Symbol(symbol) if !self.symbols[symbol].properties.is_thread_local => {
                Address { symbol, addend: 0 }
            }
            ExprKind::Dereference(pointer) => self.static_address(pointer)?,
            _ => return None,
        };
        Some(displaced(start, offset.into()))
    }

    /// The image that holds `place`, and the offset in it, if nothing can have changed it.
    pub(super) fn known_contents(&self, place: ExprId) -> Option<(&Image, u64)> {
        let address = self.static_place(place)?;
        let symbol = &self.symbols[address.symbol];
        let is_literal = self.wants_constant && self.histories[address.symbol].is_literal;
        let is_fixed = (symbol.properties.is_read_only || is_literal)
            && !symbol.properties.is_weak
            && !self.type_of(place).has(Qualifiers::VOLATILE)
            && self.bit_field(place).is_none();
        match &symbol.definition {
            Definition::Data(image) if is_fixed => Some((image, address.addend.try_into().ok()?)),
            _ => None,
        }
    }

    pub(super) fn fold_load(&self, place: ExprId, ty: Type) -> Option<ExprKind> {
        let size = self.types.size(ty).filter(|_| self.types.is_scalar(ty))?;
        let (image, offset) = self.known_contents(place)?;
        if image.splits_address(offset)
            || image
                .addresses
                .range(offset..offset + size)
                .next()
                .is_some()
        {
            return None;
        }
        let bytes = image.read(offset, size);
        let bits = bytes
            .iter()
            .rfold(0, |bits, &byte| bits << 8 | u128::from(byte));
        Some(self.constant_of_bits(bits, ty))
    }

    /// Whether, in a static initialiser, `value` is an address that cannot be null.
    pub(super) fn is_static_address(&self, value: ExprId) -> bool {
        self.wants_constant
            && (self.static_address(value))
                .is_some_and(|it| !self.symbols[it.symbol].properties.is_weak)
    }

    pub(super) fn fold_addresses(
        &self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
    ) -> Option<ExprKind> {
        let distance = || {
            let (right, left) = (self.static_address(right)?, self.static_address(left)?);
            (left.symbol == right.symbol).then_some(left.addend.wrapping_sub(right.addend))
        };
        let value = match op {
            _ if !self.wants_constant => return None,
            BinaryOp::Subtract => distance()?.into(),
            BinaryOp::Compare(relation) => {
                let is_above_null =
                    self.as_integer(right) == Some(0) && self.is_static_address(left);
                let distance = if is_above_null { 1 } else { distance()? };
                holds(relation, Some(distance.cmp(&0))).into()
            }
            _ => return None,
        };
        Some(self.converted_integer(value, true, self.type_of(left)))
    }
}

fn displaced(address: Address, bytes: i128) -> Address {
    Address {
        addend: address.addend.wrapping_add(bytes as i64),
        ..address
    }
}
