//! A whole program: its functions and global variables.
//!
//! Functions and globals share one name space, in which names are unique and hold only letters,
//! digits, `_` and `.`. Declarations are kept apart from bodies, so a pass can edit one body while
//! it reads the rest of the module.

use super::facts::{Fact, Facts, Promise};
use super::labels::is_name_character;
use super::{
    Attributes, Block, FuncId, Function, Global, GlobalId, Inst, Intrinsic, Signature, Symbol,
    Type, Value,
};
use cranelift_entity::{PrimaryMap, SecondaryMap};
use rustc_hash::FxHashMap;
use std::sync::Arc;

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
    /// Defined here. The linker does not know its name, but its address may be taken, so unknown
    /// code may call it. That of an internal function may not.
    Local,
}

impl Linkage {
    /// Whether the function is defined outside the module.
    pub fn is_external(self) -> bool {
        matches!(self, Linkage::External | Linkage::ExternalReadOnly)
    }

    /// Whether the function is defined here, and may have callers that are not seen.
    pub fn has_unknown_callers(self) -> bool {
        matches!(self, Linkage::Exported | Linkage::Local)
    }

    /// Whether the linker knows the function by its name.
    pub fn is_linked(self) -> bool {
        !matches!(self, Linkage::Internal | Linkage::Local)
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
    /// What else the linker is told.
    pub attributes: Attributes,
    /// What it does, if it is no real function.
    pub intrinsic: Option<Intrinsic>,
    /// The text of an [`Intrinsic::Assembly`].
    pub assembly: String,
    promises: Vec<Promise>,
}

impl Declaration {
    /// Whether this is an external function that makes `promise`.
    pub fn promises(&self, promise: Promise) -> bool {
        self.linkage.is_external() && self.promises.contains(&promise)
    }
}

/// A whole program. [`Display`](std::fmt::Display) gives its text form.
#[derive(Clone, Default)]
pub struct Module {
    declarations: PrimaryMap<FuncId, Option<Declaration>>,
    bodies: SecondaryMap<FuncId, Option<Box<Function>>>,
    globals: PrimaryMap<GlobalId, Option<(String, Global)>>,
    facts: Facts,
    /// The functions that promise a fresh result, in increasing order.
    allocators: Arc<[FuncId]>,
    intrinsics: FxHashMap<(Intrinsic, Signature), FuncId>,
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
        if linkage.is_linked() {
            self.vacate(name);
        }
        let name = self.claim(name, Symbol::Function(self.declarations.next_key()));
        self.declarations.push(Some(Declaration {
            name,
            signature,
            linkage,
            attributes: Attributes::default(),
            intrinsic: None,
            assembly: String::new(),
            promises: Vec::new(),
        }))
    }

    /// The function to call for `intrinsic` with this signature, which is declared on first use.
    pub fn intrinsic(&mut self, intrinsic: Intrinsic, signature: Signature) -> FuncId {
        let key = (intrinsic, signature);
        if let Some(&id) = self
            .intrinsics
            .get(&key)
            .filter(|&&id| self.has_function(id))
        {
            return id;
        }
        let id = self.declare_intrinsic(&format!(".{intrinsic}"), intrinsic, key.1.clone(), "");
        self.intrinsics.insert(key, id);
        id
    }

    /// Declares an [`Intrinsic::Assembly`].
    pub fn assembly(&mut self, text: &str, signature: Signature) -> FuncId {
        self.declare_intrinsic(".assembly", Intrinsic::Assembly, signature, text)
    }

    pub(super) fn declare_intrinsic(
        &mut self,
        name: &str,
        intrinsic: Intrinsic,
        signature: Signature,
        text: &str,
    ) -> FuncId {
        let id = self.declare(name, signature, Linkage::External);
        let declaration = self.declaration_mut(id);
        (declaration.intrinsic, declaration.assembly) = (Some(intrinsic), text.into());
        id
    }

    /// Changes who can call a function. Its name stays.
    pub fn set_linkage(&mut self, id: FuncId, linkage: Linkage) {
        self.declaration_mut(id).linkage = linkage;
    }

    /// What the linker is told of a symbol.
    pub fn attributes(&self, symbol: Symbol) -> &Attributes {
        match symbol {
            Symbol::Function(id) => &self.declaration(id).attributes,
            Symbol::Global(id) => &self.global(id).attributes,
        }
    }

    /// The same, to edit.
    pub fn attributes_mut(&mut self, symbol: Symbol) -> &mut Attributes {
        match symbol {
            Symbol::Function(id) => &mut self.declaration_mut(id).attributes,
            Symbol::Global(id) => &mut self.global_mut(id).attributes,
        }
    }

    /// Every global, and then every function.
    pub fn symbols(&self) -> impl Iterator<Item = Symbol> {
        let globals = self.globals().map(|(id, _)| Symbol::Global(id));
        globals.chain(self.functions().map(Symbol::Function))
    }

    /// Whether `symbol` is still part of the module.
    pub fn has_symbol(&self, symbol: Symbol) -> bool {
        match symbol {
            Symbol::Function(id) => self.has_function(id),
            Symbol::Global(id) => self.has_global(id),
        }
    }

    /// The name of a symbol, without the `@`.
    pub fn name_of(&self, symbol: Symbol) -> &str {
        match symbol {
            Symbol::Function(id) => &self.declaration(id).name,
            Symbol::Global(id) => self.global_name(id),
        }
    }

    /// Whether the linker knows `symbol` by its name.
    pub fn is_linked(&self, symbol: Symbol) -> bool {
        match symbol {
            Symbol::Function(id) => self.declaration(id).linkage.is_linked(),
            Symbol::Global(id) => self.global(id).is_linked(),
        }
    }

    /// Whether `symbol` has its definition here, if only as an alias.
    pub fn defines(&self, symbol: Symbol) -> bool {
        self.attributes(symbol).alias_of.is_some() || !self.is_outside(symbol)
    }

    /// Whether `symbol` has no code or contents here. An alias has none.
    pub fn is_outside(&self, symbol: Symbol) -> bool {
        match symbol {
            Symbol::Function(id) => self.declaration(id).linkage.is_external(),
            Symbol::Global(id) => self.global(id).is_outside(),
        }
    }

    /// The symbols that outside code can reach without being given an address.
    pub fn roots(&self) -> impl Iterator<Item = Symbol> {
        self.symbols().flat_map(|symbol| {
            let attributes = self.attributes(symbol);
            let is_exported = match symbol {
                Symbol::Function(id) => self.declaration(id).linkage == Linkage::Exported,
                // The linker gathers a named section into an array, such as that of the constructors.
                Symbol::Global(id) => self.global(id).exported || attributes.section.is_some(),
            };
            let is_root = is_exported || attributes.used || attributes.alias_of.is_some();
            is_root
                .then_some(symbol)
                .into_iter()
                .chain(attributes.alias_of)
        })
    }

    /// Whether `body`, which is that of `id`, has further arguments, allocates on the stack, or may be
    /// jumped back into. It then needs a frame of its own for each call.
    pub fn needs_own_frame(&self, id: FuncId, body: &Function) -> bool {
        let mut callees = body.all_insts().filter_map(|it| body.data(it).callee());
        self.declaration(id).signature.variadic
            || callees.any(|it| {
                self.declaration(it)
                    .intrinsic
                    .is_some_and(Intrinsic::uses_frame)
            })
            || self.may_be_reentered(body)
    }

    /// Whether `body` has a call that returns twice, so that control may come back to it along no edge.
    pub fn may_be_reentered(&self, body: &Function) -> bool {
        let mut callees = body.all_insts().filter_map(|it| body.data(it).callee());
        callees.any(|it| self.declaration(it).promises(Promise::ReturnsTwice))
    }

    /// Whether `inst`, of a body of this module, says that it is never reached.
    pub fn is_unreachable(&self, body: &Function, inst: Inst) -> bool {
        let callee = body.data(inst).callee();
        callee.is_some_and(|it| self.declaration(it).intrinsic == Some(Intrinsic::Unreachable))
    }

    /// Whether entering `block` is undefined.
    pub fn is_never_entered(&self, body: &Function, block: Block) -> bool {
        let first = body.insts(block).find(|&it| !body.data(it).is_phi());
        first.is_some_and(|it| self.is_unreachable(body, it))
    }

    /// Gives a declared function its body.
    pub fn define(&mut self, id: FuncId, mut body: Function) {
        (body.facts, body.allocators) = (self.facts, self.allocators.clone());
        self.bodies[id] = Some(Box::new(body));
        self.edits += 1;
    }

    /// States something that the program guarantees, for passes to rely on.
    pub fn assume(&mut self, fact: Fact) {
        self.facts = self.facts.with(fact);
        self.inform_bodies();
    }

    /// Whether `fact` has been stated.
    pub fn assumes(&self, fact: Fact) -> bool {
        self.facts.contains(fact)
    }

    /// States something of the external function `id`.
    pub fn promise(&mut self, id: FuncId, promise: Promise) {
        self.declaration_mut(id).promises.push(promise);
        if promise == Promise::Fresh
            && self.declaration(id).promises(promise)
            && let Err(at) = self.allocators.binary_search(&id)
        {
            let (earlier, later) = self.allocators.split_at(at);
            self.allocators = [earlier, &[id], later].concat().into();
            self.inform_bodies();
        }
    }

    /// Gives each body what it keeps of the module's statements.
    fn inform_bodies(&mut self) {
        for body in self.bodies.values_mut().flatten() {
            (body.facts, body.allocators) = (self.facts, self.allocators.clone());
            body.note_edit();
        }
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

    /// Takes the body of a function away, to give it to another module.
    pub(super) fn take_body(&mut self, id: FuncId) -> Option<Function> {
        self.bodies[id].take().map(|body| *body)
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

    /// Edits all [`bodies`](Self::bodies) with the rest of the module in view, which has none meanwhile.
    pub(crate) fn edit_bodies<T>(
        &mut self,
        edit: impl FnOnce(Vec<&mut Function>, &Module) -> T,
    ) -> T {
        let mut bodies = std::mem::take(&mut self.bodies);
        let outcome = edit(
            bodies
                .values_mut()
                .filter_map(Option::as_deref_mut)
                .collect(),
            self,
        );
        self.bodies = bodies;
        outcome
    }

    /// Adds a global variable. Its name is treated as that of a function.
    pub fn add_global(&mut self, name: &str, global: Global) -> GlobalId {
        if global.is_linked() {
            self.vacate(name);
        }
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

    /// The function or the global of this name.
    pub fn symbol(&self, name: &str) -> Option<Symbol> {
        self.symbols.get(name).copied()
    }

    /// Grows with every edit outside the bodies.
    pub(crate) fn edits(&self) -> u64 {
        self.edits
    }

    fn declaration_mut(&mut self, id: FuncId) -> &mut Declaration {
        self.edits += 1;
        let declaration = self.declarations[id].as_mut();
        declaration.expect("the function is still in the module")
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
        let Some(symbol) = self.symbol(name).filter(|&it| !self.is_linked(it)) else {
            return;
        };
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
