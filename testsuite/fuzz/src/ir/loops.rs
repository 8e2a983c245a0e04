//! Loops, nests and irreducible regions, all of which end.
//!
//! A [`Count`] is drawn blindly, with any type, step and predicate, and often so that it crosses a
//! wrapping point. It is then run, and kept only if it ends soon. That also gives the range of its
//! counter, from which subscripts are made.

use sysyc_middle::ir::{Constant, Predicate, Type, eval};

use super::generator::Generator;
use super::scope::{Exposure, Index, Pointer, bytes};
use super::value::{ON_POINTERS, wrapped};

const STEPS: [i64; 12] = [1, 1, 1, 1, -1, -1, 2, -2, 3, -3, 4, 7];
const POINTER_STEPS: [i64; 10] = [4, 4, 4, 4, -4, -4, 8, 1, 3, -6];
/// Where an `i32` or an `i64` wraps, read with or without a sign.
const LANDMARKS: [i64; 6] = [0, 0, 1 << 31, -(1 << 31), 1 << 32, i64::MIN];
/// More than a strip of `loop-tile`, and than a vector of 1,024 bits.
const MAX_TRIPS: i64 = 40;
/// How often an irreducible region goes from one of its blocks to another.
const TRANSITIONS: i64 = 5;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Test {
    Top,
    /// At the bottom, of the counter's next value.
    Bottom,
    /// At the bottom, of the value that the iteration had.
    BottomBeforeStep,
}

/// A loop that goes on while `counter PREDICATE bound` holds.
#[derive(Clone, Copy)]
struct Count {
    ty: Type,
    start: i64,
    step: i64,
    predicate: Predicate,
    bound: i64,
    test: Test,
}

impl Count {
    /// The number of iterations, unless it is more than `limit`.
    fn trips(&self, limit: i64) -> Option<i64> {
        let tested = |trips: i64| match self.test {
            Test::BottomBeforeStep => self.after(trips - 1),
            Test::Top | Test::Bottom => self.after(trips),
        };
        (i64::from(self.test != Test::Top)..=limit).find(|&trips| {
            let [counter, bound] = [tested(trips), self.bound].map(|it| Constant::new(self.ty, it));
            !eval::compare(self.predicate, counter, bound)
        })
    }

    fn after(&self, trips: i64) -> i64 {
        self.start.wrapping_add(self.step.wrapping_mul(trips))
    }
}

/// The operands of a loop's control.
struct Control {
    ty: Type,
    start: String,
    /// The instruction that gives the next value, with `#` for the counter.
    advance: String,
    predicate: Predicate,
    bound: String,
    test: Test,
}

impl Generator {
    /// A loop of at most `limit` iterations, in any form.
    pub(super) fn any_loop(&mut self, limit: i64, body: impl FnOnce(&mut Self)) {
        match self.rng.u8(..10) {
            0..3 => self.plain_loop(limit, body),
            3..8 => self.integer_loop(limit, body),
            _ => self.pointer_loop(limit, body),
        }
    }

    /// Counts up from 0, to a bound that may depend on outer counters or on data.
    fn plain_loop(&mut self, limit: i64, body: impl FnOnce(&mut Self)) {
        let ty = self.pick(&[Type::I32, Type::I32, Type::I32, Type::I64]);
        let bound = if self.chance(25) {
            self.subscript(ty, limit + 1)
        } else {
            self.known(ty, limit)
        };
        self.count_to(ty, &bound, limit, |it, _| body(it));
    }

    /// Counts from 0 up to `bound`, which is at most `limit`. `body` is given the counter.
    pub(super) fn count_to(
        &mut self,
        ty: Type,
        bound: &str,
        limit: i64,
        body: impl FnOnce(&mut Self, &str),
    ) {
        let (start, advance, bound) = ("0".to_owned(), format!("add {ty} #, 1"), bound.to_owned());
        let control = Control {
            ty,
            start,
            advance,
            predicate: Predicate::Slt,
            bound,
            test: Test::Top,
        };
        self.write_loop(&control, limit, |it, counter| {
            it.add_index(ty, counter, 0, limit - 1);
            body(it, counter);
        });
    }

    fn add_index(&mut self, ty: Type, counter: &str, least: i64, span: i64) {
        self.scope.indices.push(Index {
            operand: counter.to_owned(),
            ty,
            least,
            span,
        });
    }

    fn test(&mut self) -> Test {
        self.pick(&[
            Test::Top,
            Test::Top,
            Test::Bottom,
            Test::Bottom,
            Test::BottomBeforeStep,
        ])
    }

    /// Draws until a count ends within `limit` iterations, and gives it with their number.
    fn ending(
        &mut self,
        limit: i64,
        draw: impl Fn(&mut Self, i64) -> Option<Count>,
    ) -> (Count, i64) {
        loop {
            let wanted = self.rng.i64(0..=limit).max(self.rng.i64(0..=limit));
            // Most blind draws end at once.
            if let Some(count) = draw(self, wanted)
                && let Some(trips) = count.trips(limit)
                && (trips >= wanted - 1 || self.chance(3))
            {
                return (count, trips);
            }
        }
    }

    fn integer_loop(&mut self, limit: i64, body: impl FnOnce(&mut Self)) {
        let ty = self.pick(&[Type::I32, Type::I64]);
        let (count, trips) = self.ending(limit, |it, wanted| {
            let step = if it.chance(10) {
                wrapped(ty, it.rng.i64(..)) >> it.rng.u8(..4)
            } else {
                it.pick(&STEPS)
            };
            // The landmark comes at the start, at the end, or on the way.
            let midway = it.rng.i64(0..=wanted);
            let before = step.wrapping_mul(it.pick(&[0, wanted, wanted, midway]));
            let start = it
                .pick(&LANDMARKS)
                .wrapping_sub(before)
                .wrapping_add(it.rng.i64(-2..=1));
            let bound = start
                .wrapping_add(step.wrapping_mul(wanted))
                .wrapping_add(it.pick(&[0, 0, -1, 1]));
            Some(Count {
                ty,
                start,
                step,
                predicate: it.predicate(),
                bound,
                test: it.test(),
            })
        });
        let step = if self.chance(15) {
            self.known(ty, count.step)
        } else {
            count.step.to_string()
        };
        let control = Control {
            ty,
            start: self.known(ty, count.start),
            advance: format!("add {ty} #, {step}"),
            predicate: count.predicate,
            bound: self.known(ty, count.bound),
            test: count.test,
        };
        let last = (trips - 1).max(0);
        let counter = self.write_loop(&control, trips, |it, counter| {
            if STEPS.contains(&count.step) {
                let least = count.after(if count.step < 0 { last } else { 0 });
                it.add_index(ty, counter, least, count.step.abs() * last);
            }
            body(it);
        });
        if self.chance(50) {
            self.group(|it| it.observe(ty, counter));
        }
    }

    /// Walks a pointer. Every address that is compared is in the object or at its end.
    fn pointer_loop(&mut self, limit: i64, body: impl FnOnce(&mut Self)) {
        let whole = self.target();
        let (room, size) = (whole.room, bytes(whole.element));
        let (count, trips) = self.ending(limit.min(whole.count()), |it, wanted| {
            let step = match it.pick(&POINTER_STEPS) {
                step if step % 4 == 0 => step / 4 * size,
                _ if whole.exposure == Exposure::Private => size,
                step => step,
            };
            let skipped = it.pick(&[0, 0, size]);
            let start = if step > 0 {
                skipped
            } else {
                room - size - skipped
            };
            let bound = start + step * wanted + it.pick(&[0, 0, 0, -1, 1]);
            let count = Count {
                ty: Type::I64,
                start,
                step,
                predicate: it.pick(&ON_POINTERS),
                bound,
                test: it.test(),
            };
            let trips = count.trips(limit)?;
            let accessed = [start, count.after((trips - 1).max(0))];
            let is_inside = accessed.iter().all(|it| (0..=room - size).contains(it))
                && [bound, count.after(trips)]
                    .iter()
                    .all(|it| (0..=room).contains(it));
            is_inside.then_some(count)
        });
        let [start, bound] = [count.start, count.bound].map(|offset| {
            let offset = self.known(Type::I64, offset);
            self.define(format_args!("ptradd {}, {offset}", whole.operand))
        });
        let advance = match self.chance(50) {
            true => format!("ptradd #, {}", count.step),
            false => format!(
                "elem #, {}, stride {}",
                count.step.signum(),
                count.step.abs()
            ),
        };
        let control = Control {
            ty: Type::Ptr,
            start,
            advance,
            predicate: count.predicate,
            bound,
            test: count.test,
        };
        let room = room - count.start.max(count.after((trips - 1).max(0)));
        let cursor = self.write_loop(&control, trips, |it, cursor| {
            let cursor = Pointer {
                operand: cursor.to_owned(),
                room,
                columns: None,
                ..whole.clone()
            };
            it.scope.focus.extend([cursor.clone(), cursor]);
            body(it);
        });
        if whole.exposure == Exposure::Shared && self.chance(40) {
            self.group(|it| {
                let distance = it.distance([cursor, whole.operand]);
                it.observe(Type::I64, distance);
            });
        }
    }

    /// Gives the counter, which has its last value after the loop.
    fn write_loop(
        &mut self,
        control: &Control,
        trips: i64,
        body: impl FnOnce(&mut Self, &str),
    ) -> String {
        let Control { ty, start, .. } = control;
        let [counter, next] = ["%i", "%next"].map(|it| self.fresh(it));
        let [head, inside, latch, done] =
            ["head", "body", "latch", "done"].map(|it| self.fresh(it));
        let from = self.enter_fresh();
        self.enter(&head);
        self.scoped(|it| {
            it.scope.weight *= trips.max(1);
            it.inst(format_args!(
                "{counter} = phi {ty} [{start}, {from}], [{next}, {latch}]"
            ));
            if control.test == Test::Top {
                it.go_on(control, &counter, [&inside, &done]);
                it.label(&inside);
            }
            if *ty != Type::Ptr {
                it.scope.numbers.push((*ty, counter.clone()));
            }
            it.scope.exits.extend([latch.clone(), done.clone()]);
            body(it, &counter);
            it.enter(&latch);
            it.inst(format_args!(
                "{next} = {}",
                control.advance.replace('#', &counter)
            ));
            match control.test {
                Test::Top => it.inst(format_args!("br {head}")),
                Test::Bottom => it.go_on(control, &next, [&head, &done]),
                Test::BottomBeforeStep => it.go_on(control, &counter, [&head, &done]),
            }
        });
        self.label(&done);
        counter
    }

    /// Writes a loop's test, with its operands and its targets either way round.
    fn go_on(&mut self, control: &Control, tested: &str, [mut yes, mut no]: [&str; 2]) {
        let (mut predicate, mut left, mut right) = (control.predicate, tested, &*control.bound);
        if self.chance(20) {
            (predicate, left, right) = (predicate.swapped(), right, left);
        }
        if self.chance(20) {
            (predicate, yes, no) = (predicate.negated().expect("it is of integers"), no, yes);
        }
        let holds = self.define(format_args!(
            "icmp {predicate} {} {left}, {right}",
            control.ty
        ));
        self.inst(format_args!("br {holds}, {yes}, {no}"));
    }

    /// Loops with nothing but accesses in them, over arrays that may be one and the same.
    pub(super) fn kernel(&mut self) {
        let pointers = self.scope.pointers.clone();
        let drawn = [(); 3].map(|()| self.pick(&pointers));
        let first = drawn
            .into_iter()
            .max_by_key(Pointer::count)
            .expect("there are three");
        let second = match self.rng.u8(..3) {
            0 if first.exposure == Exposure::Shared => self.disguise(&first),
            1 => self.target(),
            _ => first.clone(),
        };
        let mut limits = match first.columns {
            Some(columns) => vec![first.count() / columns, columns],
            None if self.chance(30) => vec![4, first.count() / 2],
            None => vec![first.count()],
        };
        if self.chance(15) {
            limits.push(3);
        }
        self.rng.shuffle(&mut limits);
        for limit in &mut limits {
            *limit = ((*limit).min(MAX_TRIPS) - self.rng.i64(0..=2)).max(2);
        }
        self.scope.focus = vec![first, second];
        self.scope.is_plain = true;
        self.nest(&limits);
    }

    fn nest(&mut self, limits: &[i64]) {
        let Some((&limit, inner)) = limits.split_first() else {
            return self.kernel_body();
        };
        if self.chance(35) {
            return self.group(|it| it.any_loop(limit, |it| it.nest(inner)));
        }
        // Two loops with one bound may be fused.
        let ty = self.pick(&[Type::I32, Type::I32, Type::I32, Type::I64]);
        let bound = self.known(ty, limit);
        for _ in 0..self.pick(&[1, 1, 1, 2]) {
            self.group(|it| {
                it.count_to(ty, &bound, limit, |it, _| {
                    if !inner.is_empty() && it.chance(15) {
                        it.kernel_body();
                    }
                    it.nest(inner);
                });
            });
        }
    }

    /// A cycle of blocks that is entered at any of them, and runs until its fuel is spent.
    pub(super) fn state_machine(&mut self) {
        let states: Vec<String> = (0..self.rng.usize(2..=3))
            .map(|_| self.fresh("state"))
            .collect();
        let (fuel, done) = (self.alloca("i32"), self.fresh("done"));
        let transitions = self.known(Type::I32, TRANSITIONS);
        self.inst(format_args!("store i32 {transitions}, {fuel}"));
        let choice = self.number(Type::I32);
        let choice = self.define(format_args!("urem i32 {choice}, {}", states.len()));
        let cases: Vec<String> = (1..states.len())
            .map(|at| format!("{at}: {}", states[at]))
            .collect();
        self.inst(format_args!(
            "switch {choice}, {} [{}]",
            states[0],
            cases.join(", ")
        ));
        self.scope.weight *= TRANSITIONS;
        self.scope.exits.push(done.clone());
        for (at, state) in states.iter().enumerate() {
            self.label(state);
            let left = self.define(format_args!("load i32, {fuel}"));
            let left = self.plus(Type::I32, left, -1);
            self.inst(format_args!("store i32 {left}, {fuel}"));
            self.scoped(|it| {
                it.add_index(Type::I32, &left, 0, TRANSITIONS - 1);
                it.statements(1..=2);
            });
            let (has_fuel, onward) = (
                self.define(format_args!("icmp sgt i32 {left}, 0")),
                self.fresh("onward"),
            );
            self.inst(format_args!("br {has_fuel}, {onward}, {done}"));
            self.label(&onward);
            let (condition, other) = (self.condition(), self.pick(&states));
            self.inst(format_args!(
                "br {condition}, {}, {other}",
                states[(at + 1) % states.len()]
            ));
        }
        self.label(&done);
    }

    /// A counted loop that may also be entered half way through its body.
    pub(super) fn loop_with_two_entries(&mut self, limit: i64) {
        let ty = self.pick(&[Type::I32, Type::I64]);
        let (bound, condition) = (self.known(ty, limit), self.condition());
        let [early, late, next] = ["%i", "%i", "%next"].map(|it| self.fresh(it));
        let [head, middle, latch, done] =
            ["head", "middle", "latch", "done"].map(|it| self.fresh(it));
        let from = self.enter_fresh();
        self.inst(format_args!("br {condition}, {head}, {middle}"));
        self.scope.weight *= limit;
        let half = |it: &mut Self, counter: &str| {
            it.scoped(|it| {
                it.add_index(ty, counter, 0, limit - 1);
                it.statements(1..=2);
            });
        };
        self.label(&head);
        self.inst(format_args!(
            "{early} = phi {ty} [0, {from}], [{next}, {latch}]"
        ));
        half(self, &early);
        let above = self.enter_fresh();
        self.enter(&middle);
        self.inst(format_args!(
            "{late} = phi {ty} [0, {from}], [{early}, {above}]"
        ));
        half(self, &late);
        self.enter(&latch);
        self.inst(format_args!("{next} = add {ty} {late}, 1"));
        let goes_on = self.define(format_args!("icmp slt {ty} {next}, {bound}"));
        self.inst(format_args!("br {goes_on}, {head}, {done}"));
        self.label(&done);
    }
}
