//! Pointers that travel: through memory, integers, phis and the outside.
//!
//! No pointer is read after its object has gone. A slot takes only what lasts as long as it says.
//! Any other pointer is *lent*: put in `@lent`, or kept by the outside, for the length of some
//! statements, after which the earlier loan is put back.

use sysyc_middle::ir::Type;

use super::address::Grain;
use super::generator::Generator;
use super::scope::{Exposure, Lifetime, Pointer, Slot};

impl Generator {
    /// The pointer that `operand` is, if it has the room of a window.
    pub(super) fn as_window(&self, operand: String, lifetime: Lifetime) -> Pointer {
        let (room, element) = (self.style.window, Type::I32);
        Pointer {
            operand,
            room,
            element,
            columns: None,
            lifetime,
            exposure: Exposure::Shared,
        }
    }

    /// A pointer of the scope that may escape, holds a window and lasts for `lifetime`.
    pub(super) fn shared(&mut self, lifetime: Lifetime) -> Pointer {
        let (window, is_focused) = (self.style.window, self.chance(70));
        let fitting = |pointers: &[Pointer]| -> Vec<Pointer> {
            let fits = |it: &&Pointer| {
                it.exposure == Exposure::Shared && it.room >= window && it.lifetime <= lifetime
            };
            pointers.iter().filter(fits).cloned().collect()
        };
        let focus = Some(fitting(&self.scope.focus)).filter(|it| is_focused && !it.is_empty());
        let options = focus.unwrap_or_else(|| fitting(&self.scope.pointers));
        self.pick_recent(&options).expect("the first global fits")
    }

    /// A window from anywhere, which lasts for `lifetime`.
    pub(super) fn window(&mut self, lifetime: Lifetime) -> Pointer {
        let (operand, lifetime) = match self.rng.u8(..20) {
            _ if self.scope.is_plain => return self.window_of_scope(lifetime),
            0..4 => {
                let slot = self.slot(|it| it <= lifetime);
                (self.load_pointer(&slot.operand), slot.holds)
            }
            4..6 if self.scope.lent <= lifetime => (self.load_pointer("@lent"), self.scope.lent),
            6 if self.scope.lent <= lifetime => (self.define("call ptr @kept()"), self.scope.lent),
            7 => (self.define("call ptr @buffer()"), Lifetime::Static),
            8 | 9 => {
                let [yes, no] = [(); 2].map(|()| self.window(lifetime));
                (
                    self.either(&yes.operand, &no.operand),
                    yes.lifetime.max(no.lifetime),
                )
            }
            _ => return self.window_of_scope(lifetime),
        };
        self.as_window(operand, lifetime)
    }

    fn window_of_scope(&mut self, lifetime: Lifetime) -> Pointer {
        let whole = self.shared(lifetime);
        let grain = self.grain(&whole);
        let operand = match self.chance(50) {
            true => whole.operand,
            false => self.address(&whole, self.style.window, grain),
        };
        self.as_window(operand, whole.lifetime)
    }

    /// One of two pointers, by a `select` or a phi.
    pub(super) fn either(&mut self, yes: &str, no: &str) -> String {
        let condition = self.scoped(|it| {
            it.scope.is_plain = true;
            it.condition()
        });
        if self.chance(50) {
            return self.define(format_args!("select {condition}, ptr {yes}, {no}"));
        }
        let (from, other, join) = (self.enter_fresh(), self.fresh("other"), self.fresh("join"));
        self.inst(format_args!("br {condition}, {join}, {other}"));
        self.label(&other);
        self.enter(&join);
        self.define(format_args!("phi ptr [{yes}, {from}], [{no}, {other}]"))
    }

    /// A slot whose lifetime `suits`. There must be one in scope.
    pub(super) fn slot(&mut self, suits: impl Fn(Lifetime) -> bool) -> Slot {
        let options = self.scope.slots.iter().filter(|it| suits(it.holds));
        let mut options: Vec<Slot> = options.cloned().collect();
        let Slot { operand, holds } = self.pick(&options);
        options.retain(|it| it.holds == holds);
        let operand = match self.rng.u8(..10) {
            0 => {
                let other = self.pick(&options);
                self.either(&operand, &other.operand)
            }
            1 | 2 if holds == Lifetime::Static => self.load_pointer("@handle"),
            3 | 4 if holds == Lifetime::Static => {
                let at = self.subscript(Type::I32, 2);
                self.define(format_args!("elem @table, {at}, stride 8, extent 2"))
            }
            _ => operand,
        };
        Slot { operand, holds }
    }

    pub(super) fn load_pointer(&mut self, address: &str) -> String {
        if self.chance(85) {
            return self.define(format_args!("load ptr, {address}"));
        }
        let number = self.define(format_args!("load i64, {address}"));
        self.define(format_args!("inttoptr i64 {number} to ptr"))
    }

    pub(super) fn store_pointer(&mut self, pointer: &str, address: &str) {
        match self.rng.u8(..10) {
            0 => {
                let number = self.define(format_args!("ptrtoint ptr {pointer} to i64"));
                self.inst(format_args!("store i64 {number}, {address}"));
            }
            1 => self.inst(format_args!(
                "call void @fill_slot(ptr {address}, ptr {pointer})"
            )),
            _ => self.inst(format_args!("store ptr {pointer}, {address}")),
        }
    }

    /// The same address, after a journey that hides where it came from.
    pub(super) fn disguise(&mut self, pointer: &Pointer) -> Pointer {
        let address = &pointer.operand;
        let operand = match self.rng.u8(..8) {
            0 => self.define(format_args!("call ptr @same(ptr {address})")),
            1 => self.define(format_args!("call ptr @identity(ptr {address})")),
            2 | 3 => self.through_integer(address),
            4 | 5 => self.through_record(address),
            6 => {
                let (zero, other) = (self.known(Type::I32, 0), self.shared(Lifetime::Own).operand);
                let holds = self.define(format_args!("icmp eq i32 {zero}, 0"));
                self.define(format_args!("select {holds}, ptr {address}, {other}"))
            }
            _ => {
                let cell = self.scratch("ptr");
                self.store_pointer(address, &cell);
                self.load_pointer(&cell)
            }
        };
        Pointer {
            operand,
            ..pointer.clone()
        }
    }

    fn through_integer(&mut self, address: &str) -> String {
        let number = self.define(format_args!("ptrtoint ptr {address} to i64"));
        let (there, back) = self.pick(&[("sub", "add"), ("xor", "xor")]);
        let key = match self.rng.u8(..3) {
            0 => return self.define(format_args!("inttoptr i64 {number} to ptr")),
            1 => self.known(Type::I64, 12),
            // The result then seems to come from another object.
            _ => {
                let other = self.shared(Lifetime::Own).operand;
                self.define(format_args!("ptrtoint ptr {other} to i64"))
            }
        };
        let hidden = self.define(format_args!("{there} i64 {number}, {key}"));
        let zero = self.known(Type::I64, 0);
        let hidden = self.define(format_args!("add i64 {hidden}, {zero}"));
        let number = self.define(format_args!("{back} i64 {key}, {hidden}"));
        self.define(format_args!("inttoptr i64 {number} to ptr"))
    }

    /// Stores the address at any byte of an array, next to a number, and may copy it by halves.
    fn through_record(&mut self, address: &str) -> String {
        let ty = self.pick(&["[6 x i32]", "[3 x i64]", "[3 x ptr]"]);
        let (record, offset) = (self.scratch(ty), self.pick(&[0, 0, 1, 4, 6, 8, 11]));
        let mut field = self.displace(record, offset);
        self.store_pointer(address, &field);
        let neighbour = self.displace(field.clone(), 8);
        self.inst(format_args!("store i32 %k2, {neighbour}"));
        if self.chance(30) {
            let copy = self.scratch(ty);
            for half in [0, 4] {
                let [from, to] = [&field, &copy].map(|it| self.displace(it.clone(), half));
                let bits = self.define(format_args!("load i32, {from}"));
                self.inst(format_args!("store i32 {bits}, {to}"));
            }
            field = copy;
        }
        self.load_pointer(&field)
    }

    /// A new local or global, for one statement's own use.
    pub(super) fn scratch(&mut self, ty: &str) -> String {
        if self.chance(60) {
            return self.alloca(ty);
        }
        let name = self.fresh("@scratch");
        self.top.optional(format!("{name} = global {ty}"));
        name
    }

    /// Two addresses in one object, whose order and distance are therefore defined.
    pub(super) fn two_in_one_object(&mut self) -> [String; 2] {
        let first = self.shared(Lifetime::Own);
        let second = if self.chance(50) {
            self.disguise(&first)
        } else {
            first.clone()
        };
        [first, second].map(|it| {
            let grain = self.pick(&[Grain::Element, Grain::Byte]);
            self.address(&it, 1, grain)
        })
    }

    /// Lends `pointer` while `body` runs, which therefore has no way out but its end.
    pub(super) fn lend(&mut self, pointer: &Pointer, body: impl FnOnce(&mut Self)) {
        let (is_kept, address) = (self.chance(50), &pointer.operand);
        let earlier = match is_kept {
            true => self.define(format_args!("call ptr @keep(ptr {address})")),
            false => {
                let earlier = self.load_pointer("@lent");
                self.store_pointer(address, "@lent");
                earlier
            }
        };
        self.scoped(|it| {
            it.scope.lent = it.scope.lent.max(pointer.lifetime);
            it.scope.exits.clear();
            body(it);
        });
        match is_kept {
            true => _ = self.define(format_args!("call ptr @keep(ptr {earlier})")),
            false => self.store_pointer(&earlier, "@lent"),
        }
    }
}
