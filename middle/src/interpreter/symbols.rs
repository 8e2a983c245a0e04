//! Gives each global and function of a module its address, as a linker would.
//!
//! A function, and a global from outside, is an object of no bytes, so any access to it is a fault.

use super::{Fault, Memory};
use crate::ir::{Constant, Contents, FuncId, Module, Piece, Symbol, Type};
use rustc_hash::FxHashMap;

pub(super) struct Symbols {
    addresses: FxHashMap<Symbol, Constant>,
    functions: FxHashMap<Constant, FuncId>,
}

impl Symbols {
    pub(super) fn new(module: &Module, memory: &mut Memory) -> Result<Symbols, Fault> {
        let (mut addresses, mut functions) = (FxHashMap::default(), FxHashMap::default());
        for symbol in module.symbols() {
            let address = match symbol {
                _ if module.attributes(symbol).weak => Constant::zero(Type::Ptr),
                Symbol::Global(id) => memory.add_global(module.global(id))?,
                Symbol::Function(id) => {
                    let address = memory.add_local(0, false)?;
                    functions.insert(address, id);
                    address
                }
            };
            addresses.insert(symbol, address);
        }
        for symbol in module.symbols() {
            if let Some(target) = module.attributes(symbol).alias_of {
                addresses.insert(symbol, addresses[&target]);
            }
        }
        for (id, global) in module.globals() {
            let Contents::Data { pieces, .. } = &global.contents else {
                continue;
            };
            let start = addresses[&Symbol::Global(id)];
            for (offset, piece) in pieces {
                match piece {
                    Piece::Bytes(bytes) => memory.initialise(start, *offset, bytes)?,
                    Piece::Address(symbol, addend) => {
                        let address = addresses[symbol].signed().wrapping_add(*addend);
                        memory.initialise(start, *offset, &address.to_le_bytes())?;
                    }
                }
            }
        }
        Ok(Symbols {
            addresses,
            functions,
        })
    }

    pub(super) fn address(&self, symbol: Symbol) -> Constant {
        self.addresses[&symbol]
    }

    /// The function at `address`.
    pub(super) fn function(&self, address: Constant) -> Result<FuncId, Fault> {
        let found = self.functions.get(&address).copied();
        found.ok_or_else(|| Fault::Host("what is called is no function".into()))
    }
}
