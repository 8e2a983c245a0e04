//! Addresses within the room of a pointer, spelt in the many ways that the IR allows.
//!
//! A subscript is made of counters of known span, so its range is known. Unless the program keeps
//! its subscripts in range, the extents lie, rows run into their neighbours, and bases stand far
//! outside their objects: only the final address is right.

use sysyc_middle::ir::Type;

use super::generator::Generator;
use super::scope::{Exposure, Index, Lifetime, Pointer, bytes};
use super::value::NUMBERS;

const ODD_STRIDES: [i64; 10] = [1, 1, 2, 3, 4, 4, 5, 6, 8, 12];
/// How many elements before its object a base may stand. With a stride, the last passes 32 bits.
const DISPLACEMENTS: [i64; 6] = [1, -1, 100, -1000, 1 << 20, 2_000_000_000];

/// Which bytes an address may name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Grain {
    Element,
    Byte,
}

impl Generator {
    /// A pointer to access memory through.
    pub(super) fn target(&mut self) -> Pointer {
        if !self.scope.focus.is_empty() && self.chance(if self.scope.is_plain { 95 } else { 70 }) {
            self.pick(&self.scope.focus.clone())
        } else if self.scope.is_plain || self.chance(65) {
            self.pick(&self.scope.pointers.clone())
        } else {
            self.window(Lifetime::Own)
        }
    }

    pub(super) fn grain(&mut self, pointer: &Pointer) -> Grain {
        match pointer.exposure != Exposure::Private && self.chance(self.style.punning) {
            true => Grain::Byte,
            false => Grain::Element,
        }
    }

    /// A type, and an address at which it may be read and written.
    pub(super) fn place(&mut self) -> (Type, String) {
        let pointer = self.target();
        self.place_in(&pointer)
    }

    pub(super) fn place_in(&mut self, pointer: &Pointer) -> (Type, String) {
        let (other, grain) = (self.pick(&NUMBERS), self.grain(pointer));
        let is_punned = grain == Grain::Byte && bytes(other) <= pointer.room;
        let ty = if is_punned { other } else { pointer.element };
        // Some accesses of another type are aligned all the same.
        let grain = if self.chance(30) {
            Grain::Element
        } else {
            grain
        };
        (ty, self.address(pointer, bytes(ty), grain))
    }

    /// An address with `width` bytes of the pointer's room after it.
    pub(super) fn address(&mut self, pointer: &Pointer, width: i64, grain: Grain) -> String {
        let (slack, size) = (pointer.room - width, bytes(pointer.element));
        let base = pointer.operand.clone();
        match (grain, pointer.columns) {
            _ if slack == 0 && self.chance(90) => base,
            (Grain::Element, Some(columns)) if width <= size => self.cell(pointer, columns),
            (Grain::Element, _) => self.any_element(base, size, slack / size + 1),
            (Grain::Byte, _) => {
                let (start, stride) = (self.rng.i64(0..=slack.min(7)), self.pick(&ODD_STRIDES));
                let count = (slack - start) / stride + 1;
                if self.chance(50) {
                    let base = self.displace(base, start);
                    self.any_element(base, stride, count)
                } else {
                    let element = self.any_element(base, stride, count);
                    self.displace(element, start)
                }
            }
        }
    }

    pub(super) fn displace(&mut self, base: String, offset: i64) -> String {
        match offset {
            0 => base,
            _ => self.define(format_args!("ptradd {base}, {offset}")),
        }
    }

    fn cell(&mut self, matrix: &Pointer, columns: i64) -> String {
        let (size, rows) = (bytes(matrix.element), matrix.count() / columns);
        // The column may run on into the next row, or back into the one before.
        let spill = i64::from(!self.style.keeps_subscripts && self.chance(40));
        let back = spill * self.rng.i64(0..=1);
        let (row, column) = (
            self.subscript(Type::I32, rows - spill),
            self.subscript(Type::I32, columns),
        );
        let row = self.plus(Type::I32, row, back);
        let shift = spill * self.pick(&[1, 2, columns - 1, columns]);
        let column = self.plus(Type::I32, column, if back == 1 { -shift } else { shift });
        let (base, stride) = (&matrix.operand, size * columns);
        let row = self.define(format_args!(
            "elem {base}, {row}, stride {stride}, extent {rows}"
        ));
        self.define(format_args!(
            "elem {row}, {column}, stride {size}, extent {columns}"
        ))
    }

    /// One of the `count` addresses that start at `base` and are `stride` apart.
    fn any_element(&mut self, base: String, stride: i64, count: i64) -> String {
        let is_wide = self
            .scope
            .indices
            .last()
            .is_some_and(|it| it.ty == Type::I64);
        if self.chance(if is_wide { 70 } else { 12 }) {
            let index = self.subscript(Type::I64, count);
            let offset = match index.parse::<i64>() {
                Ok(index) => (index * stride).to_string(),
                Err(_) => self.define(format_args!("mul i64 {index}, {stride}")),
            };
            return self.define(format_args!("ptradd {base}, {offset}"));
        }
        let (shift, extent) = match self.rng.u8(..10) {
            0 => (-self.rng.i64(0..count), None),
            1 | 2 => (0, None),
            3 | 4 if !self.style.keeps_subscripts => (0, Some(self.pick(&[1, 2, count / 2 + 1]))),
            5 if !self.style.keeps_subscripts => (self.pick(&DISPLACEMENTS), Some(count)),
            _ => (0, Some(count)),
        };
        let (base, index) = (
            self.displace(base, -shift * stride),
            self.subscript(Type::I32, count),
        );
        let index = self.plus(Type::I32, index, shift);
        let extent = extent.map_or(String::new(), |it| format!(", extent {it}"));
        self.define(format_args!(
            "elem {base}, {index}, stride {stride}{extent}"
        ))
    }

    /// An integer in `0..count`.
    pub(super) fn subscript(&mut self, ty: Type, count: i64) -> String {
        let (mut sum, mut spare) = (None, count - 1);
        for percent in [92, 15] {
            let fitting = self.scope.indices.iter().filter(|it| it.span <= spare);
            let fitting: Vec<Index> = fitting.cloned().collect();
            let Some(index) = self.pick_recent(&fitting).filter(|_| self.chance(percent)) else {
                break;
            };
            let factor = self.pick(&[1, 1, 1, 1, 1, 1, -1, 2, 3, 4]);
            let factor = if factor * index.span > spare {
                1
            } else {
                factor
            };
            spare -= factor.abs() * index.span;
            let term = self.scaled(&index, factor, ty);
            sum = Some(match sum {
                Some(other) => self.define(format_args!("add {ty} {other}, {term}")),
                None => term,
            });
        }
        let anywhere = self.rng.i64(0..=spare);
        let offset = self.pick(&[0, 0, 0, 1, 1, 2, spare, anywhere]).min(spare);
        match sum {
            Some(sum) => self.plus(ty, sum, offset),
            None if self.chance(70) => offset.to_string(),
            None if self.chance(50) => self.known(ty, offset),
            None => {
                let (from, number) = self.pick(&self.scope.numbers.clone());
                let number = self.convert(from, number, ty);
                self.define(format_args!("urem {ty} {number}, {count}"))
            }
        }
    }

    /// `factor * index`, moved so that its least value is 0.
    fn scaled(&mut self, index: &Index, factor: i64, to: Type) -> String {
        let (ty, operand) = (index.ty, &index.operand);
        let product = match factor {
            1 => operand.clone(),
            _ => self.define(format_args!("mul {ty} {operand}, {factor}")),
        };
        let lowest = index
            .least
            .wrapping_add(if factor < 0 { index.span } else { 0 });
        let term = self.plus(ty, product, lowest.wrapping_mul(-factor));
        let operation = match to {
            _ if ty == to => return term,
            Type::I32 => "trunc",
            _ => self.pick(&["sext", "sext", "zext"]),
        };
        self.define(format_args!("{operation} {ty} {term} to {to}"))
    }
}
