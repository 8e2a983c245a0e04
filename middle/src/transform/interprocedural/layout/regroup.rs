//! `array-regroup`: interleaves global arrays that are reached by the same scattered subscripts.
//!
//! `key[n]`, `left[n]` and `right[n]` are the fields of one record, yet each takes a line of the cache. As one array of
//! records they take one line, and one address (after Ding and Kennedy). An array qualifies if its address is only ever
//! subscripted and accessed on the spot, or walked by vectors, whose strides then grow.
//! The analyses then see one object where there were several, so this runs late.

use super::extent_at;
use crate::analysis::{CallGraph, Polynomial};
use crate::ir::{
    AddressUse, BinaryOp, Builder, Constant, Contents, FuncId, Function, Global, GlobalId, Inst,
    InstData, MAX_OBJECT_BYTES, Module, Symbol, Type, Value,
};
use crate::pass::ModuleContext;
use crate::transform::interprocedural::hotness::hotness;
use crate::transform::support::bytes::integer_of;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// The most fields of a record.
const MAX_FIELDS: usize = 4;
/// The share of its misses that each array must have in common with a group to join it. The rest get more likely,
/// since the array then takes more room.
const MIN_COMMON: f32 = 0.4;
/// The most arrays at one subscript that are compared pair by pair.
const MAX_COMPARED: usize = 16;
/// How many iterations of a scalar loop one strip of vectors is taken for.
const LANES: f32 = 8.0;

/// How a qualifying array is used.
#[derive(Default)]
struct Usage {
    /// The `elem`s and `ptradd`s on it, and the accesses to its very start.
    sites: Vec<(FuncId, Inst)>,
    /// The lines that it is expected to touch, were it one field of the largest record.
    misses: f32,
}

pub(crate) fn run(module: &mut Module, context: &mut ModuleContext<'_>) {
    let mut arrays = candidates(module, context.target().cache_bytes().into());
    if arrays.len() < 2 {
        return;
    }
    let common = weigh(module, context, &mut arrays);
    let mut pairs: Vec<([GlobalId; 2], f32)> = common.into_iter().collect();
    pairs.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut groups: Vec<Vec<GlobalId>> = Vec::new();
    let mut group_of: FxHashMap<GlobalId, usize> = FxHashMap::default();
    for (pair, shared) in pairs {
        let pays = pair
            .iter()
            .all(|it| shared >= MIN_COMMON * arrays[it].misses);
        let (group, new) = match pair.map(|it| group_of.get(&it).copied()) {
            _ if !pays || shape(module.global(pair[0])) != shape(module.global(pair[1])) => {
                continue;
            }
            [Some(_), Some(_)] => continue,
            [Some(group), None] => (group, pair[1]),
            [None, Some(group)] => (group, pair[0]),
            [None, None] => {
                group_of.insert(pair[0], groups.len());
                groups.push(vec![pair[0]]);
                (groups.len() - 1, pair[1])
            }
        };
        if groups[group].len() < MAX_FIELDS {
            groups[group].push(new);
            group_of.insert(new, group);
        }
    }
    for group in groups {
        interleave(module, context, &group, &arrays);
    }
}

/// The size and the number of the elements of a flat array.
fn shape(global: &Global) -> Option<(u32, u32)> {
    match global.contents {
        Contents::Elements { ty, count, .. } => Some((ty.bytes(), count)),
        _ => None,
    }
}

/// The arrays that crowd a cache of `cache_bytes`, and whose every use is in plain sight.
fn candidates(module: &Module, cache_bytes: u64) -> BTreeMap<GlobalId, Usage> {
    let is_large = |it: &Global| shape(it).is_some() && it.size() >= cache_bytes;
    let is_plain = |it: &Global| !it.thread_local && it.attributes == Default::default();
    let large = module
        .globals()
        .filter(|it| is_large(it.1) && is_plain(it.1));
    let mut arrays: BTreeMap<GlobalId, Usage> = large.map(|it| (it.0, Usage::default())).collect();
    // The linker or a table may hand an address to code that knows the old layout.
    for symbol in module
        .roots()
        .chain(module.globals().flat_map(|it| it.1.references()))
    {
        if let Symbol::Global(id) = symbol {
            arrays.remove(&id);
        }
    }
    let bodies = module
        .bodies()
        .take(if arrays.len() < 2 { 0 } else { usize::MAX });
    for (id, body) in bodies {
        for (address, global) in body
            .values()
            .filter_map(|it| Some((it, body.as_global(it)?)))
        {
            let Some(usage) = arrays.get_mut(&global) else {
                continue;
            };
            usage.sites.extend(body.users(address).map(|it| (id, it)));
            if !shape(module.global(global))
                .is_some_and(|it| keeps_to_elements(body, address, it.0, true))
            {
                arrays.remove(&global);
            }
        }
    }
    arrays
}

/// Whether `address` only serves to access whole elements of `bytes`, itself or, if it `is_array`, after one subscript.
fn keeps_to_elements(body: &Function, address: Value, bytes: u32, is_array: bool) -> bool {
    body.uses(address)
        .iter()
        .all(|operand| match *body.data(operand.inst()) {
            InstData::PtrAdd { .. } | InstData::Vector { .. } => {
                is_array && walks_elements(body, operand.inst(), bytes)
            }
            InstData::Elem { stride, .. } => {
                let element = body
                    .result(operand.inst())
                    .filter(|_| is_array && stride == bytes);
                element.is_some_and(|it| keeps_to_elements(body, it, bytes, false))
            }
            ref data => {
                matches!(
                    data.address_use(operand.position()),
                    AddressUse::Read | AddressUse::Write
                ) && body.accessed_type(operand.inst()).map(Type::bytes) == Some(bytes)
            }
        })
}

/// Whether `inst` is a vector access to whole elements of `bytes` at a stride, or moves an address by
/// whole elements for such accesses alone.
fn walks_elements(body: &Function, inst: Inst, bytes: u32) -> bool {
    let is_whole = |distance| {
        body.type_of(distance) == Type::I64
            && Polynomial::modulo(body, distance, Type::I32, &|_| true).trailing_zeros()
                >= bytes.ilog2()
    };
    match (body.data(inst), body.result(inst)) {
        (&InstData::PtrAdd { base, offset }, Some(address)) => {
            // A vector loop makes an address in at most two steps.
            let is_last = body.as_global(base).is_none();
            let walks = |user| {
                (body.data(user).is_vector() || !is_last) && walks_elements(body, user, bytes)
            };
            is_whole(offset) && body.users(address).all(walks)
        }
        (InstData::Vector { operands, .. }, _) => {
            is_whole(operands[2]) && body.lane_types(inst).next().map(Type::bytes) == Some(bytes)
        }
        _ => false,
    }
}

/// Estimates the misses of each array, and gives those that each pair has at one scattered subscript.
fn weigh(
    module: &Module,
    context: &mut ModuleContext<'_>,
    arrays: &mut BTreeMap<GlobalId, Usage>,
) -> BTreeMap<[GlobalId; 2], f32> {
    let calls = hotness(module, &CallGraph::new(module), context);
    let line = context.target().line_bytes() as f32;
    let mut by_index: BTreeMap<(FuncId, Value), BTreeMap<GlobalId, f32>> = BTreeMap::new();
    for (&global, usage) in arrays.iter_mut() {
        for &(id, site) in &usage.sites {
            let Some(body) = module.body(id) else {
                continue;
            };
            let (context, block) = (&mut context.function(module, id), body.block_of(site));
            let runs = calls[id] * context.frequencies(body).block(block);
            let (index, stride) = match (body.data(site), shape(module.global(global))) {
                (&InstData::Elem { index, stride, .. }, _) => (index, stride),
                (InstData::PtrAdd { .. } | InstData::Vector { .. }, Some((bytes, _))) => {
                    usage.misses += runs * LANES * (MAX_FIELDS as f32 * bytes as f32 / line);
                    continue;
                }
                _ => continue,
            };
            let is_counter = |atom| {
                let phi = body.def_data(atom).filter(|it| it.is_phi());
                phi.is_some_and(|it| it.operands().any(|next| body.is_step_from(next, atom)))
            };
            if Polynomial::of(body, index).atoms().all(is_counter) {
                usage.misses += runs * (MAX_FIELDS as f32 * stride as f32 / line);
            } else {
                let most = by_index
                    .entry((id, index))
                    .or_default()
                    .entry(global)
                    .or_default();
                *most = runs.max(*most);
            }
        }
    }
    let mut common: BTreeMap<[GlobalId; 2], f32> = BTreeMap::new();
    for together in by_index.values() {
        for (position, (&global, &runs)) in together.iter().enumerate() {
            arrays.entry(global).or_default().misses += runs;
            for (&other, &other_runs) in together.iter().take(position.min(MAX_COMPARED)) {
                *common.entry([other, global]).or_default() += runs.min(other_runs);
            }
        }
    }
    common
}

fn interleave(
    module: &mut Module,
    context: &mut ModuleContext<'_>,
    group: &[GlobalId],
    arrays: &BTreeMap<GlobalId, Usage>,
) -> Option<()> {
    let (bytes, count) = shape(module.global(group[0]))?;
    // A record whose size is a power of two is found by a shift, and straddles no line.
    let fields = group.len().next_power_of_two() as u32;
    let [old, new] =
        [group.len() as u32, fields].map(|it| u64::from(it * bytes) * u64::from(count));
    (new <= MAX_OBJECT_BYTES && new - old <= module.spare_bytes()).then_some(())?;
    let (ty, mut all) = (integer_of(bytes), Vec::new());
    for (field, &id) in (0..).zip(group) {
        if let Contents::Elements { values, .. } = &module.global(id).contents {
            all.extend(
                values
                    .iter()
                    .map(|&(at, value)| (at * fields + field, Constant::new(ty, value.signed()))),
            );
        }
    }
    let names: Vec<&str> = group.iter().map(|&it| module.global_name(it)).collect();
    let (name, listed) = (names.join("."), names.join("`, `"));
    let &(id, site) = arrays[&group[0]].sites.first()?;
    let span = module.body(id)?.span(site);
    (context.function(module, id)).applied(
        span,
        format_args!("`{listed}` interleaved, since they are used together"),
    );
    context.count("arrays interleaved", group.len());

    let mut records = Global::variable(ty, count * fields, all);
    records.constant = group.iter().all(|&it| module.global(it).constant);
    let records = module.add_global(&name, records);
    for (field, &global) in (0..).zip(group) {
        for &(id, site) in &arrays[&global].sites {
            redirect(module.body_mut(id)?, site, records, [field, fields], bytes);
        }
        module.remove_global(global);
    }
    Some(())
}

/// Sends `site` to `field` among the `fields` of `records`.
fn redirect(
    function: &mut Function,
    site: Inst,
    records: GlobalId,
    [field, fields]: [u32; 2],
    bytes: u32,
) {
    let (data, mut builder) = (function.data(site).clone(), Builder::before(function, site));
    let (mut record, field) = (
        builder.global_address(records),
        builder.constant(field as i32),
    );
    if let InstData::Elem { index, extent, .. } = data {
        let stride = fields * bytes;
        record = builder.elem(record, index, stride, extent_at(stride, extent));
    }
    let address = builder.elem(record, field, bytes, Some(fields));
    match data {
        InstData::Elem { .. } => function.replace_with_value(site, address),
        InstData::PtrAdd { .. } | InstData::Vector { .. } => {
            stretch(function, site, address, fields)
        }
        _ => function.set_accessed_address(site, address),
    }
}

/// Makes what [`walks_elements`] accepts start from `base`, with all its distances `factor` times as long.
fn stretch(function: &mut Function, inst: Inst, base: Value, factor: u32) {
    let position = usize::from(function.data(inst).is_vector());
    if let Some(distance) = function.data(inst).operand(position + 1) {
        let distance =
            Builder::before(function, inst).binary_with(BinaryOp::Mul, distance, factor.into());
        function.set_operand(inst, position + 1, distance);
    }
    function.set_operand(inst, position, base);
    if let Some(address) = function
        .result(inst)
        .filter(|&it| function.type_of(it) == Type::Ptr)
    {
        for user in Vec::from_iter(function.users(address)) {
            stretch(function, user, address, factor);
        }
    }
}
