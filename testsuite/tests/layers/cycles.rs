//! Finds the parts of a folder that import each other.
//!
//! The parts of a folder are its files, `mod.rs` among them, and the folders in it, each taken whole.
//! An import is an edge between two parts of the innermost folder that holds both its ends.

use std::collections::{BTreeMap, BTreeSet};

use crate::modules::{Crate, Import, Segments};

/// Which cycles are faults.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Rule {
    /// Those at the top of the crate, and those through a folder. The files of one folder may
    /// describe one thing between them, as an instruction and its function do.
    Folders,
    /// All.
    Files,
}

/// From each part to those that it imports, with the first import as an example. The part that is
/// the folder's own file has the folder's path.
type Edges = BTreeMap<Segments, BTreeMap<Segments, Import>>;

/// A description of each strongly connected set of parts that breaks `rule`.
pub(crate) fn cycles(code: &Crate, rule: Rule) -> Vec<String> {
    let mut folders: BTreeMap<Segments, Edges> = BTreeMap::new();
    for import in code.imports().filter(|it| it.user != it.definer) {
        let pairs = import.user.iter().zip(&import.definer);
        let depth = pairs.take_while(|(one, other)| one == other).count();
        let part = |module: &[String]| module[..module.len().min(depth + 1)].to_vec();
        let edges = folders.entry(import.user[..depth].to_vec()).or_default();
        let targets = edges.entry(part(&import.user)).or_default();
        targets.entry(part(&import.definer)).or_insert(import);
    }
    let mut found = Vec::new();
    for (folder, edges) in folders.iter().filter(|(it, _)| code.is_folder(it)) {
        let cycles: BTreeSet<_> = edges.keys().map(|it| cycle_through(it, edges)).collect();
        for cycle in cycles.iter().filter(|it| !it.is_empty()) {
            let has_folder = cycle.iter().any(|&it| it != folder && code.is_folder(it));
            if rule == Rule::Files || folder.is_empty() || has_folder {
                found.push(describe(cycle, edges));
            }
        }
    }
    found
}

/// The parts that `part` reaches and is reached from.
fn cycle_through<'a>(part: &'a Segments, edges: &'a Edges) -> BTreeSet<&'a Segments> {
    let mut cycle = reached_from(part, edges);
    cycle.retain(|it| reached_from(it, edges).contains(part));
    cycle
}

fn reached_from<'a>(part: &'a Segments, edges: &'a Edges) -> BTreeSet<&'a Segments> {
    let (mut reached, mut work) = (BTreeSet::new(), vec![part]);
    while let Some(part) = work.pop() {
        let targets = edges.get(part).into_iter().flat_map(BTreeMap::keys);
        work.extend(targets.filter(|&it| reached.insert(it)));
    }
    reached
}

/// The parts on one line, and below it an import for each edge between them.
fn describe(cycle: &BTreeSet<&Segments>, edges: &Edges) -> String {
    let parts: Vec<String> = cycle.iter().map(|it| name(it)).collect();
    let inner = (cycle.iter().flat_map(|&it| &edges[it])).filter(|(to, _)| cycle.contains(to));
    let lines = inner.map(|(_, it)| {
        let (user, definer) = (name(&it.user), name(&it.definer));
        format!("\n  {user} uses `{}` of {definer}", it.name)
    });
    parts.join(", ") + &lines.collect::<String>()
}

fn name(module: &[String]) -> String {
    match module {
        [] => "crate".to_owned(),
        _ => module.join("::"),
    }
}
