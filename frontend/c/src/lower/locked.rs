//! Atomic objects that the machine cannot access at once. libatomic guards those with locks, and takes
//! and gives their values by address.

use sysyc_middle::ir::Value;

use super::access::Place;
use super::{Lowerer, Operand};
use crate::typed::ExprId;
use crate::types::Type;

/// `__ATOMIC_SEQ_CST`.
const SEQUENTIALLY_CONSISTENT: u128 = 5;

impl Lowerer<'_, '_> {
    pub(super) fn needs_lock(&self, place: Place) -> bool {
        !matches!(self.size(place.ty), 1 | 2 | 4 | 8)
    }

    /// The function takes the size, the object, and then the values and a memory order for each.
    fn call_libatomic(
        &mut self,
        name: &str,
        result: Type,
        place: Place,
        values: &[Place],
    ) -> Operand {
        let size = self.constant(self.size(place.ty).into(), Type::SIZE);
        let order = self.constant(SEQUENTIALLY_CONSISTENT, Type::INT);
        let mut arguments = vec![(size, Type::SIZE)];
        let addresses = [&place].into_iter().chain(values).map(|it| it.address);
        arguments.extend(addresses.map(|it| (Operand::Scalar(it), Type::ADDRESS)));
        arguments.extend(values.iter().map(|_| (order, Type::INT)));
        self.call_helper(name, result, &arguments)
    }

    /// New memory for a value of `place`, which holds `value` if that is not void.
    fn buffer(&mut self, place: Place, value: Operand) -> Place {
        let buffer = Place::new(self.temporary(place.ty), place.ty.unqualified());
        self.write(buffer, value);
        buffer
    }

    pub(super) fn locked_read(&mut self, place: Place) -> Operand {
        let buffer = self.buffer(place, Operand::Void);
        self.call_libatomic("__atomic_load", Type::VOID, place, &[buffer]);
        self.read(buffer)
    }

    pub(super) fn locked_write(&mut self, place: Place, value: Operand) {
        let buffer = self.buffer(place, value);
        self.call_libatomic("__atomic_store", Type::VOID, place, &[buffer]);
    }

    /// Gives the old value, and whether it was the expected one.
    pub(super) fn locked_compare_swap(
        &mut self,
        place: Place,
        expected: Operand,
        new: Operand,
    ) -> (Operand, Value) {
        let buffers = [expected, new].map(|it| self.buffer(place, it));
        let agreed = self.call_libatomic("__atomic_compare_exchange", Type::BOOL, place, &buffers);
        (self.read(buffers[0]), self.is_nonzero(agreed, Type::BOOL))
    }

    /// Gives the old value.
    pub(super) fn locked_update(&mut self, place: Place, target: ExprId, new: ExprId) -> Operand {
        let [again, done] = ["atomic.try", "atomic.done"].map(|it| self.add_block(it));
        self.builder.jump(again);
        self.enter(again);
        let old = self.locked_read(place);
        self.bound.insert(target, old);
        let new = self.value(new);
        let (_, succeeded) = self.locked_compare_swap(place, old, new);
        self.builder.branch(succeeded, done, again);
        self.enter(done);
        old
    }
}
