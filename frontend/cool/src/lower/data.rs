//! The objects that are constants, and the tables that describe the program to its runtime.

use sysyc_middle::ir::{Constant, Contents, Global, GlobalId, Piece, Symbol, Type};

use super::layout::WORD_BYTES;
use super::{Lowering, type_of};
use crate::typed::ClassId;

/// The bytes of each entry of the runtime's table of short strings.
const SHORT_STRING_BYTES: i64 = 16;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Literal<'p> {
    /// An `Int` or a `Bool` that is held as an `Object`.
    Boxed(ClassId, i32),
    String(&'p [u8]),
}

impl<'p> Lowering<'p> {
    /// Where the object lies: in a global, at an offset.
    pub(super) fn literal(&mut self, literal: Literal<'p>) -> (GlobalId, i64) {
        let (name, class, value, text): (_, _, _, &[u8]) = match literal {
            Literal::String(&[byte]) => {
                return (
                    self.runtime.short_strings,
                    SHORT_STRING_BYTES * i64::from(byte),
                );
            }
            Literal::String([]) => {
                return (self.runtime.short_strings, SHORT_STRING_BYTES << u8::BITS);
            }
            Literal::String(text) => ("string", ClassId::STRING, text.len() as i32, text),
            Literal::Boxed(class, value) => ("boxed", class, value, &[]),
        };
        let id = self.literals.get(&literal).copied().unwrap_or_else(|| {
            let bytes = [
                &self.layout.header(class).to_le_bytes(),
                &value.to_le_bytes(),
                text,
            ]
            .concat();
            let size = (bytes.len() as u32).next_multiple_of(WORD_BYTES);
            self.constant(name, size, vec![(0, Piece::Bytes(bytes))])
        });
        self.literals.insert(literal, id);
        (id, 0)
    }

    fn constant(&mut self, name: &str, size: u32, pieces: Vec<(u32, Piece)>) -> GlobalId {
        let mut global = Global::new(Contents::Data { size, pieces });
        global.constant = true;
        self.module.add_global(name, global)
    }

    /// A constant array of words.
    pub(super) fn table(&mut self, name: &str, words: Vec<Piece>) -> GlobalId {
        let size = words.len() as u32 * WORD_BYTES;
        self.constant(
            name,
            size,
            (0..).step_by(WORD_BYTES as usize).zip(words).collect(),
        )
    }

    fn string_address(&mut self, text: &'p str) -> Piece {
        let (global, offset) = self.literal(Literal::String(text.as_bytes()));
        Piece::Address(Symbol::Global(global), offset)
    }

    pub(super) fn class_names(&mut self) -> GlobalId {
        if let Some(table) = self.class_names {
            return table;
        }
        let classes = self.layout.tagged.clone().into_iter();
        let names = classes
            .map(|it| self.string_address(self.program.classes[it].name))
            .collect();
        let table = self.table("class.names", names);
        *self.class_names.insert(table)
    }

    /// For each tag, the size of its objects and an index in this same array. There the offsets of their
    /// addresses are listed, and then a zero.
    pub(super) fn class_shapes(&mut self) -> GlobalId {
        let (mut heads, mut lists) = (Vec::new(), Vec::new());
        for &class in &self.layout.tagged {
            heads.extend([
                self.layout.bytes(class),
                (2 * self.layout.tagged.len() + lists.len()) as u32,
            ]);
            let attributes = self.layout.attributes(self.program, class).into_iter();
            let addresses =
                attributes.filter(|&it| type_of(self.program.attributes[it].class) == Type::Ptr);
            lists.extend(addresses.map(|it| self.layout.offset(it)).chain([0]));
        }
        let numbers = heads
            .into_iter()
            .chain(lists)
            .map(|it| Constant::from(it.cast_signed()));
        let values: Vec<(u32, Constant)> = (0..).zip(numbers).collect();
        self.module.add_global(
            "class.shapes",
            Global::constant(Type::I32, values.len() as u32, values),
        )
    }

    /// For each file, its first site and its name. One more site follows, which is past them all.
    pub(super) fn files(&mut self) -> GlobalId {
        let number = |it: usize| Piece::Bytes((it as u64).to_le_bytes().into());
        let (source, mut words, mut start) = (self.source, Vec::new(), 0);
        while start < source.text().len() as u32 {
            words.extend([
                number(source.line_index(start)),
                self.string_address(&source.origin(start).file),
            ]);
            start = source.stretch(start).end as u32;
        }
        words.push(number(source.text().len()));
        self.table("source.files", words)
    }
}
