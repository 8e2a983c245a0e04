//! Joins modules into one, as a linker joins objects.
//!
//! `resolve` chooses the one symbol that each linked name stands for. Those and all private symbols
//! are then declared in a new module, where a private name that is taken gets a suffix, and the
//! bodies and initial values are moved over. Last, what no outside code needs becomes private.
//!
//! A module may declare a function with other types than its definition has. Such a call becomes an
//! [`Intrinsic::Call`] with the types of the declaration, so it passes what it did before.

mod resolve;

use rustc_hash::{FxHashMap, FxHashSet};

use self::resolve::{Resolution, Unit};
use super::labels::is_name_character;
use super::{
    Contents, Fact, FuncId, Function, InstData, Intrinsic, IrError, Linkage, Module, Piece,
    Promise, Span, Symbol, Type,
};

/// Links `modules`. `is_needed` tells whether code outside all of them may use or replace the
/// symbol of a name; any other that they define becomes private. Spans stay as they are.
///
/// ```
/// use sysyc_middle::ir::{Linkage, link, parse};
///
/// let caller = "declare i32 @f()\ndefine i32 @main() {\nentry:\n%a = call i32 @f()\nret i32 %a\n}";
/// let callee = "define i32 @f() {\nentry:\nret i32 7\n}";
/// let whole = link(vec![parse(caller)?, parse(callee)?], &|name| name == "main")?;
/// let f = whole.function_named("f").unwrap();
/// assert_eq!(whole.declaration(f).linkage, Linkage::Internal);
/// # Ok::<(), sysyc_middle::ir::IrError>(())
/// ```
///
/// # Errors
/// If two define one name, or disagree about a symbol in a way that no module can express.
pub fn link(mut modules: Vec<Module>, is_needed: &dyn Fn(&str) -> bool) -> Result<Module, IrError> {
    let in_assembly = names_in_assembly(&modules);
    let is_needed = |name: &str| is_needed(name) || in_assembly.contains(name);
    let resolution = Resolution::new(&modules, &is_needed)?;
    let mut linker = Linker::default();
    for &fact in Fact::ALL {
        // What was outside one module may be inside another, and call more than `main`.
        let is_kept = fact != Fact::ClosedWorld || modules.len() == 1;
        if is_kept && modules.iter().all(|it| it.assumes(fact)) {
            linker.whole.assume(fact);
        }
    }
    let symbols: Vec<(Unit, Symbol)> = resolve::all_symbols(&modules).collect();
    let is_chosen = |it: &&(Unit, Symbol)| resolution.meaning(**it) == **it;
    let chosen: Vec<(Unit, Symbol)> = symbols.iter().filter(is_chosen).copied().collect();
    for &(unit, symbol) in &chosen {
        let declared = linker.declare(&modules[unit.index()], symbol, &resolution);
        linker.moved.insert((unit, symbol), declared);
    }
    for &symbol in &symbols {
        let declared = linker.moved[&resolution.meaning(symbol)];
        linker.moved.insert(symbol, declared);
    }
    for (unit, symbol) in chosen {
        let module = &modules[unit.index()];
        let name = module.name_of(symbol);
        let is_renamed = linker.whole.name_of(linker.moved[&(unit, symbol)]) != name;
        if is_renamed && module.attributes(symbol).used && in_assembly.contains(name) {
            let message = format!("inline assembly mentions `{name}`, which has several meanings");
            return Err(IrError::new(Span::default(), message));
        }
        linker.define(unit, &mut modules[unit.index()], symbol)?;
    }
    internalize(&mut linker.whole, &is_needed);
    Ok(linker.whole)
}

/// Whether outside code has no way into `module` but to call `main` by its name. If it does that once,
/// the module keeps [`Fact::ClosedWorld`].
pub fn is_entered_only_by_main(module: &Module) -> bool {
    let Some(main) = module.entry_point() else {
        return false;
    };
    let is_entrance = |&id: &FuncId| module.declaration(id).linkage.has_unknown_callers();
    // A variadic function is never internal, though nothing may know where it is.
    let is_named_outside =
        |id| module.declaration(id).linkage.is_linked() || module.declaration(id).attributes.used;
    let addressed = addressed_functions(module);
    let mut entrances = module.functions().filter(is_entrance);
    entrances.all(|id| !addressed.contains(&id) && (id == main || !is_named_outside(id)))
        && !names_in_assembly(std::slice::from_ref(module)).contains("main")
}

#[derive(Default)]
struct Linker {
    whole: Module,
    /// What each symbol of each module has become.
    moved: FxHashMap<(Unit, Symbol), Symbol>,
}

impl Linker {
    fn declare(&mut self, module: &Module, symbol: Symbol, resolution: &Resolution) -> Symbol {
        let name = module.name_of(symbol);
        let agreed = resolution.agreement(module, symbol);
        let declared = match symbol {
            Symbol::Global(id) => {
                Symbol::Global(self.whole.add_global(name, module.global(id).clone()))
            }
            Symbol::Function(id) => {
                let old = module.declaration(id);
                let signature = old.signature.clone();
                let linkage = match (old.linkage, agreed) {
                    (Linkage::ExternalReadOnly, Some(it)) if !it.is_read_only => Linkage::External,
                    (linkage, _) => linkage,
                };
                let new = match old.intrinsic {
                    Some(Intrinsic::Assembly) => self.whole.assembly(&old.assembly, signature),
                    Some(intrinsic) => self.whole.intrinsic(intrinsic, signature),
                    None => self.whole.declare(name, signature, linkage),
                };
                for &promise in Promise::ALL {
                    if agreed.map_or(old.promises(promise), |it| it.promises.contains(&promise)) {
                        self.whole.promise(new, promise);
                    }
                }
                Symbol::Function(new)
            }
        };
        let mut attributes = module.attributes(symbol).clone();
        if let Some(agreed) = agreed {
            attributes.hidden = agreed.is_hidden;
            attributes.weak &= agreed.is_weak || attributes.alias_of.is_some();
        }
        *self.whole.attributes_mut(declared) = attributes;
        declared
    }

    /// Gives a declared symbol what refers to others: its target, its initial value or its body.
    fn define(&mut self, unit: Unit, module: &mut Module, symbol: Symbol) -> Result<(), IrError> {
        let moved = |symbol: Symbol| self.moved[&(unit, symbol)];
        let declared = moved(symbol);
        self.whole.attributes_mut(declared).alias_of =
            module.attributes(symbol).alias_of.map(moved);
        match (symbol, declared) {
            (Symbol::Global(_), Symbol::Global(id)) => {
                if let Contents::Data { pieces, .. } = &mut self.whole.global_mut(id).contents {
                    for (_, piece) in pieces {
                        if let Piece::Address(target, _) = piece {
                            *target = moved(*target);
                        }
                    }
                }
            }
            (Symbol::Function(old), Symbol::Function(new)) => {
                if let Some(mut body) = module.take_body(old) {
                    body.relocate_addresses(|it| self.moved.get(&(unit, it)).copied());
                    self.relocate_calls(unit, module, &mut body)?;
                    self.whole.define(new, body);
                }
            }
            _ => unreachable!("a symbol is declared as what it is"),
        }
        Ok(())
    }

    fn relocate_calls(
        &mut self,
        unit: Unit,
        module: &Module,
        body: &mut Function,
    ) -> Result<(), IrError> {
        for inst in body.all_insts().collect::<Vec<_>>() {
            let InstData::Call {
                callee,
                result,
                arguments,
            } = body.data(inst)
            else {
                continue;
            };
            let (declared, result) = (module.declaration(*callee), *result);
            let mut arguments = arguments.clone();
            let callee = match self.moved[&(unit, Symbol::Function(*callee))] {
                Symbol::Function(id)
                    if self.whole.declaration(id).signature == declared.signature =>
                {
                    id
                }
                other => {
                    let mut signature = declared.signature.clone();
                    arguments.insert(signature.params.len(), body.address_of(other));
                    signature.params.push(Type::Ptr);
                    self.whole.intrinsic(Intrinsic::Call, signature)
                }
            };
            let returns_twice = self
                .whole
                .declaration(callee)
                .promises(Promise::ReturnsTwice);
            if declared.promises(Promise::ReturnsTwice) && !returns_twice {
                let name = &declared.name;
                let message = format!("`{name}` returns twice, and is defined or declared apart");
                return Err(IrError::new(Span::default(), message));
            }
            let call = InstData::Call {
                callee,
                result,
                arguments,
            };
            body.replace_data(inst, call);
        }
        Ok(())
    }
}

/// Every word of inline assembly, since any may name a symbol.
fn names_in_assembly(modules: &[Module]) -> FxHashSet<String> {
    let texts =
        (modules.iter()).flat_map(|it| it.functions().map(|id| &it.declaration(id).assembly));
    let words = texts.flat_map(|text| text.split(|it| !is_name_character(it)));
    words.map(str::to_owned).collect()
}

/// Makes private each definition that nothing outside needs.
fn internalize(module: &mut Module, is_needed: &dyn Fn(&str) -> bool) {
    let addressed = addressed_functions(module);
    for symbol in module.symbols().collect::<Vec<_>>() {
        if module.attributes(symbol).used || is_needed(module.name_of(symbol)) {
            continue;
        }
        match symbol {
            Symbol::Global(id) if module.global(id).exported => {
                module.global_mut(id).exported = false;
            }
            Symbol::Function(id) if module.declaration(id).linkage.has_unknown_callers() => {
                match addressed.contains(&id) || module.declaration(id).signature.variadic {
                    true => module.set_linkage(id, Linkage::Local),
                    false => module.set_linkage(id, Linkage::Internal),
                }
            }
            _ => continue,
        }
        module.attributes_mut(symbol).hidden = false;
    }
}

fn addressed_functions(module: &Module) -> FxHashSet<FuncId> {
    let in_code = module.bodies().flat_map(|(_, body)| {
        let used = body.values().filter(|&it| !body.uses(it).is_empty());
        used.filter_map(|it| body.as_symbol(it))
    });
    let in_data = module.globals().flat_map(|(_, it)| it.references());
    let aliased = module
        .symbols()
        .filter_map(|it| module.attributes(it).alias_of);
    let function = |symbol| match symbol {
        Symbol::Function(id) => Some(id),
        Symbol::Global(_) => None,
    };
    (in_code.chain(in_data).chain(aliased))
        .filter_map(function)
        .collect()
}

#[cfg(test)]
mod tests;
