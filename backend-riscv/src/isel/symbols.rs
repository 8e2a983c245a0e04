//! Names the module's functions and variables, and the functions of the C library that selection may call.

use crate::mir::{Name, Names};
use crate::target::abi::{self, Place, Places};
use crate::target::class_of;
use crate::{Isa, Options};
use cranelift_entity::EntityRef;
use sysyc_middle::ir::{Declaration, FuncId, Intrinsic, Module, Symbol};

pub(super) fn names(module: &Module, options: &Options) -> Names {
    let mut names = Names::default();
    for symbol in module.symbols() {
        let (entry, is_thread_local) = match symbol {
            Symbol::Function(id) => {
                let declaration = module.declaration(id);
                if let Some(intrinsic) = declaration.intrinsic {
                    if intrinsic == Intrinsic::Assembly {
                        names.assembly[id] = with_registers(declaration);
                    }
                    continue;
                }
                (&mut names.functions[id], false)
            }
            Symbol::Global(id) => (&mut names.globals[id], module.global(id).thread_local),
        };
        *entry = Some(Name {
            text: module.name_of(symbol).into(),
            is_linked: module.is_linked(symbol),
            is_defined: !module.is_outside(symbol),
            binds_locally: binds_locally(module, options, symbol),
            is_thread_local,
            attributes: module.attributes(symbol).clone(),
        });
    }
    names
}

/// Whether the name of `symbol` is sure to stand for this module's definition.
pub(super) fn binds_locally(module: &Module, options: &Options, symbol: Symbol) -> bool {
    // The loader prefers an executable's definition to that of a shared library.
    let can_be_replaced = options.position_independent
        && module.is_linked(symbol)
        && !module.attributes(symbol).hidden;
    !module.is_outside(symbol) && !can_be_replaced
}

/// The text of inline assembly, with a register for each `$N`. Any other dollar sign stays.
fn with_registers(declaration: &Declaration) -> String {
    let (signature, mut places) = (&declaration.signature, Places::new(Isa::default()));
    let result = (signature.result).map(|ty| abi::assembly_result_register(class_of(ty)));
    let arguments = signature
        .params
        .iter()
        .map(|&ty| match places.next(class_of(ty)) {
            Place::Register(reg) => reg,
            Place::Stack(_) => unreachable!("each operand has a register"),
        });
    let regs: Vec<_> = result.into_iter().chain(arguments).collect();
    let (mut text, mut rest) = (String::new(), declaration.assembly.as_str());
    while let Some((before, after)) = rest.split_once('$') {
        let digit = after.chars().next().and_then(|it| it.to_digit(10));
        text += before;
        rest = match digit.and_then(|it| regs.get(it as usize)) {
            Some(reg) => {
                text += &reg.to_string();
                &after[1..]
            }
            None => {
                text.push('$');
                after.strip_prefix('$').unwrap_or(after)
            }
        };
    }
    text + rest
}

/// The functions of the C library that stand in for intrinsics.
pub(super) struct Library {
    pub(super) memcpy: FuncId,
    pub(super) memmove: FuncId,
    pub(super) memset: FuncId,
    pub(super) tls_get_addr: FuncId,
}

impl Library {
    /// Adds to `names` those that the module does not name itself.
    pub(super) fn declare(module: &Module, names: &mut Names) -> Library {
        let mut unused = module.functions().last().map_or(0, |it| it.index() + 1)..;
        let mut declare = |name: &str| {
            let own = module.function_named(name);
            let is_fit = |&id: &FuncId| names.functions[id].as_ref().is_some_and(|it| it.is_linked);
            own.filter(is_fit).unwrap_or_else(|| {
                let id = FuncId::new(unused.next().expect("the range has no end"));
                names.functions[id] = Some(Name {
                    text: name.into(),
                    is_linked: true,
                    ..Name::default()
                });
                id
            })
        };
        Library {
            memcpy: declare("memcpy"),
            memmove: declare("memmove"),
            memset: declare("memset"),
            tls_get_addr: declare("__tls_get_addr"),
        }
    }
}
