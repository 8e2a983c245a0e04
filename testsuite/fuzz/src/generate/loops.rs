//! Loops that count: over a range of subscripts, or anywhere among the integers.

use super::Generator;
use super::expression::COMPARISONS;
use super::scope::{Access, Bounded, Scalar};
use super::statement::Mark;
use crate::syntax::Type;

/// More than any loop is unrolled by, so that remainders of each size occur.
const MAX_WRAPPING_TRIPS: u32 = 40;
const WRAPPING_ATTEMPTS: usize = 40;

/// Which values of its range a counter takes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Iterations {
    Every,
    Any,
}

/// A loop whose body is being written.
pub(super) struct OpenLoop {
    mark: Mark,
    counter: String,
    /// What ends an iteration, and so must also run before a `continue`.
    end: String,
}

impl Generator {
    pub(super) fn counted_loop(&mut self) -> bool {
        let (few, many) = (self.rng.i32(1..=5), self.rng.i32(41..=130));
        let limit = self.pick(&[
            self.length,
            self.length,
            self.length - 2,
            self.side,
            self.side,
            self.side - 1,
            few,
            many,
        ]);
        if !self.affords(4 * limit.unsigned_abs()) {
            return false;
        }
        let low = match self.rng.u8(..8) {
            0 => self.bounded(0, limit),
            1 => Bounded::constant(self.rng.i32(-2..=2)),
            _ => Bounded::constant(0),
        };
        let (counter, high) = (self.name("i"), self.upper_bound(limit));
        let open = self.open_loop(counter.clone(), &low, &high, Iterations::Any);
        self.frame.step = Some(open.end.clone());
        self.block();
        self.close_loop(open);
        if self.chance(35) {
            self.keep(&counter, Type::Int);
        }
        true
    }

    /// A bound of at most `limit`: a constant, an input or an outer counter.
    pub(super) fn upper_bound(&mut self, limit: i32) -> Bounded {
        match self.rng.u8(..10) {
            0..=3 if let Some(it) = self.ranged(|_, max| limit / 2 < max && max <= limit + 2) => {
                it.plus((limit - it.max).min(0))
            }
            4 | 5 => {
                let value = self.rng.i32(limit / 2..=limit);
                Bounded {
                    text: self.disguised(value),
                    ..Bounded::constant(value)
                }
            }
            6 => self.bounded(0, limit),
            _ => Bounded::constant(limit),
        }
    }

    /// Starts a loop, upward or downward, in whose body `low <= counter < high`.
    pub(super) fn open_loop(
        &mut self,
        counter: String,
        low: &Bounded,
        high: &Bounded,
        iterations: Iterations,
    ) -> OpenLoop {
        let is_free = iterations == Iterations::Any;
        let stride = if is_free {
            self.pick(&[1, 1, 1, 1, 1, 1, 1, 2, 3, 4, 7])
        } else {
            1
        };
        let meets_bound = stride == 1 && low.max <= high.min;
        let (last, before) = (high.plus(-1).text, low.plus(-1).text);
        let (i, first, past) = (&counter, &low.text, &high.text);
        let (up, down) = (
            format!("{i} = {i} + {stride};"),
            format!("{i} = {i} - {stride};"),
        );
        let (start, mut test, top, end) = match self.rng.u8(..20) {
            0 if meets_bound => (first, format!("{i} != {past}"), "", up),
            1 if meets_bound => (&last, format!("{i} != {before}"), "", down),
            2 | 3 => (&last, format!("{i} >= {first}"), "", down),
            4 => (&last, format!("{before} < {i}"), "", down),
            5 if stride == 1 => (past, format!("{i} > {first}"), down.as_str(), String::new()),
            6 if stride == 1 => (&before, format!("{i} < {last}"), up.as_str(), String::new()),
            7 if low.max < high.min => (
                first,
                "1".to_owned(),
                "",
                format!("{up} if ({i} >= {past}) break;"),
            ),
            8 => (first, format!("!({i} >= {past})"), "", up),
            9 | 10 => (first, format!("{i} <= {last}"), "", up),
            _ => (first, format!("{i} < {past}"), "", up),
        };
        let mark = self.mark();
        self.frame.weight *= ((high.max - low.min).max(1) as u32).div_ceil(stride);
        if is_free && self.chance(6) {
            test += &format!(" && {}", self.test(0));
        }
        self.line(format!("int {i} = {start}; while ({test}) {{ {top}"));
        let range = Scalar::within(counter.clone(), low.min, low.min.max(high.max - 1));
        self.frame.scope.scalars.push(range);
        self.frame.step = None;
        OpenLoop { mark, counter, end }
    }

    pub(super) fn close_loop(&mut self, open: OpenLoop) {
        self.line(open.end + " }");
        self.restore(open.mark);
        if self.chance(30) {
            let counter = Scalar {
                name: open.counter,
                ty: Type::Int,
                access: Access::ReadOnly,
            };
            self.frame.scope.scalars.push(counter);
        }
    }

    /// A loop with any start, step, comparison and bound. It is run here first, to see that it ends.
    pub(super) fn wrapping_loop(&mut self) -> bool {
        let found = (0..WRAPPING_ATTEMPTS).find_map(|_| {
            let count = self.any_count();
            let trips = count.trips().filter(|&it| it > 1 || self.chance(6))?;
            Some((count, trips))
        });
        let Some((count, trips)) = found.filter(|(_, trips)| self.affords(4 * trips)) else {
            return false;
        };
        let mut show = |value: i32, percent| match self.chance(percent) {
            true => self.disguised(value),
            false => value.to_string(),
        };
        let (start, bound, stride) = (
            show(count.start, 40),
            show(count.bound, 50),
            show(count.stride, 10),
        );
        let (i, total) = (self.name("i"), self.name("total"));
        let tested = match count.offset {
            0 => i.clone(),
            offset => format!("{i} + {offset}"),
        };
        self.line(format!("int {total} = 0; int {i} = {start};"));
        self.line(format!("while ({tested} {} {bound}) {{", count.comparison));
        let mark = self.mark();
        let step = format!("{i} = {i} + {stride};");
        self.frame.weight *= trips.max(1);
        self.frame.step = Some(step.clone());
        self.frame.scope.scalars.push(Scalar {
            name: i.clone(),
            ty: Type::Int,
            access: Access::ReadOnly,
        });
        let term = self.pick(&[
            "1",
            "I",
            "I * I",
            "I * 3 + 1",
            "I / 4",
            "I % 8",
            "(I < 0)",
            "(I + 1 > I)",
        ]);
        self.line(format!("{total} = {total} + {};", term.replace('I', &i)));
        if self.chance(45) {
            self.block();
        }
        self.line(step + " }");
        self.restore(mark);
        self.keep(&format!("{total} * 7 + {i}"), Type::Int);
        true
    }

    fn any_count(&mut self) -> Count {
        let (small, large, power) = (
            self.rng.i32(2..=9),
            self.rng.i32(..),
            1 << self.rng.u8(26..32),
        );
        let stride = self.pick(&[1, 1, 1, small, small, large, large >> 4, power]);
        let stride = stride.wrapping_mul(self.pick(&[1, -1]));
        let (near, any) = (self.rng.i32(-20..=20), self.number());
        let anchor = self
            .pick(&[0, any, i32::MIN, i32::MAX])
            .wrapping_add(self.pick(&[0, near / 4, near]));
        let distance = stride
            .wrapping_mul(self.rng.i32(0..=24))
            .wrapping_add(self.pick(&[0, 0, 1, -1, near]));
        let (start, bound) = match self.chance(50) {
            true => (anchor, anchor.wrapping_add(distance)),
            false => (anchor.wrapping_sub(distance), anchor),
        };
        let offset = self.pick(&[0, 0, 0, 0, 0, 1, -1, near]);
        Count {
            start,
            stride,
            offset,
            comparison: self.pick(&COMPARISONS),
            bound,
        }
    }
}

/// `i = start; while (i + offset COMPARISON bound) i = i + stride;`
struct Count {
    start: i32,
    stride: i32,
    offset: i32,
    comparison: &'static str,
    bound: i32,
}

impl Count {
    fn trips(&self) -> Option<u32> {
        (0..=MAX_WRAPPING_TRIPS).find(|&trip| {
            let counter = self
                .start
                .wrapping_add(self.stride.wrapping_mul(trip as i32));
            let order = counter.wrapping_add(self.offset).cmp(&self.bound);
            !match self.comparison {
                "<" => order.is_lt(),
                "<=" => order.is_le(),
                ">" => order.is_gt(),
                ">=" => order.is_ge(),
                "==" => order.is_eq(),
                _ => order.is_ne(),
            }
        })
    }
}
