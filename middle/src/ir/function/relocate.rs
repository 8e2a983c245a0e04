//! Moves a body to another module, or its spans to another text.

use super::{Function, ValueDef};
use crate::ir::{Constant, Span, Symbol, Type};

impl Function {
    /// Makes each address of a symbol that of `moved(symbol)`. Two may become one. A symbol that has
    /// no new place must have no use. The caller sees to the callees.
    pub(in crate::ir) fn relocate_addresses(&mut self, moved: impl Fn(Symbol) -> Option<Symbol>) {
        let addresses = (self.values()).filter_map(|it| Some((it, self.as_symbol(it)?)));
        let addresses: Vec<_> = addresses.collect();
        // All the old handles go first, since one may equal the new handle of another symbol.
        for &(value, _) in &addresses {
            let unused = ValueDef::Constant(Constant::zero(Type::Ptr));
            let old = std::mem::replace(&mut self.values[value].def, unused);
            self.leaves.remove(&old);
        }
        for (value, symbol) in addresses {
            if let Some(symbol) = moved(symbol) {
                let address = self.address_of(symbol);
                self.replace_uses(value, address);
            }
        }
    }

    /// Drops every span, for a body that is joined to a program whose source does not hold its text.
    pub fn clear_spans(&mut self) {
        self.insts
            .values_mut()
            .for_each(|it| it.span = Span::default());
        self.note_edit();
    }

    /// Moves every span by `offset` bytes, for a text that has been appended to another.
    pub fn shift_spans(&mut self, offset: u32) {
        for node in self.insts.values_mut().filter(|it| it.span.is_known()) {
            node.span = Span {
                start: node.span.start + offset,
                end: node.span.end + offset,
            };
        }
        self.note_edit();
    }
}
