//! Memory for the tensors that a statement computes and no variable holds.
//!
//! A temporary lasts to the end of its statement, and later statements use it again. A small one is
//! an `alloca`. A large one must not overflow the stack, so it is a global; in a recursive function,
//! a global with a row for each *level* of the recursion, which a counter keeps track of. A call past
//! the last row goes on in a second copy of the function, which has its temporaries on the stack, so
//! no depth overruns the rows.

use rustc_hash::FxHashMap;
use sysyc_middle::ir::{
    BinaryOp, FuncId, Global, GlobalId, Linkage, Predicate, Signature, Span, Type, Value,
};

use super::{Lowerer, Symbols};
use crate::typed::Shape;

/// The largest temporary that always goes on the stack.
const MAX_SMALL_BYTES: u64 = 256;
/// What all levels of one function take together, unless that is fewer than [`MIN_LEVELS`].
const LEVELS_BYTES: u64 = 128 << 20;
/// Enough for a recursion that halves an `int`.
const MIN_LEVELS: u64 = 40;
/// Where more would fit, each level is no larger than the locals of an ordinary function.
const MAX_LEVELS: u64 = 1 << 14;

/// Where a function has its large temporaries.
#[derive(Clone, Copy)]
pub(super) enum Placement {
    Static,
    Levels(Levels),
    Stack,
}

#[derive(Clone, Copy)]
pub(super) struct Levels {
    count: u32,
    /// How many calls of the function are under way.
    counter: GlobalId,
    /// The copy that takes over when all levels are in use.
    pub(super) beyond: FuncId,
}

#[derive(Clone, Copy)]
enum Slot {
    Stack(Value),
    Global(GlobalId),
}

pub(super) struct Temporaries {
    placement: Placement,
    /// With [`Placement::Levels`], that of the running call.
    level: Option<Value>,
    free: FxHashMap<Shape, Vec<Slot>>,
    in_use: Vec<(Shape, Slot)>,
    pub(super) large_bytes: u64,
}

impl Temporaries {
    pub(super) fn new(placement: Placement) -> Self {
        Self {
            placement,
            level: None,
            free: FxHashMap::default(),
            in_use: Vec::new(),
            large_bytes: 0,
        }
    }

    pub(super) fn release_all(&mut self) {
        for (shape, slot) in self.in_use.drain(..) {
            self.free.entry(shape).or_default().push(slot);
        }
    }
}

impl Symbols {
    /// Sets aside levels of `bytes` each for a recursive function, if it needs any and one fits.
    pub(super) fn levels(
        &mut self,
        name: &str,
        signature: Signature,
        bytes: u64,
    ) -> Option<Levels> {
        let wanted = LEVELS_BYTES
            .checked_div(bytes)?
            .clamp(MIN_LEVELS, MAX_LEVELS);
        // Half is left for the functions that follow.
        let count = wanted.min(self.spare_level_bytes / 2 / bytes);
        self.spare_level_bytes -= count * bytes;
        (count > 0).then(|| Levels {
            count: count as u32,
            counter: self.module.add_global(
                &format!("{name}.level"),
                Global::variable(Type::I32, 1, Vec::new()),
            ),
            beyond: self
                .module
                .declare(&format!("{name}.deep"), signature, Linkage::Internal),
        })
    }
}

impl Lowerer<'_, '_> {
    /// The address of memory that nothing else uses during this statement.
    pub(super) fn temporary(&mut self, shape: &Shape, span: Span) -> Value {
        self.builder.at(span);
        let free = self.temporaries.free.get_mut(shape).and_then(Vec::pop);
        let slot = free.unwrap_or_else(|| self.new_slot(shape));
        self.temporaries.in_use.push((shape.clone(), slot));
        let address = match slot {
            Slot::Stack(address) => return address,
            Slot::Global(global) => self.builder.global_address(global),
        };
        match (self.temporaries.placement, self.temporaries.level) {
            (Placement::Levels(levels), Some(level)) => {
                self.builder
                    .elem(address, level, shape.bytes() as u32, Some(levels.count))
            }
            _ => address,
        }
    }

    fn new_slot(&mut self, shape: &Shape) -> Slot {
        let (ty, count, bytes) = (shape.base.ty(), shape.count() as u32, shape.bytes());
        let is_large = bytes > MAX_SMALL_BYTES;
        self.temporaries.large_bytes += if is_large { bytes } else { 0 };
        let rows = match self.temporaries.placement {
            Placement::Levels(levels) if is_large => levels.count,
            Placement::Static if is_large && bytes <= self.symbols.spare_bytes => {
                self.symbols.spare_bytes -= bytes;
                1
            }
            _ => {
                let address = self.builder.alloca(ty, count);
                self.builder.function_mut().name_value(address, "temporary");
                return Slot::Stack(address);
            }
        };
        let name = format!("{}.temporary", self.source.name);
        let global = Global::variable(ty, rows * count, Vec::new());
        Slot::Global(self.symbols.module.add_global(&name, global))
    }

    /// Takes the next level, if the function has levels.
    pub(super) fn enter_level(&mut self, span: Span) {
        let Placement::Levels(levels) = self.temporaries.placement else {
            return;
        };
        let [within, beyond] = ["level.within", "level.beyond"].map(|name| self.add_block(name));
        let counter = self.builder.at(span).global_address(levels.counter);
        let level = self.builder.load(Type::I32, counter);
        let fits = self
            .builder
            .compare_with(Predicate::Slt, level, levels.count.into());
        self.builder.branch(fits, within, beyond);

        self.enter(beyond);
        let arguments = self.builder.function().params().to_vec();
        let ty = self.source.result.number().map(|base| base.ty());
        let result = self.builder.call(levels.beyond, ty, &arguments);
        self.builder.ret(result);

        self.enter(within);
        let next = self.builder.binary_with(BinaryOp::Add, level, 1);
        self.builder.store(next, counter);
        self.temporaries.level = Some(level);
    }

    pub(super) fn leave_level(&mut self, span: Span) {
        if let (Placement::Levels(levels), Some(level)) =
            (self.temporaries.placement, self.temporaries.level)
        {
            let counter = self.builder.global_address(levels.counter);
            self.builder.at(span).store(level, counter);
        }
    }
}
