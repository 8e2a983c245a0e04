//! Which symbol each linked name stands for, and what all who declare it agree on.
//!
//! The rules are ELF's: a definition wins over a weak one, and the first weak one over the others.

use cranelift_entity::{EntityRef, entity_impl};
use rustc_hash::FxHashMap;

use crate::ir::{IrError, Linkage, Module, Promise, Span, Symbol};

/// One of the modules that are linked.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Unit(u32);
entity_impl!(Unit, "unit");

impl Unit {
    pub(super) fn index(self) -> usize {
        EntityRef::index(self)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    Declared,
    Weak,
    Defined,
}

/// What is known of one linked name.
pub(super) struct Agreement {
    winner: (Unit, Symbol),
    strength: Strength,
    /// Whether every module can do without it.
    pub(super) is_weak: bool,
    /// Whether any hides it.
    pub(super) is_hidden: bool,
    /// Whether all say that it does not write through its arguments.
    pub(super) is_read_only: bool,
    pub(super) promises: Vec<Promise>,
}

pub(super) struct Resolution {
    names: FxHashMap<String, Agreement>,
    /// For each linked symbol, the one that stands for it.
    meanings: FxHashMap<(Unit, Symbol), (Unit, Symbol)>,
}

impl Resolution {
    pub(super) fn new(
        modules: &[Module],
        is_needed: &dyn Fn(&str) -> bool,
    ) -> Result<Self, IrError> {
        let linked = || all_symbols(modules).filter(|it| has_name(&modules[it.0.index()], it.1));
        let mut names: FxHashMap<String, Agreement> = FxHashMap::default();
        for (unit, symbol) in linked() {
            let module = &modules[unit.index()];
            let (name, own) = (module.name_of(symbol), Agreement::of(module, unit, symbol));
            let Some(known) = names.get_mut(name) else {
                names.insert(name.to_owned(), own);
                continue;
            };
            let refuse = |fault| Err(IrError::new(Span::default(), format!("`{name}` {fault}")));
            let (other_unit, other) = known.winner;
            if (known.strength, own.strength) == (Strength::Defined, Strength::Defined) {
                return refuse("is defined twice");
            }
            if is_thread_local(module, symbol)
                != is_thread_local(&modules[other_unit.index()], other)
            {
                return refuse("is thread-local in one module and not in another");
            }
            known.merge(own);
        }

        // A function that called nothing in its caller's module may call something in another.
        let can_be_called_back = names.iter().any(|(name, it)| {
            let is_function = matches!(it.winner.1, Symbol::Function(_));
            is_function && it.strength > Strength::Declared && name != "main" && is_needed(name)
        });
        if can_be_called_back && modules.len() > 1 {
            for agreement in names.values_mut() {
                agreement.promises.retain(|&it| it != Promise::NoCallback);
            }
        }

        let meanings = linked().map(|(unit, symbol)| {
            let name = modules[unit.index()].name_of(symbol);
            let (home, winner) = names[name].winner;
            // An alias that nothing outside can name or replace is just its target.
            let attributes = modules[home.index()].attributes(winner);
            let target = attributes
                .alias_of
                .filter(|_| !attributes.used && !is_needed(name));
            ((unit, symbol), (home, target.unwrap_or(winner)))
        });
        let meanings = meanings.collect();
        Ok(Self { names, meanings })
    }

    /// The symbol that stands for `symbol`, which is itself if it is private or has won.
    pub(super) fn meaning(&self, symbol: (Unit, Symbol)) -> (Unit, Symbol) {
        self.meanings.get(&symbol).copied().unwrap_or(symbol)
    }

    /// What the modules agree on, if they know `symbol` by its name.
    pub(super) fn agreement(&self, module: &Module, symbol: Symbol) -> Option<&Agreement> {
        has_name(module, symbol).then(|| &self.names[module.name_of(symbol)])
    }
}

impl Agreement {
    fn of(module: &Module, unit: Unit, symbol: Symbol) -> Self {
        let attributes = module.attributes(symbol);
        let declaration = match symbol {
            Symbol::Global(_) => None,
            Symbol::Function(id) => Some(module.declaration(id)),
        };
        let is_promised = |&promise: &Promise| declaration.is_some_and(|it| it.promises(promise));
        Self {
            winner: (unit, symbol),
            strength: match (module.defines(symbol), attributes.weak) {
                (false, _) => Strength::Declared,
                (true, true) => Strength::Weak,
                (true, false) => Strength::Defined,
            },
            is_weak: attributes.weak,
            is_hidden: attributes.hidden,
            is_read_only: declaration.is_some_and(|it| it.linkage == Linkage::ExternalReadOnly),
            promises: Promise::ALL.iter().copied().filter(is_promised).collect(),
        }
    }

    fn merge(&mut self, other: Self) {
        if other.strength > self.strength {
            (self.winner, self.strength) = (other.winner, other.strength);
        }
        self.is_weak &= other.is_weak;
        self.is_hidden |= other.is_hidden;
        self.is_read_only &= other.is_read_only;
        // That it returns twice is a warning and no guarantee, so one voice is enough.
        let is_kept = |promise: &Promise| {
            let (own, others) = (
                self.promises.contains(promise),
                other.promises.contains(promise),
            );
            match promise {
                Promise::ReturnsTwice => own || others,
                _ => own && others,
            }
        };
        self.promises = Promise::ALL.iter().copied().filter(is_kept).collect();
    }
}

pub(super) fn all_symbols(modules: &[Module]) -> impl Iterator<Item = (Unit, Symbol)> {
    let units = modules.iter().enumerate();
    units.flat_map(|(index, module)| module.symbols().map(move |it| (Unit::new(index), it)))
}

/// Whether other modules mean the same thing by the name of `symbol`.
fn has_name(module: &Module, symbol: Symbol) -> bool {
    let is_intrinsic =
        matches!(symbol, Symbol::Function(id) if module.declaration(id).intrinsic.is_some());
    module.is_linked(symbol) && !is_intrinsic
}

fn is_thread_local(module: &Module, symbol: Symbol) -> bool {
    matches!(symbol, Symbol::Global(id) if module.global(id).thread_local)
}
