//! What the symbols of a program become in the module.
//!
//! A symbol's *definition* and its *reference* are mostly one thing in the IR. They differ for a weak
//! definition, which is private and is referred to by a weak alias, and for an inline one, which only
//! calls use. A `static` function is internal until its address is taken.

use std::collections::VecDeque;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use sysyc_middle::ir::{self, Contents, Global, Linkage, Module, Piece, Promise, Signature};

use super::passing::Plan;
use crate::typed::*;
use crate::types::WORD_BYTES;

pub(super) struct Symbols<'p> {
    pub(super) program: &'p Program<'p>,
    pub(super) module: Module,
    /// The definitions that are declared, and still lack their bodies or contents.
    pub(super) pending: VecDeque<(SymbolId, ir::Symbol)>,
    definitions: SecondaryMap<SymbolId, Option<ir::Symbol>>,
    /// The symbols that this unit defines for the linker.
    exported: FxHashMap<&'p str, SymbolId>,
}

impl<'p> Symbols<'p> {
    /// Declares the symbols that are needed though nothing here may use them.
    pub(super) fn new(program: &'p Program<'p>) -> Self {
        let is_defined =
            |it: &Symbol| !matches!(it.definition, Definition::Elsewhere | Definition::Inline(_));
        let defined = || program.symbols.iter().filter(|(_, it)| is_defined(it));
        let mut symbols = Self {
            program,
            module: Module::new(),
            pending: VecDeque::new(),
            definitions: SecondaryMap::new(),
            exported: defined()
                .filter(|it| it.1.is_public)
                .map(|(id, it)| (&*it.name, id))
                .collect(),
        };
        for (id, symbol) in defined() {
            if symbol.is_public || symbol.properties.is_used {
                symbols.reference(id);
            }
            for section in &symbol.properties.listed_in {
                let pieces = vec![(0, Piece::Address(symbols.address(id), 0))];
                let mut entry = Global::new(Contents::Data {
                    size: WORD_BYTES as u32,
                    pieces,
                });
                entry.attributes.section = Some(section.clone());
                symbols
                    .module
                    .add_global(&format!("{}.listed", symbol.name), entry);
            }
        }
        symbols
    }

    /// The symbol for code or data that needs the address of `id`.
    pub(super) fn address(&mut self, id: SymbolId) -> ir::Symbol {
        let symbol = self.reference(id);
        self.expose(symbol)
    }

    /// Lets unknown code call `symbol`.
    pub(super) fn expose(&mut self, symbol: ir::Symbol) -> ir::Symbol {
        if let ir::Symbol::Function(id) = symbol
            && self.module.declaration(id).linkage == Linkage::Internal
        {
            self.module.set_linkage(id, Linkage::Local);
        }
        symbol
    }

    /// The symbol for a call of `id`, which has this signature.
    pub(super) fn callee(&mut self, id: SymbolId, signature: &Signature) -> ir::Symbol {
        let symbol = &self.program.symbols[id];
        match symbol.definition {
            Definition::Inline(_) => self.definition(id),
            // Without a prototype, the first call is the best guess at the types.
            Definition::Elsewhere if !self.exported.contains_key(&*symbol.name) => {
                self.outside(symbol, Some(signature))
            }
            _ => self.reference(id),
        }
    }

    /// A function of libgcc or libatomic.
    pub(super) fn helper(&mut self, name: &str, signature: &Signature) -> ir::Symbol {
        if let Some(&id) = self.exported.get(name) {
            return self.reference(id);
        }
        self.linked(name).unwrap_or_else(|| {
            let id = self
                .module
                .declare(name, signature.clone(), Linkage::External);
            // At an atomic operation, what other threads have done in this module comes into view.
            if !name.starts_with("__atomic_") {
                self.module.promise(id, Promise::NoCallback);
            }
            self.module.promise(id, Promise::NoCapture);
            ir::Symbol::Function(id)
        })
    }

    fn linked(&self, name: &str) -> Option<ir::Symbol> {
        self.module
            .symbol(name)
            .filter(|&it| self.module.is_linked(it))
    }

    fn reference(&mut self, id: SymbolId) -> ir::Symbol {
        let symbol = &self.program.symbols[id];
        let target = match symbol.definition {
            Definition::Elsewhere | Definition::Inline(_) => {
                return match self.exported.get(&*symbol.name) {
                    Some(&defined) => self.reference(defined),
                    None => self.outside(symbol, None),
                };
            }
            Definition::Alias(target) if symbol.is_public => target,
            Definition::Alias(target) => return self.definition(target),
            _ if symbol.properties.is_weak => id,
            _ => return self.definition(id),
        };
        let (alias, target) = (self.outside(symbol, None), self.definition(target));
        self.module.attributes_mut(alias).alias_of = Some(self.expose(target));
        alias
    }

    fn outside(&mut self, symbol: &Symbol, signature: Option<&Signature>) -> ir::Symbol {
        if let Some(known) = self.linked(&symbol.name) {
            return known;
        }
        let (types, properties) = (&self.program.types, &symbol.properties);
        let declared = if types.is_function(symbol.ty) {
            let signature = signature
                .cloned()
                .unwrap_or_else(|| Plan::of_symbol(types, symbol).signature);
            // An aggregate may be passed or returned through memory, which the attributes do not count.
            let has_no_effect = properties.has_no_effect && signature.result.is_some();
            let takes_no_address =
                !signature.variadic && !signature.params.contains(&ir::Type::Ptr);
            let allocates = properties.allocates && signature.result == Some(ir::Type::Ptr);
            let linkage = match properties.conduct.is_read_only {
                true => Linkage::ExternalReadOnly,
                false => Linkage::External,
            };
            let id = self.module.declare(&symbol.name, signature, linkage);
            let promises = [
                (properties.never_returns, Promise::NoReturn),
                (properties.returns_twice, Promise::ReturnsTwice),
                (has_no_effect, Promise::NoEffect),
                (
                    has_no_effect && properties.reads_nothing && takes_no_address,
                    Promise::NoRead,
                ),
                (allocates, Promise::Fresh),
            ];
            // The library calls an allocator that the program puts in the place of its own.
            let calls_back = self.exported.contains_key("malloc");
            let known = (properties.conduct.promises.iter())
                .map(|&it| (!calls_back || it != Promise::NoCallback, it));
            for (_, promise) in promises.into_iter().chain(known).filter(|it| it.0) {
                self.module.promise(id, promise);
            }
            ir::Symbol::Function(id)
        } else {
            let mut global = Global::new(Contents::Outside);
            global.thread_local = properties.is_thread_local;
            ir::Symbol::Global(self.module.add_global(&symbol.name, global))
        };
        let attributes = self.module.attributes_mut(declared);
        (attributes.weak, attributes.hidden) =
            (properties.is_weak, properties.is_hidden == Some(true));
        declared
    }

    fn definition(&mut self, id: SymbolId) -> ir::Symbol {
        if let Some(known) = self.definitions[id] {
            return known;
        }
        let (types, symbol) = (&self.program.types, &self.program.symbols[id]);
        let properties = &symbol.properties;
        let is_exported = symbol.is_public
            && !properties.is_weak
            && !matches!(symbol.definition, Definition::Inline(_));
        let mut alignment = properties.alignment;
        let defined = if types.is_function(symbol.ty) {
            let signature = Plan::of_symbol(types, symbol).signature;
            let linkage = match is_exported {
                true => Linkage::Exported,
                false if signature.variadic || properties.is_used => Linkage::Local,
                false => Linkage::Internal,
            };
            ir::Symbol::Function(self.module.declare(&symbol.name, signature, linkage))
        } else {
            let mut global = Global::new(Contents::Bytes(Vec::new()));
            global.exported = is_exported;
            global.constant = properties.is_read_only && !properties.is_thread_local;
            global.thread_local = properties.is_thread_local;
            // The IR aligns a global for any scalar that fits in it. That would leave gaps in a
            // section, which the program may walk through as an array.
            let implied = types.size(symbol.ty).unwrap_or(0).min(WORD_BYTES);
            alignment = alignment
                .max(Some(types.alignment(symbol.ty)))
                .filter(|&it| it > implied || properties.section.is_some());
            ir::Symbol::Global(self.module.add_global(&symbol.name, global))
        };
        let attributes = self.module.attributes_mut(defined);
        attributes.hidden = is_exported && properties.is_hidden == Some(true);
        attributes.used = properties.is_used;
        attributes.inlining = properties.inlining.filter(|_| types.is_function(symbol.ty));
        attributes.alignment = alignment.map(|it| it as u32);
        attributes.section = properties.section.clone();
        self.definitions[id] = Some(defined);
        self.pending.push_back((id, defined));
        defined
    }
}
