//! Statements: accesses, and the things that come between two accesses and may or may not disturb them.
//!
//! Each is a group, and leaves nothing behind but what it wrote to memory.

use std::ops::RangeInclusive;

use sysyc_middle::ir::Type;

use super::address::Grain;
use super::function::Manner;
use super::generator::Generator;
use super::scope::{Exposure, Lifetime, bytes};

const MAX_DEPTH: u32 = 3;
/// No loop is opened where a statement already runs this often.
const MAX_WEIGHT: i64 = 30;
/// A kernel multiplies the weight by some hundreds.
const MAX_KERNEL_WEIGHT: i64 = 6;

impl Generator {
    pub(super) fn statements(&mut self, count: RangeInclusive<u32>) {
        for _ in 0..self.rng.u32(count) {
            self.statement(Self::any_statement);
        }
    }

    pub(super) fn statement(&mut self, write: impl FnOnce(&mut Self)) {
        self.frame.statements_left = self.frame.statements_left.saturating_sub(1);
        self.group(|it| it.scoped(write));
    }

    fn any_statement(&mut self) {
        if self.frame.manner == Manner::Reading && self.chance(92) {
            self.read();
        } else if self.frame.statements_left > 0 && self.scope.depth < MAX_DEPTH && self.chance(55)
        {
            self.scope.depth += 1;
            self.compound();
        } else {
            self.simple();
        }
    }

    fn simple(&mut self) {
        match self.rng.u8(..24) {
            0..5 => self.write(),
            5..7 => self.update(),
            7 => self.clear(),
            8..10 => {
                let slot = self.slot(|_| true);
                let pointer = self.window(slot.holds);
                self.store_pointer(&pointer.operand, &slot.operand);
            }
            10..13 => self.access_from_outside(),
            13..18 => self.call().unwrap_or_else(|| self.write()),
            18 => self.leave(),
            19 if self.chance(50) => {
                let addresses = self.two_in_one_object();
                let distance = self.distance(addresses);
                self.observe(Type::I64, distance);
            }
            _ => self.read(),
        }
    }

    fn compound(&mut self) {
        let (may_loop, limit) = (self.scope.weight < MAX_WEIGHT, self.rng.i64(2..=7));
        match self.rng.u8(..24) {
            0..4 if may_loop => self.any_loop(limit, |it| it.statements(1..=3)),
            4..8 if self.scope.weight <= MAX_KERNEL_WEIGHT => self.kernel(),
            8 if may_loop => self.state_machine(),
            9 if may_loop => self.loop_with_two_entries(limit),
            10..13 => {
                let condition = self.condition();
                self.branch(
                    &condition,
                    |it| it.statements(1..=2),
                    |it| it.statements(0..=1),
                );
            }
            13..15 => self.alias(),
            15..18 => self.loan(),
            18 => self.nullable(),
            19 => self.redirect_handle(),
            _ => {
                let pointer = self.target();
                self.scope.focus = vec![pointer];
                self.sandwich(|it| it.statements(1..=2));
            }
        }
    }

    fn read(&mut self) {
        let (ty, value) = self.load();
        self.observe(ty, value);
    }

    pub(super) fn write(&mut self) {
        let (ty, address) = self.place();
        let value = self.number(ty);
        self.inst(format_args!("store {ty} {value}, {address}"));
    }

    fn update(&mut self) {
        let (ty, address) = self.place();
        let (old, other) = (
            self.define(format_args!("load {ty}, {address}")),
            self.number(ty),
        );
        let new = self.combine(ty, &old, &other);
        self.inst(format_args!("store {ty} {new}, {address}"));
    }

    fn clear(&mut self) {
        let pointer = self.target();
        let (unit, grain) = match pointer.exposure {
            Exposure::Private => (bytes(pointer.element), Grain::Element),
            _ => (4, self.pick(&[Grain::Element, Grain::Byte])),
        };
        let width = unit * self.rng.i64(1..=(pointer.room / unit).min(10));
        let address = self.address(&pointer, width, grain);
        self.inst(format_args!("clear {address}, {width}"));
    }

    /// One or two of the statements that loop passes look for: fills, copies, stencils and sums.
    pub(super) fn kernel_body(&mut self) {
        for _ in 0..self.pick(&[1, 1, 2]) {
            self.statement(|it| match it.rng.u8(..15) {
                0 | 1 => {
                    let (ty, address) = it.place();
                    let value = it.literal(ty);
                    it.inst(format_args!("store {ty} {value}, {address}"));
                }
                2..7 => {
                    let ((from, value), (ty, address)) = (it.load(), it.place());
                    let mut value = it.convert(from, value, ty);
                    if it.chance(70) {
                        let other = it.number(ty);
                        value = it.combine(ty, &value, &other);
                    }
                    it.inst(format_args!("store {ty} {value}, {address}"));
                }
                7 | 8 => it.update(),
                9 | 10 => {
                    let (term, sum) = (it.number(Type::I32), it.define("load i32, %sum"));
                    let sum = it.define(format_args!("add i32 {sum}, {term}"));
                    it.inst(format_args!("store i32 {sum}, %sum"));
                }
                11 => {
                    let condition = it.condition();
                    it.branch(&condition, |it| it.statement(Self::write), |_| {});
                }
                12 | 13 => it.fold(),
                _ => {
                    let condition = it.condition();
                    it.branch(&condition, |it| it.statement(Self::fold), |_| {});
                }
            });
        }
    }

    /// Joins a number to the sum in some other way than by adding, or puts it in its place.
    fn fold(&mut self) {
        let (term, old) = (self.number(Type::I32), self.define("load i32, %sum"));
        let new = match self.rng.u8(..5) {
            0 => term,
            1 | 2 => {
                let predicate = self.predicate();
                let wins = self.define(format_args!("icmp {predicate} i32 {term}, {old}"));
                self.define(format_args!("select {wins}, i32 {term}, {old}"))
            }
            _ => {
                let odd = self.define(format_args!("or i32 {term}, 1"));
                let operation = self.pick(&["mul", "mul", "xor", "or", "sub"]);
                self.define(format_args!("{operation} i32 {odd}, {old}"))
            }
        };
        self.inst(format_args!("store i32 {new}, %sum"));
    }

    fn access_from_outside(&mut self) {
        let value = self.number(Type::I32);
        match self.rng.u8(..7) {
            0 => {
                let pointer = self.window(Lifetime::Own).operand;
                let seen = self.define(format_args!("call i32 @peek(ptr {pointer})"));
                self.observe(Type::I32, seen);
            }
            1 | 2 => {
                let pointer = self.window(Lifetime::Own).operand;
                match self.chance(70) {
                    true => self.inst(format_args!("call void @poke(ptr {pointer}, i32 {value})")),
                    false => self.inst(format_args!("call void @spill(ptr {pointer})")),
                }
            }
            3 => {
                let pointer = self.window(Lifetime::Own).operand;
                let number = self.define(format_args!("ptrtoint ptr {pointer} to i64"));
                self.inst(format_args!(
                    "call void @poke_number(i64 {number}, i32 {value})"
                ));
            }
            4 => {
                let slot = self.slot(|_| true).operand;
                self.inst(format_args!(
                    "call void @poke_slot(ptr {slot}, i32 {value})"
                ));
            }
            _ => self.access_loan(),
        }
    }

    /// Reads or writes whatever is on loan, without naming it.
    fn access_loan(&mut self) {
        if self.chance(50) {
            let pointer = self.load_pointer("@lent");
            self.scope.focus = vec![self.as_window(pointer, self.scope.lent)];
            if self.chance(60) {
                self.write()
            } else {
                self.read()
            }
        } else if self.chance(60) {
            let value = self.number(Type::I32);
            self.inst(format_args!("call void @poke_kept(i32 {value})"));
        } else {
            let seen = self.define("call i32 @peek_kept()");
            self.observe(Type::I32, seen);
        }
    }

    /// A `break`, a `continue` or an early return.
    fn leave(&mut self) {
        let Some(exit) = self.pick_recent(&self.scope.exits.clone()) else {
            return self.read();
        };
        let (first, second, stay) = (self.condition(), self.condition(), self.fresh("stay"));
        let both = self.define(format_args!("and i1 {first}, {second}"));
        self.inst(format_args!("br {both}, {exit}, {stay}"));
        self.label(&stay);
    }

    pub(super) fn branch(
        &mut self,
        condition: &str,
        yes: impl FnOnce(&mut Self),
        no: impl FnOnce(&mut Self),
    ) {
        let [then, otherwise, join] = ["then", "else", "join"].map(|it| self.fresh(it));
        self.inst(format_args!("br {condition}, {then}, {otherwise}"));
        self.label(&then);
        self.scoped(yes);
        self.inst(format_args!("br {join}"));
        self.label(&otherwise);
        self.scoped(no);
        self.enter(&join);
    }

    /// Accesses one address of the first pointer in focus before and after `filling`, perhaps in a
    /// loop. Forwarding, dead stores, hoisting and promotion all hinge on what the filling does.
    fn sandwich(&mut self, filling: impl FnOnce(&mut Self)) {
        let pointer = self.scope.focus[0].clone();
        let (ty, address) = match self.chance(50) {
            true => (pointer.element, pointer.operand),
            false => self.place_in(&pointer),
        };
        let access = |it: &mut Self| {
            it.statement(|it| {
                if it.chance(50) {
                    let value = it.number(ty);
                    it.inst(format_args!("store {ty} {value}, {address}"));
                } else {
                    let value = it.define(format_args!("load {ty}, {address}"));
                    it.observe(ty, value);
                }
            });
        };
        let layers = |it: &mut Self| {
            access(it);
            if it.chance(20) {
                let condition = it.condition();
                it.branch(&condition, filling, |_| {});
            } else {
                filling(it);
            }
            access(it);
        };
        if self.scope.weight < MAX_WEIGHT && self.chance(30) {
            self.group(|it| it.any_loop(4, layers));
        } else {
            layers(self);
        }
    }

    /// Works on one object under two names.
    fn alias(&mut self) {
        let pointer = self.shared(Lifetime::Own);
        let twin = self.disguise(&pointer);
        self.scope.focus = vec![pointer, twin.clone()];
        self.sandwich(|it| {
            it.scope.focus.push(twin);
            it.statements(1..=2);
        });
    }

    /// Works on an object that others can reach.
    fn loan(&mut self) {
        let pointer = self.shared(Lifetime::Own);
        self.scope.focus = vec![pointer.clone()];
        self.lend(&pointer, |it| {
            it.sandwich(|it| {
                it.statement(Self::access_loan);
                it.statements(0..=2);
            });
        });
    }

    /// Works through a pointer that may be null, where it is not.
    fn nullable(&mut self) {
        let (mut pointer, cell) = (self.window(Lifetime::Own), self.scratch("ptr"));
        let stored = self.either(&pointer.operand, "null");
        self.store_pointer(&stored, &cell);
        if self.chance(20) {
            let condition = self.condition();
            self.branch(
                &condition,
                |it| it.inst(format_args!("clear {cell}, 8")),
                |_| {},
            );
        }
        pointer.operand = self.load_pointer(&cell);
        let guarded = |it: &mut Self| {
            let exists = it.define(format_args!("icmp ne ptr {}, null", pointer.operand));
            let body = |it: &mut Self| {
                it.scope.focus = vec![pointer];
                it.statements(1..=2);
            };
            it.branch(&exists, body, |_| {});
        };
        if self.scope.weight < MAX_WEIGHT && self.chance(50) {
            self.any_loop(4, guarded);
        } else {
            guarded(self);
        }
    }

    /// Points `@handle` at another slot for a while, which may be a local.
    fn redirect_handle(&mut self) {
        let slot = self.slot(|it| it == Lifetime::Static);
        let earlier = self.load_pointer("@handle");
        self.store_pointer(&slot.operand, "@handle");
        self.scope.exits.clear();
        self.statements(1..=3);
        self.store_pointer(&earlier, "@handle");
    }
}
