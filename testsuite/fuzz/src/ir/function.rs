//! Functions, their locals, and calls: direct, recursive, and by way of the outside.
//!
//! A callee may return, or store in a slot that it is given, any pointer that lasts as long as its
//! caller's: a parameter, or one on loan. So the caller takes the shortest-lived of those for what
//! comes back.

use std::mem;

use sysyc_middle::ir::Type;

use super::code::Code;
use super::generator::{Generator, INPUTS};
use super::outside::{self, MAX_PARAMETERS, Promise};
use super::scope::{Exposure, Lifetime, Pointer, Slot, bytes};
use super::value::NUMBERS;

/// The instructions that one call statement may run, over all the times that it is reached.
const MAX_CALL_COST: i64 = 30_000;
/// Up to this many elements are written and read one by one, so that `sroa` can split the object.
const MAX_SPELT_OUT: i64 = 4;

/// What the statements of a function are mostly like.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Manner {
    #[default]
    Any,
    /// They only read, which invites `memoize` and the reuse of calls.
    Reading,
}

/// The function that is being written.
#[derive(Default)]
pub(super) struct Frame {
    pub(super) manner: Manner,
    /// Once none is left, no more compound statements are begun.
    pub(super) statements_left: u32,
    /// About how many instructions a call runs.
    pub(super) cost: i64,
    allocas: Code,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Parameter {
    /// How much deeper a recursion goes.
    Depth,
    Number(Type),
    Window(Route),
    /// A window that each call makes for it, and that is reached in no other way meanwhile.
    Restricted,
    Slot,
}

/// How a pointer gets to the callee.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Route {
    Argument,
    Integer,
    /// By `@relay`, which the callee reads first of all.
    Global,
    Outside,
}

impl Parameter {
    /// Its type, if it is in the signature.
    fn ty(self) -> Option<Type> {
        match self {
            Parameter::Depth => Some(Type::I32),
            Parameter::Number(ty) => Some(ty),
            Parameter::Window(Route::Argument) | Parameter::Restricted | Parameter::Slot => {
                Some(Type::Ptr)
            }
            Parameter::Window(Route::Integer) => Some(Type::I64),
            Parameter::Window(Route::Global | Route::Outside) => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Recursion {
    None,
    /// The call's result is returned, perhaps with something added.
    Tail,
    /// Statements follow the call.
    Inner,
    /// It calls itself twice.
    Tree,
}

#[derive(Clone)]
pub(super) struct Callee {
    name: String,
    parameters: Vec<Parameter>,
    result: Option<Type>,
    /// Whether the outside has `NAME.back`, which calls it.
    has_callback: bool,
    max_depth: i64,
    cost: i64,
}

impl Callee {
    fn result_keyword(&self) -> String {
        self.result.map_or("void".to_owned(), |it| it.to_string())
    }

    fn heading(&self, suffix: &str) -> String {
        let typed = (self.parameters.iter().enumerate())
            .filter_map(|(at, it)| Some(format!("{} %a{at}", it.ty()?)));
        format!(
            "{} {}{suffix}({})",
            self.result_keyword(),
            self.name,
            typed.collect::<Vec<_>>().join(", ")
        )
    }
}

/// What a call gave.
struct Returned {
    operand: Option<String>,
    /// How long a pointer that it gave lasts.
    lifetime: Lifetime,
}

impl Generator {
    pub(super) fn alloca(&mut self, ty: &str) -> String {
        let name = self.fresh("%local");
        self.frame
            .allocas
            .optional(format!("  {name} = alloca {ty}"));
        name
    }

    /// Writes a definition whose instructions come from `body`, and gives its cost.
    pub(super) fn definition(
        &mut self,
        heading: &str,
        frame: Frame,
        body: impl FnOnce(&mut Self),
    ) -> i64 {
        self.frame = frame;
        let outer = mem::take(&mut self.code);
        self.scoped(|it| {
            it.inst("%sum = alloca i32");
            it.inst("store i32 0, %sum");
            body(it);
        });
        let instructions = mem::replace(&mut self.code, outer);
        self.code.line(format!("\ndefine {heading} {{\nentry:"));
        self.code.append(mem::take(&mut self.frame.allocas));
        self.code.append(instructions);
        self.code.line("}".to_owned());
        self.frame.cost
    }

    pub(super) fn function(&mut self) {
        let manner = if self.chance(25) {
            Manner::Reading
        } else {
            Manner::Any
        };
        let recursion = match manner {
            Manner::Reading => self.pick(&[
                Recursion::None,
                Recursion::Tail,
                Recursion::Tree,
                Recursion::Tree,
            ]),
            Manner::Any => self.pick(&[
                Recursion::None,
                Recursion::None,
                Recursion::Tail,
                Recursion::Tail,
                Recursion::Inner,
            ]),
        };
        let mut callee = self.signature(manner, recursion);
        let linkage = if callee.has_callback || self.chance(15) {
            ""
        } else {
            "internal "
        };
        let frame = Frame::new(manner, self.rng.u32(1..=6));
        self.group(|it| {
            if callee.has_callback {
                it.callback(&callee);
            }
            let mut heading = format!("{linkage}{}", callee.heading(""));
            for (at, _) in
                (callee.parameters.iter().enumerate()).filter(|it| *it.1 == Parameter::Restricted)
            {
                heading = heading.replace(&format!("%a{at}"), &format!("restrict %a{at}"));
            }
            callee.cost = it.definition(&heading, frame, |it| it.body(&callee, recursion));
        });
        callee.cost *= if recursion == Recursion::Tree {
            1 << callee.max_depth
        } else {
            callee.max_depth + 1
        };
        self.callees.push(callee);
    }

    fn signature(&mut self, manner: Manner, recursion: Recursion) -> Callee {
        let mut parameters =
            Vec::from_iter((recursion != Recursion::None).then_some(Parameter::Depth));
        for _ in 0..self.rng.usize(..MAX_PARAMETERS) {
            parameters.push(match self.rng.u8(..10) {
                0 | 1 => Parameter::Number(self.pick(&NUMBERS)),
                2 if !parameters.contains(&Parameter::Slot) => Parameter::Slot,
                3..6 if manner == Manner::Any => Parameter::Window(self.pick(&[
                    Route::Integer,
                    Route::Global,
                    Route::Global,
                    Route::Outside,
                ])),
                6 => Parameter::Restricted,
                _ => Parameter::Window(Route::Argument),
            });
        }
        let result = match manner {
            Manner::Reading => Some(Type::I32),
            Manner::Any => self.pick(&[None, Some(Type::I32), Some(Type::I32), Some(Type::Ptr)]),
        };
        let max_depth = match recursion {
            Recursion::None => 0,
            Recursion::Tail | Recursion::Inner => 3,
            Recursion::Tree => 5,
        };
        let has_callback = !self.style.is_closed && self.chance(60);
        Callee {
            name: self.fresh("@f"),
            parameters,
            result,
            has_callback,
            max_depth,
            cost: 0,
        }
    }

    /// Gives the outside a function that calls `callee`.
    fn callback(&mut self, callee: &Callee) {
        let (call, heading) = (callee.heading(""), callee.heading(".back"));
        let instructions = match callee.result {
            Some(ty) => format!("%result = call {call} | ret {ty} %result"),
            None => format!("call {call} | ret void"),
        };
        let text = format!(
            "declare {}\n{}",
            outside::prototype(&call),
            outside::function(&heading, &instructions)
        );
        let takes_pointer = callee
            .parameters
            .iter()
            .any(|it| it.ty() == Some(Type::Ptr));
        let truths: &[Promise] = if takes_pointer {
            &[]
        } else {
            &[Promise::ReadOnly, Promise::NoCapture]
        };
        let declaration = self.add_outside(&heading, truths, text);
        self.code.optional(declaration);
    }

    fn body(&mut self, callee: &Callee, recursion: Recursion) {
        for at in 0..INPUTS {
            self.group(|it| it.inst(format_args!("%k{at} = load i32, @k{at}")));
        }
        for (at, &parameter) in callee.parameters.iter().enumerate() {
            self.group(|it| it.receive(at, parameter));
        }
        self.scope.is_plain = self.frame.manner == Manner::Reading && self.chance(60);
        let locals = self.locals(Lifetime::Own);
        let finish = self.fresh("finish");
        self.scope.exits.push(finish.clone());
        self.statements(1..=3);
        if recursion != Recursion::None {
            self.statement(|it| it.recurse(callee, recursion, &locals, &finish));
        }
        self.enter(&finish);
        self.conclude(callee, &locals);
        let result = callee.result.map(|ty| match ty {
            Type::Ptr => self.window(Lifetime::Caller).operand,
            _ => self.define("load i32, %sum"),
        });
        self.ret(callee, result);
    }

    fn receive(&mut self, at: usize, parameter: Parameter) {
        let name = format!("%a{at}");
        let operand = match parameter {
            Parameter::Depth => return self.scope.numbers.push((Type::I32, name)),
            Parameter::Number(ty) => return self.scope.numbers.push((ty, name)),
            Parameter::Slot => {
                return self.scope.slots.push(Slot {
                    operand: name,
                    holds: Lifetime::Caller,
                });
            }
            Parameter::Window(Route::Argument) | Parameter::Restricted => name,
            Parameter::Window(Route::Integer) => {
                self.define(format_args!("inttoptr i64 {name} to ptr"))
            }
            Parameter::Window(Route::Global) => self.load_pointer(&format!("@relay{at}")),
            Parameter::Window(Route::Outside) => {
                self.define(format_args!("call ptr @take_over(i32 {at})"))
            }
        };
        let lifetime = match parameter {
            Parameter::Restricted => Lifetime::Own,
            _ => Lifetime::Caller,
        };
        let pointer = self.as_window(operand, lifetime);
        self.scope.focus.push(pointer.clone());
        self.scope.pointers.push(pointer);
    }

    /// Makes and fills the locals, and gives those that hold numbers.
    pub(super) fn locals(&mut self, lifetime: Lifetime) -> Vec<Pointer> {
        let count = if self.frame.manner == Manner::Reading {
            0
        } else {
            self.rng.u8(1..=3)
        };
        let locals: Vec<Pointer> = (0..count)
            .map(|_| self.group(|it| it.local(lifetime)))
            .collect();
        self.scope.pointers.extend(locals.iter().cloned());
        if !self.scope.focus.is_empty() {
            self.scope.focus.extend(locals.first().cloned());
        }
        // The first can take any pointer, so every call finds a slot that suits it.
        let others = [Lifetime::Static, Lifetime::Caller, Lifetime::Own];
        for holds in [Lifetime::Own, self.pick(&others)] {
            let (operand, first) = (self.fresh("%slot"), self.shared(holds).operand);
            self.group(|it| {
                it.inst(format_args!("{operand} = alloca ptr"));
                it.inst(format_args!("store ptr {first}, {operand}"));
            });
            self.scope.slots.push(Slot { operand, holds });
        }
        locals
    }

    /// Shrinking must not part a local from its filling: the reference tracks what is written only by
    /// whole words, so it could miss a read of bytes that are not.
    fn local(&mut self, lifetime: Lifetime) -> Pointer {
        let local = Pointer {
            operand: self.fresh("%local"),
            ..self.shape(lifetime)
        };
        let (element, count) = (local.element, local.count());
        // Only `main` allocates, so the outside's heap is large enough.
        let source = match lifetime == Lifetime::Static && self.chance(40) {
            true => format!("call ptr @allocate(i64 {})", local.room),
            false => format!("alloca {}", array_type(&local)),
        };
        self.inst(format_args!("{} = {source}", local.operand));
        let is_cleared = count > MAX_SPELT_OUT || self.chance(20);
        if is_cleared {
            self.inst(format_args!("clear {}, {}", local.operand, local.room));
        }
        for at in 0..count.min(MAX_SPELT_OUT) {
            let fill = |it: &mut Self| {
                let address = it.element(&local, at);
                let (from, number) = it.pick(&it.scope.numbers.clone());
                let value = if it.chance(50) {
                    it.literal(element)
                } else {
                    it.convert(from, number, element)
                };
                it.inst(format_args!("store {element} {value}, {address}"));
            };
            if is_cleared {
                self.group(fill)
            } else {
                fill(self)
            }
        }
        local
    }

    /// An object that has no name yet.
    pub(super) fn shape(&mut self, lifetime: Lifetime) -> Pointer {
        let exposure = self.pick(&[
            Exposure::Private,
            Exposure::Punned,
            Exposure::Shared,
            Exposure::Shared,
        ]);
        let element = self.pick(&NUMBERS);
        let mut count = self.pick(&[1, 1, 2, 3, 4, 9, 20]);
        if exposure == Exposure::Shared {
            count = count.max(self.style.window / bytes(element));
        }
        Pointer {
            operand: String::new(),
            room: count * bytes(element),
            element,
            columns: None,
            lifetime,
            exposure,
        }
    }

    fn element(&mut self, object: &Pointer, at: i64) -> String {
        let (base, size, count) = (&object.operand, bytes(object.element), object.count());
        match count {
            1 => base.clone(),
            _ => self.define(format_args!(
                "elem {base}, {at}, stride {size}, extent {count}"
            )),
        }
    }

    /// Makes all of an object count towards the output.
    pub(super) fn observe_all(&mut self, object: &Pointer) {
        let (base, ty, size, count) = (
            &object.operand,
            object.element,
            bytes(object.element),
            object.count(),
        );
        let observe = |it: &mut Self, address: String| {
            let value = it.define(format_args!("load {ty}, {address}"));
            it.observe(ty, value);
        };
        self.group(|it| match object.columns {
            Some(columns) => {
                let (rows, stride) = (count / columns, size * columns);
                it.count_to(Type::I32, &rows.to_string(), rows, |it, row| {
                    let row = it.define(format_args!(
                        "elem {base}, {row}, stride {stride}, extent {rows}"
                    ));
                    let bound = it.known(Type::I32, columns);
                    it.count_to(Type::I32, &bound, columns, |it, at| {
                        let address = it.define(format_args!(
                            "elem {row}, {at}, stride {size}, extent {columns}"
                        ));
                        observe(it, address);
                    });
                });
            }
            None if count <= MAX_SPELT_OUT => (0..count).for_each(|at| {
                it.group(|it| {
                    let address = it.element(object, at);
                    observe(it, address);
                });
            }),
            None => {
                it.frame.cost += 2 * object.room;
                let hash = it.define(format_args!(
                    "call i32 @hash(ptr {base}, i32 {})",
                    object.room / 4
                ));
                it.observe(Type::I32, hash);
            }
        });
    }

    /// Sees to it that what the function has found reaches the output.
    fn conclude(&mut self, callee: &Callee, locals: &[Pointer]) {
        for local in locals {
            // A store that nothing here reads again may still be read through a pointer.
            if self.chance(70) {
                self.observe_all(local);
            }
        }
        if callee.result != Some(Type::I32) {
            self.group(Self::add_to_total);
        }
    }

    pub(super) fn add_to_total(&mut self) {
        let total = self.define("load i32, @total");
        self.observe(Type::I32, total);
        let sum = self.define("load i32, %sum");
        self.inst(format_args!("store i32 {sum}, @total"));
    }

    fn ret(&mut self, callee: &Callee, result: Option<String>) {
        let operand = result.map_or(String::new(), |it| format!(" {it}"));
        self.inst(format_args!("ret {}{operand}", callee.result_keyword()));
    }

    fn recurse(&mut self, callee: &Callee, recursion: Recursion, locals: &[Pointer], finish: &str) {
        let (goes_on, deeper) = (self.define("icmp sgt i32 %a0, 0"), self.fresh("deeper"));
        self.inst(format_args!("br {goes_on}, {deeper}, {finish}"));
        self.label(&deeper);
        if recursion != Recursion::Tail {
            for less in 1..=1 + i64::from(recursion == Recursion::Tree) {
                self.statement(|it| {
                    let depth = it.plus(Type::I32, "%a0".to_owned(), -less);
                    let returned = it.invoke(callee, &depth, Lifetime::Own);
                    it.use_result(callee, returned);
                });
            }
            return self.statements(0..=1);
        }
        self.conclude(callee, locals);
        let (depth, sum) = (self.define("sub i32 %a0, 1"), self.define("load i32, %sum"));
        // A pointer that is returned must outlast this call.
        let lifetime = if callee.result == Some(Type::Ptr) {
            Lifetime::Caller
        } else {
            Lifetime::Own
        };
        self.scope.focus = locals.to_vec();
        let mut result = self.invoke(callee, &depth, lifetime).operand;
        if callee.result == Some(Type::I32) && self.chance(70) {
            result = result.map(|it| self.define(format_args!("add i32 {it}, {sum}")));
        }
        self.ret(callee, result);
        let unreached = self.fresh("unreached");
        self.label(&unreached);
    }

    /// Calls an earlier function, unless none is cheap enough here.
    pub(super) fn call(&mut self) -> Option<()> {
        let weight = self.scope.weight;
        let affordable = self
            .callees
            .iter()
            .filter(|it| it.cost * weight <= MAX_CALL_COST);
        let callee = self.pick_recent(&affordable.cloned().collect::<Vec<_>>())?;
        self.call_to(&callee);
        Some(())
    }

    pub(super) fn call_to(&mut self, callee: &Callee) {
        self.frame.cost += callee.cost * self.scope.weight;
        let depth = callee.max_depth - self.pick(&[0, 0, 1, callee.max_depth]);
        let depth = if callee.max_depth > 0 {
            self.known(Type::I32, depth)
        } else {
            String::new()
        };
        let returned = self.invoke(callee, &depth, Lifetime::Own);
        self.use_result(callee, returned);
    }

    fn use_result(&mut self, callee: &Callee, returned: Returned) {
        match (callee.result, returned.operand) {
            (Some(Type::Ptr), Some(operand)) => {
                self.scope.focus = vec![self.as_window(operand, returned.lifetime)];
                self.statements(1..=2);
            }
            (Some(ty), Some(operand)) => self.observe(ty, operand),
            _ => {}
        }
    }

    /// Writes a call with pointers that last for `lifetime`, as those on loan must too.
    fn invoke(&mut self, callee: &Callee, depth: &str, lifetime: Lifetime) -> Returned {
        let (mut shortest, mut operands) = (self.scope.lent, Vec::new());
        let mut lent = Vec::new();
        let is_recursive = !self.callees.iter().any(|it| it.name == callee.name);
        let passes_on = is_recursive && self.frame.manner == Manner::Reading && self.chance(80);
        for (at, parameter) in callee.parameters.iter().enumerate() {
            operands.push(match *parameter {
                Parameter::Depth => depth.to_owned(),
                _ if passes_on => format!("%a{at}"),
                Parameter::Number(ty) => self.number(ty),
                Parameter::Window(_) => {
                    let pointer = self.window(lifetime);
                    shortest = shortest.max(pointer.lifetime);
                    pointer.operand
                }
                Parameter::Restricted => {
                    let memory = self.alloca(&format!("[{} x i32]", self.style.window / 4));
                    self.inst(format!("clear {memory}, {}", self.style.window));
                    let window = self.as_window(memory, Lifetime::Own);
                    lent.push(window.clone());
                    self.disguise(&window).operand
                }
                Parameter::Slot => String::new(),
            });
        }
        if let Some(at) = callee
            .parameters
            .iter()
            .position(|&it| it == Parameter::Slot)
            .filter(|_| !passes_on)
        {
            let slot = self.slot(|holds| (shortest..=lifetime).contains(&holds));
            (operands[at], shortest) = (slot.operand, slot.holds);
        }
        let mut arguments = Vec::new();
        for (at, (parameter, mut operand)) in callee.parameters.iter().zip(operands).enumerate() {
            match parameter {
                Parameter::Window(Route::Integer) => {
                    operand = self.define(format_args!("ptrtoint ptr {operand} to i64"))
                }
                Parameter::Window(Route::Global) => {
                    self.store_pointer(&operand, &format!("@relay{at}"))
                }
                Parameter::Window(Route::Outside) => self.inst(format_args!(
                    "call void @hand_over(i32 {at}, ptr {operand})"
                )),
                _ => {}
            }
            arguments.extend(parameter.ty().map(|ty| format!("{ty} {operand}")));
        }
        let by_outside = callee.has_callback && self.chance(if is_recursive { 20 } else { 65 });
        let suffix = if by_outside { ".back" } else { "" };
        let call = format!(
            "call {} {}{suffix}({})",
            callee.result_keyword(),
            callee.name,
            arguments.join(", ")
        );
        let operand = callee.result.map(|_| self.define(&call));
        if operand.is_none() {
            self.inst(call);
        }
        if !is_recursive {
            lent.iter().for_each(|it| self.observe_all(it));
        }
        Returned {
            operand,
            lifetime: shortest,
        }
    }
}

impl Frame {
    pub(super) fn new(manner: Manner, statements_left: u32) -> Self {
        Self {
            manner,
            statements_left,
            ..Self::default()
        }
    }
}

/// The type of an object, as `alloca` and `global` spell it.
pub(super) fn array_type(object: &Pointer) -> String {
    match object.count() {
        1 => object.element.to_string(),
        count => format!("[{count} x {}]", object.element),
    }
}
