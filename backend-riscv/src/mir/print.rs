//! Machine IR as text. An instruction reads as it does in assembly, which shares this code.

use super::{
    Block, Callee, Format, Function, Inst, MachineModule, Member, Opcode, Operands, Reg, SlotKind,
    Symbol, VirtualVector,
};
use std::fmt::{self, Display, Formatter, Write};
use sysyc_middle::ir;

/// Spells what an instruction refers to.
pub(crate) trait Labels {
    fn symbol(&self, symbol: Symbol, out: &mut Formatter<'_>) -> fmt::Result;

    fn virtual_vectors(&self, _: Symbol) -> Operands<VirtualVector> {
        Operands::NONE
    }
}

/// An instruction without the blocks that it may go to.
pub(crate) struct InstText<'a, L>(pub(crate) &'a Inst, pub(crate) &'a L);

impl<L: Labels> InstText<'_, L> {
    /// Writes the text. Most of a compiler's output comes from here, so registers go straight to
    /// `out`, and not through a formatter.
    pub(crate) fn write(&self, out: &mut impl Write) -> fmt::Result {
        let InstText(inst, labels) = *self;
        let &Inst {
            op,
            rd,
            rs1,
            rs2,
            imm,
            ..
        } = inst;
        out.write_str(op.mnemonic())?;
        match op.format() {
            Format::Binary(..) => write_regs([rd, rs1, rs2], out),
            Format::Unary(..) if op.rounds_toward_zero() => write!(out, " {rd}, {rs1}, rtz"),
            Format::Unary(..) => write_regs([rd, rs1], out),
            Format::Immediate | Format::Shift(_) => {
                write_regs([rd, rs1], out)?;
                write!(out, ", {imm}")
            }
            Format::Constant(_) if op == Opcode::Fli => {
                write!(out, " {rd}, {:?}", f32::from_bits(imm as u32))
            }
            Format::Constant(_) if op == Opcode::FliD => {
                write!(out, " {rd}, {:?}", f64::from_bits(imm as u64))
            }
            Format::Constant(_) => {
                write_regs([rd], out)?;
                write!(out, ", {imm}")
            }
            Format::Address | Format::Load(..) => self.write_access(rd, out),
            Format::Store(..) => self.write_access(rs2, out),
            Format::Atomic if rs2 == Reg::ZERO => write!(out, " {rd}, ({rs1})"),
            Format::Atomic => write!(out, " {rd}, {rs2}, ({rs1})"),
            Format::Branch if imm != 0 => write!(out, " {rs1}, {rs2}, .{imm:+}"),
            Format::Branch => {
                write_regs([rs1, rs2], out)?;
                out.write_char(',')
            }
            Format::Vector(format) => {
                let operands = fmt::from_fn(|out| match inst.symbol {
                    Symbol::Vectors(operands) => operands.write(inst, format, out),
                    symbol => labels.virtual_vectors(symbol).write(inst, format, out),
                });
                write!(out, "{operands}")
            }
            Format::Control if matches!(op, Opcode::JumpTable | Opcode::Jalr) => {
                write_regs([rs1], out)
            }
            Format::Control if inst.symbol != Symbol::None => write!(out, " {}", self.symbol()),
            Format::Control => Ok(()),
        }
    }

    fn symbol(&self) -> impl Display {
        fmt::from_fn(|out| self.1.symbol(self.0.symbol, out))
    }

    /// Writes `reg`, and then `symbol+imm`, or `imm(rs1)` if there is no symbol.
    fn write_access(&self, reg: Reg, out: &mut impl Write) -> fmt::Result {
        let inst = self.0;
        write_regs([reg], out)?;
        if inst.symbol == Symbol::None {
            write!(out, ", {}(", inst.imm)?;
            inst.rs1.write(out)?;
            return out.write_char(')');
        }
        write!(out, ", {}", self.symbol())?;
        if inst.imm != 0 {
            write!(out, "{:+}", inst.imm)?;
        }
        if inst.writes_scratch() {
            write!(out, ", {}", Reg::SCRATCH)?;
        }
        Ok(())
    }
}

/// Writes the first operands of an instruction.
fn write_regs<const N: usize>(regs: [Reg; N], out: &mut impl Write) -> fmt::Result {
    for (position, reg) in regs.into_iter().enumerate() {
        if position > 0 {
            out.write_char(',')?;
        }
        out.write_char(' ')?;
        reg.write(out)?;
    }
    Ok(())
}

impl<L: Labels> Display for InstText<'_, L> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        self.write(out)
    }
}

/// One function as machine IR text.
pub(crate) struct FunctionText<'a> {
    module: &'a MachineModule,
    function: &'a Function,
}

impl Labels for FunctionText<'_> {
    fn virtual_vectors(&self, symbol: Symbol) -> Operands<VirtualVector> {
        match symbol {
            Symbol::VirtualVectors(id) => self.function.vector_operands[id].1,
            _ => Operands::NONE,
        }
    }

    fn symbol(&self, symbol: Symbol, out: &mut Formatter<'_>) -> fmt::Result {
        match symbol {
            Symbol::None | Symbol::VirtualVectors(_) | Symbol::Vectors(_) => Ok(()),
            Symbol::Data(data) => write!(out, "@{}", self.module.data[data].name.text),
            Symbol::Linked(symbol) => write!(out, "@{}", self.module.names.of(symbol).text),
            Symbol::Slot(slot) => write!(out, "{slot}"),
            Symbol::Table(table) => write!(out, "{table}"),
            Symbol::Call(call) => {
                let site = &self.function.calls[call];
                match site.callee {
                    Callee::Function(id) => {
                        write!(out, "@{}", self.module.names.function(id).text)?
                    }
                    Callee::Indirect => out.write_str("indirect")?,
                    Callee::Sequence(sequence) => write!(out, "{sequence:?}")?,
                    Callee::Assembly(id) => write!(out, "{:?}", self.module.names.assembly[id])?,
                }
                write!(out, "({})", site.arguments)
            }
        }
    }
}

impl FunctionText<'_> {
    fn block(
        &self,
        block: Block,
        ways_in: &[(Block, &[Reg])],
        out: &mut Formatter<'_>,
    ) -> fmt::Result {
        let data = &self.function.blocks[block];
        write!(out, "{block}:  ; ")?;
        if let Some(name) = &data.origin {
            write!(out, "{name}, ")?;
        }
        writeln!(out, "frequency {:.2}", data.frequency)?;
        for (position, phi) in data.phis.iter().enumerate() {
            write!(out, "  phi {phi}")?;
            for (from, inputs) in ways_in {
                write!(out, ", [{}, {from}]", inputs[position])?;
            }
            writeln!(out)?;
        }
        for inst in data.body() {
            write!(out, "  {}", InstText(inst, self))?;
            if let Some((site, result)) = self.function.call_site(inst).zip(inst.def()) {
                write!(out, " -> {result}")?;
                (site.second_result.iter()).try_for_each(|second| write!(out, ", {second}"))?;
            }
            writeln!(out)?;
        }
        let terminator = data.terminator();
        write!(out, "  {}", InstText(terminator, self))?;
        if terminator.op == Opcode::Ret {
            (terminator.uses()).try_for_each(|result| write!(out, " {result}"))?;
        }
        for (position, target) in data.successors().enumerate() {
            let is_first = position == 0 && terminator.op != Opcode::JumpTable;
            write!(out, "{} {target}", if is_first { "" } else { "," })?;
        }
        writeln!(out)
    }
}

impl Display for FunctionText<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let function = self.function;
        let name = &self.module.names.function(function.id).text;
        writeln!(out, "function @{name}({}) {{", function.parameters)?;
        for (slot, kind) in &function.slots {
            match kind {
                SlotKind::Object(bytes) => writeln!(out, "  {slot} = object of {bytes} bytes")?,
                SlotKind::Spill => writeln!(out, "  {slot} = spill")?,
                SlotKind::Incoming(_) => writeln!(out, "  {slot} = incoming arguments")?,
                SlotKind::Outgoing(_) => writeln!(out, "  {slot} = outgoing arguments")?,
            }
        }
        for (table, edges) in &function.tables {
            writeln!(out, "  {table} = edges {edges:?}")?;
        }
        let mut ways_in = cranelift_entity::SecondaryMap::<Block, Vec<_>>::new();
        for (from, data) in function.iter() {
            for edge in data.edges.iter().filter(|it| !it.phi_inputs.is_empty()) {
                ways_in[edge.target].push((from, edge.phi_inputs.as_slice()));
            }
        }
        for &block in &function.order {
            self.block(block, &ways_in[block], out)?;
        }
        writeln!(out, "}}")
    }
}

impl MachineModule {
    pub(crate) fn function_text<'a>(&'a self, function: &'a Function) -> FunctionText<'a> {
        FunctionText {
            module: self,
            function,
        }
    }
}

impl Display for MachineModule {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        for data in self.data.values() {
            write!(out, "data @{} {{", data.name.text)?;
            for &Member {
                id,
                offset,
                ref global,
            } in &data.members
            {
                let name = &self.names.of(ir::Symbol::Global(id)).text;
                write!(out, " {name}: {offset}..{};", offset + global.size())?;
            }
            writeln!(out, " }}")?;
        }
        for function in &self.functions {
            write!(out, "\n{}", self.function_text(function))?;
        }
        Ok(())
    }
}
