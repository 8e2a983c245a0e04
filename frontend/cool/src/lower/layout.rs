//! What an object looks like. The runtime's `object.h` says the same.
//!
//! An object starts with a header of 32 bits: its class's *tag*, above three bits for the collector. The attributes
//! follow, those of a parent first, and the first number goes in the four bytes beside the header. Only classes that have objects
//! get a tag. They do so in preorder, so the tags of a class and its descendants are a range.

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use sysyc_middle::ir::Type;

use super::type_of;
use crate::typed::{AttributeId, ClassId, Program};

pub(super) const TAG_SHIFT: u32 = 3;
/// This bit tells a header from the address that the collector leaves in an object that it has moved.
const IS_HEADER: i32 = 1;
/// With this bit, the collector must be told when an address is stored in the object.
pub(super) const IS_WATCHED: i32 = 2;
/// Where a boxed number, or the length of a string, lies.
pub(super) const VALUE_OFFSET: u32 = 4;
pub(super) const WORD_BYTES: u32 = 8;

#[derive(Clone, Copy, Default)]
struct Shape {
    bytes: u32,
    /// The offset of four bytes that nothing uses yet.
    gap: Option<u32>,
    /// The nearest class, from this one upwards, that gives some attribute a value.
    initialiser: Option<ClassId>,
    /// The same for one that has any attribute.
    extender: Option<ClassId>,
}

pub(super) struct Layout {
    shapes: SecondaryMap<ClassId, Shape>,
    offsets: SecondaryMap<AttributeId, u32>,
    /// For each number of a class, and for their end: how many tags come before it.
    tags_before: Vec<u32>,
    /// The class of each tag.
    pub(super) tagged: Vec<ClassId>,
}

impl Layout {
    pub(super) fn new(program: &Program<'_>) -> Layout {
        let mut layout = Layout {
            shapes: SecondaryMap::new(),
            offsets: SecondaryMap::new(),
            tags_before: vec![0],
            tagged: Vec::new(),
        };
        for (id, class) in &program.classes {
            let empty = Shape {
                bytes: WORD_BYTES,
                gap: Some(VALUE_OFFSET),
                ..Shape::default()
            };
            let mut shape = class.parent.map_or(empty, |it| layout.shapes[it]);
            for &attribute in &class.attributes {
                layout.offsets[attribute] =
                    shape.place(type_of(program.attributes[attribute].class));
                shape.extender = Some(id);
                shape.initialiser = program.attributes[attribute]
                    .value
                    .map(|_| id)
                    .or(shape.initialiser);
            }
            layout.shapes[id] = shape;
            layout.tagged.extend(class.is_made.then_some(id));
            layout.tags_before.push(layout.tagged.len() as u32);
        }
        layout
    }

    /// The tags that an object may have if it conforms to `class`. If that has objects, its own is the first.
    pub(super) fn tags(&self, program: &Program<'_>, class: ClassId) -> Range<u32> {
        let family = program.family(class);
        self.tags_before[family.start as usize]..self.tags_before[family.end as usize]
    }

    /// What a new object of `class` starts with.
    pub(super) fn header(&self, class: ClassId) -> i32 {
        (self.tags_before[class.as_u32() as usize] << TAG_SHIFT).cast_signed() | IS_HEADER
    }

    pub(super) fn bytes(&self, class: ClassId) -> u32 {
        self.shapes[class].bytes
    }

    pub(super) fn offset(&self, attribute: AttributeId) -> u32 {
        self.offsets[attribute]
    }

    pub(super) fn initialiser(&self, class: ClassId) -> Option<ClassId> {
        self.shapes[class].initialiser
    }

    /// Every attribute of `class`, in the order of their offsets.
    pub(super) fn attributes(&self, program: &Program<'_>, class: ClassId) -> Vec<AttributeId> {
        let above = |&it: &ClassId| self.shapes[program.classes[it].parent?].extender;
        let extenders = std::iter::successors(self.shapes[class].extender, above);
        let mut all: Vec<AttributeId> = extenders
            .flat_map(|it| &program.classes[it].attributes)
            .copied()
            .collect();
        all.sort_by_key(|&it| self.offsets[it]);
        all
    }
}

impl Shape {
    /// Finds room for one more attribute, and gives its offset.
    fn place(&mut self, ty: Type) -> u32 {
        if let Some(gap) = self.gap.take_if(|_| ty == Type::I32) {
            return gap;
        }
        let offset = self.bytes;
        self.bytes += WORD_BYTES;
        if ty == Type::I32 {
            self.gap = Some(offset + ty.bytes());
        }
        offset
    }
}
