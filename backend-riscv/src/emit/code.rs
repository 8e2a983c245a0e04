//! The assembly of one function.

use super::Local;
use crate::mir::{Block, Function, InstText, Labels, MachineModule, Opcode, Reg, Symbol};
use crate::target::FETCH_BYTES;
use std::fmt::{self, Display, Formatter, Write};
use sysyc_middle::export::Listing;
use sysyc_middle::ir::{FuncId, Linkage};

pub(super) fn write_function(
    module: &MachineModule,
    function: &Function,
    number: usize,
    out: &mut Listing,
) -> fmt::Result {
    let writer = FunctionWriter {
        module,
        function,
        number,
    };
    let name = writer.function_symbol(function.id);
    writeln!(out, "\n\t.text\n\t.balign {FETCH_BYTES}")?;
    if module.names.function(function.id).1 != Linkage::Internal {
        writeln!(out, "\t.globl {name}")?;
    }
    writeln!(out, "\t.type {name}, @function\n{name}:")?;
    for (position, &block) in function.order.iter().enumerate() {
        writer.block(block, function.order.get(position + 1).copied(), out)?;
    }
    writeln!(out, "\t.size {name}, .-{name}")?;
    writer.jump_tables(out)
}

struct FunctionWriter<'a> {
    module: &'a MachineModule,
    function: &'a Function,
    /// Keeps this function's labels apart from those of the others.
    number: usize,
}

impl FunctionWriter<'_> {
    fn function_symbol(&self, id: FuncId) -> impl Display {
        let (name, linkage) = self.module.names.function(id);
        fmt::from_fn(move |out| match linkage {
            Linkage::Internal => Local(name).fmt(out),
            // The assembler would take these for a number or a directive.
            _ if name.starts_with(|c: char| c == '.' || c.is_ascii_digit()) => {
                write!(out, "\"{name}\"")
            }
            _ => out.write_str(name),
        })
    }

    fn label(&self, block: Block) -> impl Display {
        fmt::from_fn(move |out| write!(out, ".L{}_{}", self.number, block.as_u32()))
    }

    fn block(&self, block: Block, next: Option<Block>, out: &mut Listing) -> fmt::Result {
        let data = &self.function.blocks[block];
        if data.aligned {
            writeln!(out, "\t.balign {FETCH_BYTES}")?;
        }
        if block != self.function.entry() {
            writeln!(out, "{}:", self.label(block))?;
        }
        for inst in data.body() {
            out.mark(inst.span);
            out.write_char('\t')?;
            InstText(inst, self).write(out)?;
            out.write_char('\n')?;
        }
        let terminator = data.terminator();
        let text = InstText(terminator, self);
        let target = |edge: usize| data.edges[edge].target;
        let jump = |to: Block, out: &mut Listing| {
            if next == Some(to) {
                return Ok(());
            }
            out.mark(terminator.span);
            writeln!(out, "\tj {}", self.label(to))
        };
        if terminator.op != Opcode::Jump {
            out.mark(terminator.span);
        }
        match terminator.op {
            Opcode::Jump => jump(target(0), out),
            Opcode::FarJump => {
                writeln!(out, "\t{text} {}, {}", self.label(target(0)), Reg::SCRATCH)
            }
            op if op.is_branch() => {
                writeln!(out, "\t{text} {}", self.label(target(0)))?;
                jump(target(1), out)
            }
            _ => writeln!(out, "\t{text}"),
        }
    }

    fn jump_tables(&self, out: &mut Listing) -> fmt::Result {
        // Blocks that share a table have the same edges, so any one of them tells its contents.
        let mut written = cranelift_entity::EntitySet::new();
        for (_, data) in self.function.iter() {
            if let Symbol::Table(table) = data.terminator().symbol
                && written.insert(table)
            {
                writeln!(out, "\t.section .data.rel.ro,\"aw\"\n\t.balign 8")?;
                let name = fmt::from_fn(|out| self.symbol(Symbol::Table(table), out));
                writeln!(out, "{name}:")?;
                for &edge in &self.function.tables[table] {
                    let target = data.edges[edge as usize].target;
                    writeln!(out, "\t.dword {}", self.label(target))?;
                }
            }
        }
        Ok(())
    }
}

impl Labels for FunctionWriter<'_> {
    fn symbol(&self, symbol: Symbol, out: &mut Formatter<'_>) -> fmt::Result {
        match symbol {
            Symbol::Data(data) => Local(&self.module.data[data].name).fmt(out),
            Symbol::Table(table) => write!(out, ".L{}_{table}", self.number),
            Symbol::Call(call) => (self.function_symbol(self.function.calls[call].callee)).fmt(out),
            Symbol::None | Symbol::Slot(_) | Symbol::VirtualVectors(_) | Symbol::Vectors(_) => {
                unreachable!("{symbol:?} has no label")
            }
        }
    }
}
