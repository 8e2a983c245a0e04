//! A nest whose loops each run a fixed number of times, and the values that are affine in its iterations.
//!
//! A *form* is a polynomial in the invariants of the nest and in symbols: for each loop its iteration,
//! counted from zero, and where that takes a division its count. A form equals its value modulo the value's
//! width. An `i32` that is extended has the same form in 64 bits only while it does not wrap, and that is
//! recorded as a [`Confinement`] for the test before the nest.

use crate::analysis::{Loop, LoopModel, Loops, Polynomial};
use crate::ir::{Block, Function, InstData, Predicate, Span, Type, UnaryOp, Value};
use rustc_hash::FxHashMap;
use std::ops::RangeInclusive;
use std::rc::Rc;

/// The most loops in a nest.
pub(super) const MAX_LEVELS: usize = 8;
/// The most values whose forms are worked out for one nest.
const BUDGET: u32 = 2000;
/// The numbers that a counter of 64 bits must keep within, so that no distance overflows.
const WIDE_LIMIT: i64 = 1 << 62;

/// One loop, which is left only by the test that ends its header.
pub(super) struct Level {
    pub(super) model: LoopModel,
    pub(super) body: Block,
    pub(super) exit: Block,
    pub(super) span: Span,
    /// The symbol for its iteration.
    pub(super) iteration: Value,
    /// How often its body runs, if that is at least once and nothing wraps.
    pub(super) count: Polynomial,
    /// The value that its test follows.
    pub(super) counter: Value,
    /// An ordering that the counter approaches, or `ne`.
    pub(super) predicate: Predicate,
    /// How far the counter goes in each iteration.
    pub(super) stride: i64,
    /// If the count is a symbol: how far the counter can go and still pass the test.
    pub(super) reach: Option<Polynomial>,
}

/// A form of 64 bits that must stay within `range`, wherever `block` runs.
pub(super) struct Confinement {
    pub(super) form: Polynomial,
    pub(super) range: RangeInclusive<i64>,
    pub(super) block: Block,
}

pub(super) struct Nest {
    pub(super) top: LoopModel,
    /// Each loop comes after those inside it and before it, so the top is last.
    pub(super) levels: Vec<Level>,
    /// What the forms that were given out rest on.
    pub(super) confinements: Vec<Confinement>,
    /// What each iteration adds to a phi of a header, with the symbol for that iteration.
    steps: FxHashMap<Value, (Polynomial, Value)>,
    /// While a loop is being worked out, the phis of this one and those around it stand for themselves.
    unsolved: Option<Loop>,
    budget: u32,
}

/// Symbols are handles that no function is large enough to reach.
fn symbol(number: usize) -> Value {
    Value::from_u32(u32::MAX - 1 - number as u32)
}

pub(super) fn is_symbol(atom: Value) -> bool {
    atom >= symbol(2 * MAX_LEVELS)
}

pub(super) fn is_address(function: &Function, atom: Value) -> bool {
    !is_symbol(atom) && function.type_of(atom) == Type::Ptr
}

/// The numbers that an integer of type `ty` is kept within.
pub(super) fn range_of(ty: Type, is_signed: bool) -> RangeInclusive<i64> {
    match (ty, is_signed) {
        (Type::I32, true) => i32::MIN.into()..=i32::MAX.into(),
        (Type::I32, false) => 0..=u32::MAX.into(),
        (_, true) => -WIDE_LIMIT..=WIDE_LIMIT,
        (_, false) => 0..=WIDE_LIMIT,
    }
}

impl Nest {
    pub(super) fn new(function: &Function, top: &LoopModel) -> Option<Nest> {
        let mut nest = Nest {
            top: top.clone(),
            levels: Vec::new(),
            confinements: Vec::new(),
            steps: FxHashMap::default(),
            unsolved: None,
            budget: BUDGET,
        };
        top.loops.is_reducible_within(top.id).then_some(())?;
        nest.add_level(function, &top.loops, top.id)?;
        nest.unsolved = None;
        Some(nest)
    }

    /// Whether `form` is the same in every iteration.
    pub(super) fn is_fixed(&self, function: &Function, form: &Polynomial) -> bool {
        form.atoms().all(|atom| match is_symbol(atom) {
            true => atom < symbol(MAX_LEVELS - 1),
            false => self.top.is_invariant(function, atom),
        })
    }

    fn add_level(&mut self, function: &Function, loops: &Rc<Loops<Block>>, id: Loop) -> Option<()> {
        let model =
            LoopModel::new(function, loops, id).filter(|it| is_tested_at_top(function, it))?;
        let inner = model.blocks()[1..]
            .iter()
            .filter_map(|&it| loops.headed_by(it));
        for child in inner.filter(|&it| loops.parent(it) == Some(id)) {
            self.add_level(function, loops, child)?;
        }
        (self.levels.len() < MAX_LEVELS).then_some(())?;
        let iteration = symbol(self.levels.len());
        self.unsolved = Some(id);
        for (phi, value) in function.phis(model.header) {
            let next = self.form(function, model.next(function, phi), model.latch);
            let is_exact = std::mem::take(&mut self.confinements).is_empty();
            let step = next.map(|it| it - &Polynomial::atom(value));
            // With an address in its step, the phi would seem to be derived from that.
            let is_steady = |it: &Polynomial| {
                is_exact
                    && self.is_fixed(function, it)
                    && !it.atoms().any(|it| is_address(function, it))
            };
            if let Some(step) = step.filter(is_steady) {
                self.steps.insert(value, (step, iteration));
            }
        }
        self.unsolved = loops.parent(id).filter(|_| id != self.top.id);
        let level = self.count(function, model, iteration)?;
        // They are found again, in terms of iterations, when the form of the counter is asked for.
        self.confinements.clear();
        self.levels.push(level);
        Some(())
    }

    fn count(&mut self, function: &Function, model: LoopModel, iteration: Value) -> Option<Level> {
        let test = function.compare_branch(model.header)?;
        let (mut predicate, body, exit) = match model.contains(test.if_true) {
            true => (test.predicate, test.if_true, test.if_false),
            false => (test.predicate.negated()?, test.if_false, test.if_true),
        };
        let (mut counter, mut bound) = (test.lhs, test.rhs);
        if self
            .form(function, bound, model.header)?
            .atoms()
            .any(|it| it == iteration)
        {
            (counter, bound, predicate) = (bound, counter, predicate.swapped());
        }
        let (step, first) = self
            .form(function, counter, model.header)?
            .divided_by(iteration);
        let step = step
            .as_constant()
            .filter(|it| (1..=i32::MAX as u64).contains(&it.unsigned_abs()))?;
        let is_strict = match (predicate, step > 0) {
            (Predicate::Slt | Predicate::Ult, true)
            | (Predicate::Sgt | Predicate::Ugt, false)
            | (Predicate::Ne, _) => true,
            (Predicate::Sle | Predicate::Ule, true) | (Predicate::Sge | Predicate::Uge, false) => {
                false
            }
            _ => return None,
        };
        let distance = (self.form(function, bound, model.header)? - &first).scaled(step.signum());
        let reach = distance.widened() - &i64::from(is_strict).into();
        self.is_fixed(function, &reach).then_some(())?;
        let (stride, rest) = (step.abs(), reach.constant_term());
        // The counter must land on the bound of `ne`.
        let is_plain = !reach.atoms().any(|it| is_address(function, it))
            && (predicate != Predicate::Ne || rest.rem_euclid(stride) == stride - 1);
        let whole = reach
            .without_constant()
            .exact_quotient(stride)
            .filter(|_| is_plain);
        let divided = Polynomial::atom(symbol(MAX_LEVELS + self.levels.len()));
        Some(Level {
            span: model.span(function),
            model,
            body,
            exit,
            iteration,
            reach: whole.is_none().then_some(reach),
            count: whole.map_or(divided, |it| {
                it + &rest.div_euclid(stride).wrapping_add(1).into()
            }),
            counter,
            predicate,
            stride,
        })
    }

    /// The form of an integer or an address that is used in `block`.
    pub(super) fn form(
        &mut self,
        function: &Function,
        value: Value,
        block: Block,
    ) -> Option<Polynomial> {
        matches!(function.type_of(value), Type::I32 | Type::I64 | Type::Ptr).then_some(())?;
        self.budget = self.budget.checked_sub(1)?;
        let (polynomial, known) = (Polynomial::of(function, value), self.confinements.len());
        let form = polynomial
            .substitute(|atom| self.form_of_atom(function, atom, polynomial.bits(), block));
        if form.is_none() {
            self.confinements.truncate(known);
        }
        form
    }

    fn form_of_atom(
        &mut self,
        function: &Function,
        atom: Value,
        bits: u32,
        block: Block,
    ) -> Option<Polynomial> {
        if self.top.is_invariant(function, atom) {
            return Some(Polynomial::atom(atom));
        }
        let (narrow, is_signed) = match *function.def_data(atom)? {
            _ if function.type_of(atom).bits() < bits => (atom, true),
            InstData::Unary {
                op: UnaryOp::ZExt,
                operand,
                ..
            } if bits == 64 => (operand, false),
            InstData::Phi { .. } => return self.form_of_phi(function, atom, block),
            _ => return None,
        };
        let form = self.form(function, narrow, block)?.widened();
        self.confinements.push(Confinement {
            form: form.clone(),
            range: range_of(Type::I32, is_signed),
            block,
        });
        Some(form)
    }

    fn form_of_phi(
        &mut self,
        function: &Function,
        value: Value,
        block: Block,
    ) -> Option<Polynomial> {
        let loops = self.top.loops.clone();
        let id = loops.headed_by(function.def_block(value)?)?;
        if self.unsolved.is_some_and(|it| loops.encloses(id, it)) {
            return Some(Polynomial::atom(value));
        }
        let (step, iteration) = self.steps.get(&value)?.clone();
        let iterations = match loops.contains(id, block) {
            true => Polynomial::atom(iteration),
            false => self
                .levels
                .iter()
                .find(|it| it.model.id == id)?
                .count
                .clone(),
        };
        let preheader = loops.preheader(function, id)?;
        let initial = function.phi_input(function.def_inst(value)?, preheader);
        Some(self.form(function, initial, preheader)? + &step.times(&iterations)?)
    }
}

/// Whether the header holds only arithmetic for the loop's own use, and the test that is its only exit.
fn is_tested_at_top(function: &Function, model: &LoopModel) -> bool {
    let is_plain =
        |&it: &Block| function.predecessors(it).len() == 1 && function.phis(it).next().is_none();
    let can_move_down = |inst| match (function.data(inst), function.result(inst)) {
        (data, Some(result)) if !data.is_phi() => {
            data.is_pure() && model.later_uses(function, result).is_empty()
        }
        (data, _) => data.is_phi() || data.is_terminator(),
    };
    function.successors(model.latch).len() == 1
        && function.successors(model.header).iter().all(is_plain)
        && function.insts(model.header).all(can_move_down)
        && matches!(model.exits(function)[..], [(from, _)] if from == model.header)
}
