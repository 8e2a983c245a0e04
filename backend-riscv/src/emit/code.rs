//! The assembly of one function.

use super::symbols::{self, quoted, write_binding};
use crate::layout::near_calls::NearCalls;
use crate::mir::{
    Block, Callee, Function, Inst, InstText, Labels, MachineModule, Opcode, Reg, Symbol,
};
use crate::target::FETCH_BYTES;
use std::fmt::{self, Display, Formatter, Write};
use sysyc_middle::export::Listing;

pub(super) fn write_function(
    module: &MachineModule,
    function: &Function,
    number: usize,
    near_calls: &NearCalls,
    out: &mut Listing,
) -> fmt::Result {
    let writer = FunctionWriter {
        module,
        function,
        number,
        near_calls,
    };
    let name = module.names.function(function.id);
    match &name.attributes.section {
        Some(section) => writeln!(
            out,
            "\n\t.section {},\"ax\",@progbits",
            quoted(section.as_bytes())
        )?,
        None => writeln!(out, "\n\t.text")?,
    }
    let alignment = FETCH_BYTES.max(name.attributes.alignment.map_or(0, u64::from));
    writeln!(out, "\t.balign {alignment}")?;
    write_binding(name, out)?;
    let name = symbols::symbol(name);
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
    near_calls: &'a NearCalls,
}

impl FunctionWriter<'_> {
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
            self.inst(inst, out)?;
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

        match terminator.op {
            Opcode::Jump => jump(target(0), out),
            Opcode::FarJump => {
                out.mark(terminator.span);
                writeln!(out, "\t{text} {}, {}", self.label(target(0)), Reg::SCRATCH)
            }
            op if op.is_branch() => {
                out.mark(terminator.span);
                writeln!(out, "\t{text} {}", self.label(target(0)))?;
                jump(target(1), out)
            }
            _ => self.inst(terminator, out),
        }
    }

    /// Writes an instruction that names no block.
    fn inst(&self, inst: &Inst, out: &mut Listing) -> fmt::Result {
        let callee = self.function.call_site(inst).map(|it| it.callee);
        if let Some(Callee::Assembly(id)) = callee {
            return self.module.names.assembly[id].lines().try_for_each(|line| {
                out.mark(inst.span);
                writeln!(out, "\t{}", line.trim())
            });
        }
        if let Some(id) = self.near_calls.callee(self.function, inst) {
            out.mark(inst.span);
            return writeln!(
                out,
                "\tjal {}",
                symbols::symbol(self.module.names.function(id))
            );
        }
        let expansion = callee.and_then(|it| it.expansion(inst.op));
        for part in expansion.as_deref().unwrap_or(std::slice::from_ref(inst)) {
            out.mark(inst.span);
            out.write_char('\t')?;
            InstText(part, self).write(out)?;
            out.write_char('\n')?;
        }
        Ok(())
    }

    fn jump_tables(&self, out: &mut Listing) -> fmt::Result {
        // Blocks that share a table have the same edges, so any one of them tells its contents.
        let directive = if self.module.isa.is_rv32() {
            ".word"
        } else {
            ".dword"
        };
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
                    writeln!(out, "\t{directive} {}", self.label(target))?;
                }
            }
        }
        Ok(())
    }
}

impl Labels for FunctionWriter<'_> {
    fn symbol(&self, symbol: Symbol, out: &mut Formatter<'_>) -> fmt::Result {
        match symbol {
            Symbol::Data(data) => symbols::symbol(&self.module.data[data].name).fmt(out),
            Symbol::Linked(linked) => symbols::symbol(self.module.names.of(linked)).fmt(out),
            Symbol::Table(table) => write!(out, ".L{}_{table}", self.number),
            Symbol::Call(call) => match self.function.calls[call].callee {
                Callee::Function(id) => symbols::symbol(self.module.names.function(id)).fmt(out),
                other => unreachable!("{other:?} has no label"),
            },
            Symbol::None | Symbol::Slot(_) | Symbol::VirtualVectors(_) | Symbol::Vectors(_) => {
                unreachable!("{symbol:?} has no label")
            }
        }
    }
}
