//! Orders functions so that those that run together lie together, and those that seldom run come last.
//!
//! This is call-chain clustering (Ottoni and Maher). From the hottest function down, each joins the cluster of its most
//! frequent caller, and the clusters are then sorted by their heat for each instruction. The heat is a profile's count,
//! or else flows down from the functions that unknown code calls.

use crate::mir::{Callee, Function, MachineModule, Names};
use cranelift_entity::SecondaryMap;
use sysyc_middle::ir::FuncId;

/// The instructions that fit in a small code cache. Within that much, order makes no difference.
const CACHED_INSTS: usize = 4096;
/// Keeps the estimate finite in a deep call graph.
const MAX_CALLS: f32 = 1e12;

/// Functions, by their old positions, that stay together.
struct Cluster {
    members: Vec<usize>,
    insts: usize,
    heat: f32,
}

/// How often a function is called, and from where most often.
#[derive(Clone, Copy, Default)]
struct Heat {
    calls: f32,
    main_caller: Option<(usize, f32)>,
}

/// Says whether any function moved.
pub(crate) fn run(machine: &mut MachineModule) -> bool {
    if machine.size() <= CACHED_INSTS {
        return false;
    }
    let (functions, heats) = (
        &machine.functions,
        heats(&machine.functions, &machine.names),
    );
    let single = |(position, function): (usize, &Function)| Cluster {
        members: vec![position],
        insts: function.insts().count(),
        heat: heats[function.id].calls,
    };
    let mut clusters: Vec<Cluster> = functions.iter().enumerate().map(single).collect();
    let mut cluster_of: Vec<usize> = (0..functions.len()).collect();
    let mut hottest_first = cluster_of.clone();
    hottest_first.sort_by(|&a, &b| clusters[b].heat.total_cmp(&clusters[a].heat));
    for position in hottest_first {
        let caller = heats[functions[position].id]
            .main_caller
            .filter(|it| it.1 > 0.0);
        let (own, Some(host)) = (cluster_of[position], caller.map(|it| cluster_of[it.0])) else {
            continue;
        };
        if own != host && clusters[own].insts + clusters[host].insts <= CACHED_INSTS {
            let members = std::mem::take(&mut clusters[own].members);
            members.iter().for_each(|&it| cluster_of[it] = host);
            clusters[host].members.extend(members);
            clusters[host].insts += clusters[own].insts;
            clusters[host].heat += clusters[own].heat;
        }
    }
    let density = |it: &Cluster| it.heat / it.insts as f32;
    clusters.sort_by(|a, b| density(b).total_cmp(&density(a)));

    let order: Vec<usize> = clusters.into_iter().flat_map(|it| it.members).collect();
    let mut old: Vec<Option<Function>> = machine.functions.drain(..).map(Some).collect();
    machine
        .functions
        .extend(order.iter().filter_map(|&it| old[it].take()));
    !order.is_sorted()
}

/// `functions` has callees before their callers.
fn heats(functions: &[Function], names: &Names) -> SecondaryMap<FuncId, Heat> {
    let mut heats: SecondaryMap<FuncId, Heat> = SecondaryMap::new();
    for (position, function) in functions.iter().enumerate().rev() {
        let (name, heat) = (names.function(function.id), &mut heats[function.id]);
        let has_other_callers = name.is_linked || heat.main_caller.is_none();
        let estimate = (heat.calls + f32::from(has_other_callers)).min(MAX_CALLS);
        heat.calls = name.attributes.entry_count.map_or(estimate, |it| it as f32);
        let calls = heat.calls;
        for (_, data) in function.iter() {
            for site in data.insts.iter().filter_map(|it| function.call_site(it)) {
                let Callee::Function(callee) = site.callee else {
                    continue;
                };
                let (heat, weight) = (&mut heats[callee], calls * data.frequency);
                if names.function(callee).attributes.entry_count.is_none() {
                    heat.calls += weight;
                }
                if heat.main_caller.is_none_or(|it| it.1 < weight) {
                    heat.main_caller = Some((position, weight));
                }
            }
        }
    }
    heats
}
