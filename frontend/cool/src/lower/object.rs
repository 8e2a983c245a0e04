//! Makes objects, boxes numbers, and reads and writes attributes.

use sysyc_middle::ir::{BinaryOp, Odds, Predicate, Type, Value};

use super::body::Body;
use super::data::Literal;
use super::dispatch::Routine;
use super::layout::{IS_WATCHED, TAG_SHIFT, VALUE_OFFSET};
use super::runtime::Service;
use super::type_of;
use crate::typed::{Attribute, AttributeId, ClassId};

impl<'p> Body<'_, 'p> {
    /// The body of [`Routine::New`]. Every attribute has its default before any is initialised.
    pub(super) fn make_object(&mut self, class: ClassId) -> Value {
        let program = self.lowering.program;
        let object = self.allocate(class, self.first_param());
        for attribute in self.lowering.layout.attributes(program, class) {
            let (default, place) = (
                self.default(program.attributes[attribute].class),
                self.place(object, attribute),
            );
            self.builder.store(default, place);
        }
        self.initialise_as(class, object);
        object
    }

    fn initialise_as(&mut self, class: ClassId, object: Value) {
        if let Some(initialiser) = self.lowering.layout.initialiser(class) {
            self.at(self.lowering.program.classes[initialiser].span);
            self.call_routine(Routine::Initialise(initialiser), &[object]);
        }
    }

    /// The body of [`Routine::Initialise`].
    pub(super) fn initialise(&mut self, class: ClassId) {
        let program = self.lowering.program;
        self.initialise_as(
            program.classes[class]
                .parent
                .expect("`Object` has no attribute"),
            self.first_param(),
        );
        for &id in &program.classes[class].attributes {
            if let Some(value) = program.attributes[id].value {
                let value = self.value(value, program.attributes[id].class);
                self.write(id, value);
            }
        }
    }

    /// An object that has only its header. The rest must be written before the next allocation.
    fn allocate(&mut self, class: ClassId, site: Value) -> Value {
        let refill = Service::Refill.function(&mut self.lowering.module);
        let arguments = [
            self.builder
                .constant(i64::from(self.lowering.layout.bytes(class))),
            self.builder.global_address(self.lowering.runtime.region),
            self.builder.function_mut().function_address(refill),
            site,
        ];
        let call = self.call_function(self.lowering.runtime.allocate, &arguments);
        let (object, header) = (
            self.result(call),
            self.builder.constant(self.lowering.layout.header(class)),
        );
        self.builder.store(header, object);
        object
    }

    pub(super) fn literal(&mut self, literal: Literal<'p>) -> Value {
        let place = self.lowering.literal(literal);
        self.address_in(place)
    }

    /// What a variable of `class` holds until it is given a value.
    pub(super) fn default(&mut self, class: ClassId) -> Value {
        match class {
            ClassId::INT | ClassId::BOOL => self.builder.constant(0),
            ClassId::STRING => self.literal(Literal::String(&[])),
            _ => self.void(),
        }
    }

    /// Holds `value`, which is held as one of class `from`, as one of class `to`.
    pub(super) fn convert(&mut self, value: Value, from: ClassId, to: ClassId) -> Value {
        match (type_of(from), type_of(to)) {
            (Type::I32, Type::Ptr) => self.boxed(value, from),
            (Type::Ptr, Type::I32) => self.number_in(value),
            _ => value,
        }
    }

    fn boxed(&mut self, number: Value, class: ClassId) -> Value {
        if let Some(known) = self.builder.function().as_constant(number) {
            return self.literal(Literal::Boxed(class, known.as_i32()));
        } else if class == ClassId::BOOL {
            let [no, yes] = [0, 1].map(|it| self.literal(Literal::Boxed(class, it)));
            let is_true = self.builder.compare_with(Predicate::Ne, number, 0);
            return self.builder.select(is_true, yes, no);
        }
        let site = self.site();
        let object = self.allocate(class, site);
        let place = self.offset(object, VALUE_OFFSET);
        self.builder.store(number, place);
        object
    }

    /// The number in a box, or the length of a string.
    pub(super) fn number_in(&mut self, object: Value) -> Value {
        let place = self.offset(object, VALUE_OFFSET);
        self.builder.load(Type::I32, place)
    }

    pub(super) fn tag(&mut self, object: Value) -> Value {
        let header = self.builder.load(Type::I32, object);
        self.builder
            .binary_with(BinaryOp::LShr, header, TAG_SHIFT.into())
    }

    fn place(&mut self, object: Value, attribute: AttributeId) -> Value {
        self.offset(object, self.lowering.layout.offset(attribute))
    }

    pub(super) fn read(&mut self, attribute: AttributeId) -> Value {
        let place = self.place(self.first_param(), attribute);
        let Attribute { name, class, .. } = self.lowering.program.attributes[attribute];
        let value = self.builder.load(type_of(class), place);
        self.builder.function_mut().name_value(value, name);
        value
    }

    /// Stores, with the write barrier. The collector never starts to watch an object that the stack points to. So the
    /// passes are right to take the header for unchanged by an allocation, and drop the barrier of a new object.
    pub(super) fn write(&mut self, attribute: AttributeId, value: Value) {
        let (object, place) = (
            self.first_param(),
            self.place(self.first_param(), attribute),
        );
        self.builder.store(value, place);
        let function = self.builder.function();
        let base = function.as_displacement(value).map_or(value, |it| it.base);
        // Only an address in the heap concerns the collector.
        if function.type_of(value) == Type::Ptr && function.as_global(base).is_none() {
            let header = self.builder.load(Type::I32, object);
            let bit = self
                .builder
                .binary_with(BinaryOp::And, header, IS_WATCHED.into());
            let is_watched = self.builder.compare_with(Predicate::Ne, bit, 0);
            self.when(is_watched, "barrier", Some(Odds::from_percent(1)), |it| {
                _ = it.call_service(Service::Remember, &[object])
            });
        }
    }
}
