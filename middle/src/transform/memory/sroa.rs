//! `sroa`: splits a local array or aggregate into scalars, if every access to it is at a constant offset.
//!
//! Accesses that overlap form a *cell*, which gets a variable of its own that `mem2reg` then turns into
//! values. An access to part of a cell, or at another type, takes that value apart or puts it together.

use super::mem2reg;
use crate::analysis::{address_uses, constant_offset};
use crate::ir::{AddressUse, Builder, Constant, Function, Inst, InstData, Type, Use, Value};
use crate::pass::Context;
use crate::transform::support::{bytes, plural, remove_if_dead};

/// The most scalars split off one object. More would only be spilled again.
const MAX_CELLS: usize = 48;

/// A load, a store or a clear, with the bytes of the object that it touches.
#[derive(Clone, Copy)]
struct Access {
    inst: Inst,
    start: u32,
    end: u32,
    /// A clear has none.
    ty: Option<Type>,
}

/// Bytes of the object that one variable stands for. Its type may have more.
struct Cell {
    start: u32,
    end: u32,
    ty: Type,
    accesses: Vec<Access>,
}

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    // As for `mem2reg`, only memory is sure to keep its value until a second return.
    if context.module().may_be_reentered(function) {
        return;
    }
    let mut slots = Vec::new();
    for inst in function.insts(function.entry()).collect::<Vec<Inst>>() {
        if function.has_inst(inst)
            && let InstData::Alloca { count, .. } = *function.data(inst)
            && let Some(object) = function.result(inst)
            && let Some(accesses) = constant_accesses(function, object)
            && let Some(cells) = cells(&accesses)
        {
            let span = function.span(inst);
            if cells.len() > MAX_CELLS {
                let message = "array not split into scalars: too many of its elements are used";
                context.missed(span, message);
                continue;
            }
            if count > 1 {
                let scalars = plural(cells.len(), "scalar");
                context.applied(span, format_args!("array split into {scalars}"));
                context.count("arrays split", 1);
            }
            slots.extend(split(function, inst, &cells, &accesses));
        }
    }
    mem2reg::promote(function, context, &slots);
}

/// Each access of `object`, if all are at known places within it.
fn constant_accesses(function: &Function, object: Value) -> Option<Vec<Access>> {
    let size = function.as_alloca(object)?;
    let access_of = |(operand, kind): (Use, AddressUse)| {
        let inst = operand.inst();
        // Whatever is handed the address may reach any byte.
        matches!(kind, AddressUse::Read | AddressUse::Write).then_some(())?;
        let (base, at) = constant_offset(function, function.data(inst).accessed_address()?);
        let start = u32::try_from(at).ok()?;
        let end = start.checked_add(function.accessed_bytes(inst)?)?;
        let ty = function.accessed_type(inst);
        (base == object && u64::from(end) <= size).then_some(Access {
            inst,
            start,
            end,
            ty,
        })
    };
    address_uses(function, object).map(access_of).collect()
}

/// The cells in their order, if each fits in a register and no clear cuts one.
fn cells(accesses: &[Access]) -> Option<Vec<Cell>> {
    let mut typed: Vec<(Access, Type)> = accesses
        .iter()
        .filter_map(|&it| Some((it, it.ty?)))
        .collect();
    typed.sort_by_key(|(it, _)| it.start);
    let mut cells: Vec<Cell> = Vec::new();
    for (access, ty) in typed {
        match cells.last_mut().filter(|it| access.start < it.end) {
            Some(cell) => {
                cell.end = cell.end.max(access.end);
                cell.accesses.push(access);
            }
            None => cells.push(Cell {
                start: access.start,
                end: access.end,
                ty,
                accesses: vec![access],
            }),
        }
    }
    for cell in &mut cells {
        let size = Some(cell.end - cell.start).filter(|&it| it <= Type::I64.bytes())?;
        let mut types = cell.accesses.iter().filter_map(|it| it.ty);
        if types.clone().any(|it| it != cell.ty) || cell.ty.bytes() != size {
            // An address that is never converted can still be followed to its object.
            cell.ty = types
                .find(|&it| it == Type::Ptr)
                .unwrap_or(bytes::integer_of(size));
        }
    }
    let cuts = |at: u32| {
        let last = cells[..cells.partition_point(|it| it.start < at)].last();
        last.is_some_and(|it| at < it.end)
    };
    let mut clears = accesses.iter().filter(|it| it.ty.is_none());
    clears
        .all(|it| !cuts(it.start) && !cuts(it.end))
        .then_some(cells)
}

/// Sends each access to the variable of its cell, and returns those variables.
fn split(function: &mut Function, alloca: Inst, cells: &[Cell], accesses: &[Access]) -> Vec<Value> {
    let object = function.result(alloca).expect("an alloca has a result");
    let addresses = accesses
        .iter()
        .filter_map(|it| function.data(it.inst).accessed_address());
    let addresses: Vec<Value> = addresses.collect();
    let mut slots = Vec::new();
    for cell in cells {
        let slot = Builder::before(function, alloca).value(InstData::Alloca {
            element: cell.ty,
            count: 1,
        });
        function.name_value_after(slot, object);
        cell.accesses
            .iter()
            .for_each(|it| redirect(function, it, cell, slot));
        slots.push(slot);
    }
    for clear in accesses.iter().filter(|it| it.ty.is_none()) {
        let is_cleared = |(cell, _): &(&Cell, _)| (clear.start..clear.end).contains(&cell.start);
        for (cell, &slot) in cells.iter().zip(&slots).filter(is_cleared) {
            let zero = function.constant(Constant::zero(cell.ty));
            Builder::before(function, clear.inst).store(zero, slot);
        }
        function.remove_inst(clear.inst);
    }
    addresses
        .into_iter()
        .for_each(|address| remove_if_dead(function, address));
    slots
}

fn redirect(function: &mut Function, access: &Access, cell: &Cell, slot: Value) {
    if access.ty == Some(cell.ty) {
        return function.set_accessed_address(access.inst, slot);
    }
    let (data, offset) = (
        function.data(access.inst).clone(),
        access.start - cell.start,
    );
    let mut builder = Builder::before(function, access.inst);
    let old = builder.load(cell.ty, slot);
    match data {
        InstData::Store { value, .. } => {
            let new = bytes::insert(&mut builder, old, offset, value);
            builder.store(new, slot);
            function.remove_inst(access.inst);
        }
        InstData::Load { ty, .. } => {
            let part = bytes::extract(&mut builder, old, offset, ty);
            function.replace_with_value(access.inst, part);
        }
        _ => unreachable!("only loads and stores have a type"),
    }
}
