//! A whole program: its functions and global variables.
//!
//! Functions and globals share one name space, in which names are unique and hold only letters,
//! digits, `_` and `.`. Declarations are kept apart from bodies, so a pass can edit one body while
//! it reads the rest of the module.

use super::facts::{Fact, Facts, Promise};
use super::labels::is_name_character;
use super::{FuncId, Function, Global, GlobalId, Signature, Type, Value};
use cranelift_entity::{PrimaryMap, SecondaryMap};
use rustc_hash::FxHashMap;

/// Where a function is defined, and who can call it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Linkage {
    /// Defined here, and called only from here.
    Internal,
    /// Defined here, and callable from outside.
    Exported,
    /// Defined elsewhere. It may do input and output, and read and write what its arguments point
    /// into and what has escaped. Unless it [promises](Promise) not to, it may also keep those
    /// addresses and call any exported function.
    External,
    /// Like [`External`](Self::External), but it does not write through its arguments.
    ExternalReadOnly,
}

impl Linkage {
    /// Whether the function is defined outside the module.
    pub fn is_external(self) -> bool {
        matches!(self, Linkage::External | Linkage::ExternalReadOnly)
    }
}

/// What callers know of a function.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Declaration {
    /// Its name, without the `@`.
    pub name: String,
    /// Its parameter and result types.
    pub signature: Signature,
    /// Where it is defined.
    pub linkage: Linkage,
    promises: Vec<Promise>,
}

impl Declaration {
    /// Whether this is an external function that makes `promise`.
    pub fn promises(&self, promise: Promise) -> bool {
        self.linkage.is_external() && self.promises.contains(&promise)
    }
}

/// What a name in a module stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Symbol {
    Function(FuncId),
    Global(GlobalId),
}

/// A whole program. [`Display`](std::fmt::Display) gives its text form.
#[derive(Clone, Default)]
pub struct Module {
    declarations: PrimaryMap<FuncId, Option<Declaration>>,
    bodies: SecondaryMap<FuncId, Option<Box<Function>>>,
    globals: PrimaryMap<GlobalId, Option<(String, Global)>>,
    facts: Facts,
    symbols: FxHashMap<String, Symbol>,
    /// For each name that was wanted twice, the last suffix tried.
    suffixes: FxHashMap<String, u32>,
    /// Counts the edits that no body's revision shows.
    edits: u64,
}

impl Module {
    /// An empty module.
    pub fn new() -> Module {
        Module::default()
    }

    /// Declares a function. If the name is taken, an internal function gets a suffix; an exported
    /// or external one keeps the name, which the linker must see, and the other gets the suffix.
    pub fn declare(&mut self, name: &str, signature: Signature, linkage: Linkage) -> FuncId {
        if linkage != Linkage::Internal {
            self.vacate(name);
        }
        let name = self.claim(name, Symbol::Function(self.declarations.next_key()));
        self.declarations.push(Some(Declaration {
            name,
            signature,
            linkage,
            promises: Vec::new(),
        }))
    }

    /// Gives a declared function its body.
    pub fn define(&mut self, id: FuncId, mut body: Function) {
        body.facts = self.facts;
        self.bodies[id] = Some(Box::new(body));
        self.edits += 1;
    }

    /// States something that the program guarantees, for passes to rely on.
    pub fn assume(&mut self, fact: Fact) {
        self.facts = self.facts.with(fact);
        for body in self.bodies.values_mut().flatten() {
            body.facts = self.facts;
            body.note_edit();
        }
        self.edits += 1;
    }

    /// Whether `fact` has been stated.
    pub fn assumes(&self, fact: Fact) -> bool {
        self.facts.contains(fact)
    }

    /// States something that the external function `id` does not do.
    pub fn promise(&mut self, id: FuncId, promise: Promise) {
        self.declarations[id]
            .iter_mut()
            .for_each(|it| it.promises.push(promise));
        self.edits += 1;
    }

    /// Drops the parameters that `keep` does not mark, and changes the result type. The caller sees
    /// to the calls, the returns and the uses of those parameters.
    pub fn narrow_signature(&mut self, id: FuncId, keep: &[bool], result: Option<Type>) {
        if let (Some(declaration), Some(body)) = (&mut self.declarations[id], &mut self.bodies[id])
        {
            body.narrow_signature(keep, result);
            let params: Vec<Type> = body.params().iter().map(|&it| body.type_of(it)).collect();
            declaration.signature = Signature::new(params, result);
            self.edits += 1;
        }
    }

    /// The function that is the program: an exported `main`.
    pub fn entry_point(&self) -> Option<FuncId> {
        self.function_named("main")
            .filter(|&id| self.declaration(id).linkage == Linkage::Exported)
    }

    /// Removes a function that nothing calls.
    pub fn remove_function(&mut self, id: FuncId) {
        if let Some(declaration) = self.declarations[id].take() {
            self.symbols.remove(&declaration.name);
            self.bodies[id] = None;
            self.edits += 1;
        }
    }

    /// Every function, defined or not, in order of declaration.
    pub fn functions(&self) -> impl Iterator<Item = FuncId> {
        (self.declarations.keys()).filter(|&id| self.has_function(id))
    }

    /// Every function that has a body, in order of declaration.
    pub fn bodies(&self) -> impl Iterator<Item = (FuncId, &Function)> {
        (self.bodies.iter()).filter_map(|(id, body)| Some((id, body.as_deref()?)))
    }

    /// Whether `id` is still part of the module.
    pub fn has_function(&self, id: FuncId) -> bool {
        matches!(self.declarations.get(id), Some(Some(_)))
    }

    /// The function of this name.
    pub fn function_named(&self, name: &str) -> Option<FuncId> {
        match self.symbol(name)? {
            Symbol::Function(id) => Some(id),
            Symbol::Global(_) => None,
        }
    }

    /// The name, signature and linkage of a function.
    ///
    /// # Panics
    /// If the function was removed.
    pub fn declaration(&self, id: FuncId) -> &Declaration {
        let declaration = self.declarations[id].as_ref();
        declaration.expect("the function is still in the module")
    }

    /// The body of a function, if it has one.
    pub fn body(&self, id: FuncId) -> Option<&Function> {
        self.bodies[id].as_deref()
    }

    /// The body of a function, to edit.
    pub fn body_mut(&mut self, id: FuncId) -> Option<&mut Function> {
        self.bodies[id].as_deref_mut()
    }

    /// Edits the body of `id` with the rest of the module in view; there, `id` has no body.
    pub fn edit_body<T>(
        &mut self,
        id: FuncId,
        edit: impl FnOnce(&mut Function, &Module) -> T,
    ) -> Option<T> {
        let mut body = self.bodies[id].take()?;
        let outcome = edit(&mut body, self);
        self.bodies[id] = Some(body);
        Some(outcome)
    }

    /// Adds a global variable. A suffix is added to its name if that is taken.
    pub fn add_global(&mut self, name: &str, global: Global) -> GlobalId {
        let name = self.claim(name, Symbol::Global(self.globals.next_key()));
        self.globals.push(Some((name, global)))
    }

    /// Removes a global variable that nothing uses.
    pub fn remove_global(&mut self, id: GlobalId) {
        if let Some((name, _)) = self.globals[id].take() {
            self.symbols.remove(&name);
            self.edits += 1;
        }
    }

    /// Every global variable, in order of declaration.
    pub fn globals(&self) -> impl Iterator<Item = (GlobalId, &Global)> {
        (self.globals.iter()).filter_map(|(id, entry)| Some((id, &entry.as_ref()?.1)))
    }

    /// How much a pass may add to the globals, so that code can still reach them all.
    pub fn spare_bytes(&self) -> u64 {
        let used: u64 = self.globals().map(|(_, global)| global.size()).sum();
        super::MAX_OBJECT_BYTES.saturating_sub(used)
    }

    /// Whether `id` is still part of the module.
    pub fn has_global(&self, id: GlobalId) -> bool {
        matches!(self.globals.get(id), Some(Some(_)))
    }

    /// A global variable.
    ///
    /// # Panics
    /// If it was removed.
    pub fn global(&self, id: GlobalId) -> &Global {
        &self.global_entry(id).1
    }

    /// The constant global that `address`, a value of `function`, is the start of.
    pub fn constant_at(&self, function: &Function, address: Value) -> Option<&Global> {
        Some(self.global(function.as_global(address)?)).filter(|it| it.constant)
    }

    /// The name of a global variable, without the `@`.
    pub fn global_name(&self, id: GlobalId) -> &str {
        &self.global_entry(id).0
    }

    /// A global variable, to edit.
    pub fn global_mut(&mut self, id: GlobalId) -> &mut Global {
        self.edits += 1;
        let entry = self.globals[id].as_mut();
        &mut entry.expect("the global is still in the module").1
    }

    /// The number of instructions in all bodies.
    pub fn size(&self) -> usize {
        self.bodies().map(|(_, body)| body.size()).sum()
    }

    pub(crate) fn symbol(&self, name: &str) -> Option<Symbol> {
        self.symbols.get(name).copied()
    }

    /// Grows with every edit outside the bodies.
    pub(crate) fn edits(&self) -> u64 {
        self.edits
    }

    fn global_entry(&self, id: GlobalId) -> &(String, Global) {
        let entry = self.globals[id].as_ref();
        entry.expect("the global is still in the module")
    }

    /// Reserves a free name like `wanted`.
    fn claim(&mut self, wanted: &str, symbol: Symbol) -> String {
        let stem = wanted.replace(|character| !is_name_character(character), "_");
        let mut name = stem.clone();
        while name.is_empty() || self.symbols.contains_key(&name) {
            let suffix = self.suffixes.entry(stem.clone()).or_default();
            *suffix += 1;
            name = format!("{stem}.{suffix}");
        }
        self.symbols.insert(name.clone(), symbol);
        self.edits += 1;
        name
    }

    /// Renames whatever internal thing has `name`.
    fn vacate(&mut self, name: &str) {
        let Some(symbol) = self.symbol(name) else {
            return;
        };
        if matches!(symbol, Symbol::Function(id) if self.declaration(id).linkage != Linkage::Internal)
        {
            return;
        }
        let new_name = self.claim(name, symbol);
        self.symbols.remove(name);
        let holder = match symbol {
            Symbol::Function(id) => self.declarations[id].as_mut().map(|it| &mut it.name),
            Symbol::Global(id) => self.globals[id].as_mut().map(|(name, _)| name),
        };
        if let Some(holder) = holder {
            *holder = new_name;
        }
    }
}
