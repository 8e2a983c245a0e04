//! The variables in sight, and the expressions whose range is known from them.

use std::fmt;

use super::Generator;
use crate::syntax::Type;

#[derive(Clone, Default)]
pub(super) struct Scope {
    pub(super) scalars: Vec<Scalar>,
    pub(super) arrays: Vec<Array>,
}

/// How many variables a scope had at some point.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub(super) scalars: usize,
    pub(super) arrays: usize,
}

impl Scope {
    pub(super) fn extent(&self) -> Extent {
        Extent {
            scalars: self.scalars.len(),
            arrays: self.arrays.len(),
        }
    }
}

/// What generated code may do with a variable.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    Writable,
    /// Not declared `const`, so the optimiser must find out.
    ReadOnly,
    Constant,
    /// Read only, with values from the first bound to the second.
    Within(i32, i32),
}

#[derive(Clone)]
pub(super) struct Scalar {
    pub(super) name: String,
    pub(super) ty: Type,
    pub(super) access: Access,
}

impl Scalar {
    pub(super) fn within(name: String, min: i32, max: i32) -> Self {
        Self {
            name,
            ty: Type::Int,
            access: Access::Within(min, max),
        }
    }
}

/// It prints as its declaration.
#[derive(Clone)]
pub(super) struct Array {
    pub(super) name: String,
    pub(super) ty: Type,
    /// For a parameter, the first is the least that callers pass.
    pub(super) dimensions: Vec<i32>,
    pub(super) access: Access,
}

impl Array {
    pub(super) fn size(&self) -> i32 {
        self.dimensions.iter().product()
    }

    /// What tells `putfarray` from `putarray`.
    pub(super) fn letter(&self) -> &'static str {
        if self.ty == Type::Float { "f" } else { "" }
    }

    /// Whether its last dimensions have `shape`, or more rows than that.
    fn ends_in(&self, shape: &[i32]) -> bool {
        let start = self.dimensions.len().checked_sub(shape.len());
        start.is_some_and(|at| {
            self.dimensions[at] >= shape[0] && self.dimensions[at + 1..] == shape[1..]
        })
    }
}

impl fmt::Display for Array {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}", self.ty, self.name)?;
        self.dimensions
            .iter()
            .try_for_each(|it| write!(out, "[{it}]"))
    }
}

/// An `int` expression with the least and the greatest value that it can have.
#[derive(Clone)]
pub(super) struct Bounded {
    pub(super) text: String,
    pub(super) min: i32,
    pub(super) max: i32,
}

impl Bounded {
    pub(super) fn constant(value: i32) -> Self {
        Self {
            text: value.to_string(),
            min: value,
            max: value,
        }
    }

    pub(super) fn plus(&self, offset: i32) -> Self {
        let text = match offset {
            0 => self.text.clone(),
            _ if self.text == self.min.to_string() => (self.min + offset).to_string(),
            ..0 => format!("({} - {})", self.text, -offset),
            _ => format!("({} + {offset})", self.text),
        };
        Self {
            text,
            min: self.min + offset,
            max: self.max + offset,
        }
    }

    fn times(&self, factor: i32) -> Self {
        let (one, other) = (self.min * factor, self.max * factor);
        let text = match factor {
            1 => self.text.clone(),
            -1 => format!("(-{})", self.text),
            _ => format!("({} * {factor})", self.text),
        };
        Self {
            text,
            min: one.min(other),
            max: one.max(other),
        }
    }

    fn sum(&self, other: &Self) -> Self {
        let text = format!("({} + {})", self.text, other.text);
        Self {
            text,
            min: self.min + other.min,
            max: self.max + other.max,
        }
    }
}

impl Generator {
    /// A variable of known range that `suits`.
    pub(super) fn ranged(&mut self, suits: impl Fn(i32, i32) -> bool) -> Option<Bounded> {
        let scalars = self.frame.scope.scalars.iter();
        let found = scalars.filter_map(|it| match it.access {
            Access::Within(min, max) if suits(min, max) => Some(Bounded {
                text: it.name.clone(),
                min,
                max,
            }),
            _ => None,
        });
        self.pick_recent(found.collect())
    }

    /// `value`, in a form that the optimiser cannot see through if one is at hand.
    pub(super) fn disguised(&mut self, value: i32) -> String {
        match self.ranged(|min, max| (min, max) == (0, 0)) {
            Some(zero) => format!("({} + {value})", zero.text),
            None => format!("({value})"),
        }
    }

    /// An expression from `min` to `max`: affine in counters if it can be, else indirect or wild.
    pub(super) fn bounded(&mut self, min: i32, max: i32) -> Bounded {
        const ATTEMPTS: usize = 3;
        let count = max - min + 1;
        if self.chance(75) {
            for _ in 0..ATTEMPTS {
                if let Some(affine) = self.affine().filter(|it| it.max - it.min < count) {
                    let (least, most) = (min - affine.min, max - affine.max);
                    let any = self.rng.i32(least..=most);
                    return affine.plus(self.pick(&[0.clamp(least, most), least, most, any]));
                }
            }
        }
        let text = match self.rng.u8(..8) {
            0 | 1 => self.indirect(count),
            2 => Some(format!(
                "(({} % {count} + {count}) % {count})",
                self.scalar(Type::Int)
            )),
            3 => (self.affine().filter(|it| it.min >= 0))
                .map(|it| format!("({} % {count})", it.text)),
            _ => None,
        };
        match text {
            Some(text) => Bounded {
                text,
                min: 0,
                max: count - 1,
            }
            .plus(min),
            None => Bounded::constant(self.rng.i32(min..=max)),
        }
    }

    fn affine(&mut self) -> Option<Bounded> {
        let factor = self.pick(&[1, 1, 1, 1, 1, -1, -1, 2, 3, self.side]);
        let first = self.ranged(|_, _| true)?.times(factor);
        if self.chance(75) {
            return Some(first);
        }
        let sign = self.pick(&[1, 1, -1]);
        Some(first.sum(&self.ranged(|_, _| true)?.times(sign)))
    }

    /// An element of the table of subscripts, if they are all below `limit`.
    fn indirect(&mut self, limit: i32) -> Option<String> {
        let mut arrays = self.frame.scope.arrays.iter();
        let table = arrays.find(|it| matches!(it.access, Access::Within(0, max) if max < limit))?;
        Some(self.subscripted(&table.clone(), 0))
    }

    /// `array` with subscripts for all but its last `rank` dimensions.
    pub(super) fn subscripted(&mut self, array: &Array, rank: usize) -> String {
        let outer = &array.dimensions[..array.dimensions.len() - rank];
        (outer.iter()).fold(array.name.clone(), |text, extent| {
            format!("{text}[{}]", self.bounded(0, extent - 1).text)
        })
    }

    pub(super) fn array(&mut self, suits: impl Fn(&Array) -> bool) -> Option<Array> {
        let found = self.frame.scope.arrays.iter().filter(|it| suits(it));
        self.rng.choice(found.collect::<Vec<_>>()).cloned()
    }

    /// An array or a part of one that has at least this shape.
    pub(super) fn view(&mut self, ty: Type, shape: &[i32], is_written: bool) -> Option<String> {
        let array = self.array(|it| may_pass(it, ty, is_written) && it.ends_in(shape))?;
        Some(self.subscripted(&array, shape.len()))
    }

    /// Like [`Self::view`], but a vector may be a short row from which the callee walks on into
    /// the next ones. Two such arguments overlap at a distance.
    pub(super) fn argument(&mut self, ty: Type, shape: &[i32], is_written: bool) -> Option<String> {
        if let &[length] = shape
            && self.chance(40)
            && let Some(array) = self.array(|it| {
                may_pass(it, ty, is_written) && it.dimensions.len() == 2 && it.size() >= length
            })
        {
            let last_row = (array.size() - length) / array.dimensions[1];
            return Some(format!(
                "{}[{}]",
                array.name,
                self.bounded(0, last_row).text
            ));
        }
        self.view(ty, shape, is_written)
    }
}

fn may_pass(array: &Array, ty: Type, is_written: bool) -> bool {
    array.ty == ty && (array.access == Access::Writable || !is_written)
}
