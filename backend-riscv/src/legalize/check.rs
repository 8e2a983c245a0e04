//! What a program may use on RV32, and under Venus.

use super::venus;
use crate::Options;
use std::fmt;
use sysyc_middle::ir::{
    Declaration, Function, Inst, InstData, Intrinsic, Module, Span, Symbol, Type,
};

/// Something in a program that the chosen machine cannot do.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unsupported {
    /// What it is, and why it cannot be done.
    pub message: String,
    /// Where it is, if that is known.
    pub span: Span,
}

impl fmt::Display for Unsupported {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl std::error::Error for Unsupported {}

impl Options {
    /// Whether `module` can be compiled with these options. No built-in pass makes a module that could into one that cannot.
    ///
    /// # Errors
    /// At the first thing that the machine lacks, such as a float on `rv32im`.
    pub fn check(&self, module: &Module) -> Result<(), Unsupported> {
        let refuse = |message: Option<String>, span| {
            message.map_or(Ok(()), |message| Err(Unsupported { message, span }))
        };
        refuse(self.fault_of_whole(module), Span::default())?;
        for (id, body) in module.bodies().filter(|_| self.isa.is_rv32()) {
            let declaration = module.declaration(id);
            for inst in body.all_insts() {
                refuse(self.fault_of(module, body, inst), body.span(inst))?;
            }
            let variadic = declaration
                .signature
                .variadic
                .then(|| lacks("the definition of a variadic function"));
            refuse(
                variadic.or_else(|| self.fault_of_signature(declaration)),
                Span::default(),
            )?;
        }
        Ok(())
    }

    fn fault_of_whole(&self, module: &Module) -> Option<String> {
        let has_address = || {
            module
                .globals()
                .any(|(_, it)| it.is_outside() || it.references().next().is_some())
        };
        Some(match self.venus {
            true if self.isa.to_string() != "rv32im" => {
                format!("Venus runs `rv32im`, not `{}`", self.isa)
            }
            true if module.entry_point().is_none() => "Venus needs a `main`".to_owned(),
            true if has_address() => {
                "Venus takes no address in data, and no variable from outside".to_owned()
            }
            _ if self.isa.is_rv32() && self.threads.count() > 1 => {
                lacks("sharing loops among threads")
            }
            _ if self.isa.is_rv32() && self.position_independent => {
                lacks("position-independent code")
            }
            _ => return None,
        })
    }

    fn fault_of(&self, module: &Module, function: &Function, inst: Inst) -> Option<String> {
        let data = function.data(inst);
        let mut types = data
            .operands()
            .chain(function.result(inst))
            .map(|it| function.type_of(it));
        types
            .find_map(|ty| self.fault_of_type(ty))
            .or_else(|| match *data {
                InstData::Unary { to, operand, .. } => {
                    let types = [function.type_of(operand), to];
                    (types.contains(&Type::F32) && types.contains(&Type::I64))
                        .then(|| lacks("converting between a float and an `i64`"))
                }
                InstData::Call { callee, .. } => {
                    let declaration = module.declaration(callee);
                    match declaration.intrinsic {
                        Some(Intrinsic::Unreachable | Intrinsic::SystemCall) => None,
                        Some(Intrinsic::Call | Intrinsic::Trap) if !self.venus => {
                            self.fault_of_signature(declaration)
                        }
                        Some(other) => Some(lacks(&format!("the intrinsic `{other}`"))),
                        None if self.venus
                            && module.is_outside(Symbol::Function(callee))
                            && !venus::supplies(declaration) =>
                        {
                            Some(format!(
                                "Venus has nothing with which to do `{}`",
                                declaration.name
                            ))
                        }
                        None => self.fault_of_signature(declaration),
                    }
                }
                _ => None,
            })
    }

    fn fault_of_type(&self, ty: Type) -> Option<String> {
        match ty {
            Type::F32 if self.isa.float_bytes() == 0 => Some(format!(
                "the program uses floats, and `{}` has no `f` extension; choose `-march=rv32imafc` or `rv32gc`",
                self.isa
            )),
            Type::F64 => Some(lacks("an `f64`")),
            _ => ty.is_vector().then(|| lacks("a vector")),
        }
    }

    fn fault_of_signature(&self, declaration: &Declaration) -> Option<String> {
        let signature = &declaration.signature;
        let mut types = signature.params.iter().copied().chain(signature.result);
        let is_wide = types.clone().any(|it| it == Type::I64) || signature.result_pair.is_some();
        let wide = is_wide.then(|| {
            lacks(&format!(
                "a parameter or a result of 64 bits, as of `{}`,",
                declaration.name
            ))
        });
        wide.or_else(|| types.find_map(|ty| self.fault_of_type(ty)))
    }
}

fn lacks(what: &str) -> String {
    format!("{what} is not supported on RV32")
}
