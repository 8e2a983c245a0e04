//! The files that a command reads and writes, and the guard that keeps it from losing one.
//!
//! Before any work, each output is compared with every input and every other output. Paths are
//! compared by the file that they lead to, which need not exist yet.

use std::path::{Path, PathBuf};

use super::{Arguments, Task};
use crate::runtime::STANDARD_INPUT;

/// What a command uses a file for, where that allows an output to replace it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Other,
    /// Saved results, which `bench --save` may renew.
    Results,
    /// A profile, which `profile --save` and `run --record` may renew.
    Profile,
}

/// The files that a command line names. Those of its programs are given to [`Files::check`].
#[derive(Clone)]
pub(crate) struct Files {
    inputs: Vec<(PathBuf, Role)>,
    outputs: Vec<(PathBuf, Role)>,
    /// A profile, or a folder of them.
    profiles: Option<PathBuf>,
}

impl Files {
    /// `product` is the file that `-o` names or implies.
    pub(crate) fn of(arguments: &Arguments, product: Option<&Path>) -> Self {
        let (shared, product) = (&arguments.shared, product.map(Path::to_owned));
        let stdin = Some(PathBuf::from(STANDARD_INPUT));
        let mut outputs = vec![(&product, Role::Other)];
        let mut inputs = vec![
            (&shared.linking.runtime, Role::Other),
            (&shared.linking.linker, Role::Other),
            (&shared.optimisation.profile_use, Role::Profile),
            (&stdin, Role::Other),
        ];
        match &arguments.task {
            Task::Compile | Task::Cc(_) | Task::Bisect(_) => {}
            Task::Run(run) => outputs.push((&run.record, Role::Profile)),
            Task::Test(test) => outputs.push((&test.junit, Role::Other)),
            Task::Bench(bench) => {
                outputs.extend([(&bench.save, Role::Results), (&bench.html, Role::Other)]);
                inputs.push((&bench.baseline, Role::Results));
            }
            Task::Profile(profile) => {
                outputs.push((&profile.save, Role::Profile));
                inputs.push((&profile.input, Role::Other));
            }
        }
        let given = |(path, role): (&Option<PathBuf>, Role)| Some((path.clone()?, role));
        Self {
            inputs: inputs.into_iter().filter_map(given).collect(),
            outputs: outputs.into_iter().filter_map(given).collect(),
            profiles: shared.optimisation.profile_use.clone(),
        }
    }

    /// The same inputs, with these outputs.
    pub(crate) fn writing<'a>(&self, outputs: impl Iterator<Item = &'a Path>) -> Self {
        Self {
            outputs: outputs.map(|it| (it.to_owned(), Role::Other)).collect(),
            ..self.clone()
        }
    }

    /// Checks that no output would replace another, an input, one of `sources` or its profile, or
    /// one of `data`.
    pub(crate) fn check(&self, sources: &[&Path], data: &[PathBuf]) -> Result<(), clap::Error> {
        let refuse =
            |what, path: &Path| Err(Arguments::error(format!("{what}, {}", path.display())));
        let mut outputs: Vec<(PathBuf, Role)> = Vec::new();
        for (path, role) in &self.outputs {
            let Some(file) = file_at(path) else { continue };
            if outputs.iter().any(|(other, _)| *other == file) {
                return refuse("one output would overwrite another", path);
            }
            outputs.push((file, *role));
        }
        // What is not there yet is no input that could be read.
        if sources.is_empty() {
            outputs.retain(|(file, _)| file.exists());
        }
        if outputs.is_empty() {
            return Ok(());
        }
        let mut inputs = self.inputs.clone();
        // There may be many headers, and a size is quicker to find than a canonical path.
        let size = |path: &Path| path.metadata().ok().map(|it| it.len());
        let sizes: Vec<Option<u64>> = outputs.iter().map(|it| size(&it.0)).collect();
        let data = data.iter().filter(|it| sizes.contains(&size(it)));
        inputs.extend(data.map(|it| (it.clone(), Role::Other)));
        for &source in sources {
            let profile = self
                .profiles
                .as_deref()
                .map(|it| profile_of(Some(source), it));
            inputs.push((source.to_owned(), Role::Other));
            inputs.extend(profile.map(|it| (it, Role::Profile)));
        }
        for (path, role) in inputs {
            let file = file_at(&path);
            let output = outputs.iter().find(|(it, _)| Some(it) == file.as_ref());
            if output.is_some_and(|&(_, written)| role == Role::Other || role != written) {
                return refuse("the output would overwrite the input", &path);
            }
        }
        Ok(())
    }
}

/// The profile that `--profile-use=PLACE` means for the program at `source`.
pub(crate) fn profile_of(source: Option<&Path>, place: &Path) -> PathBuf {
    match source.and_then(Path::file_name) {
        Some(name) if place.is_dir() => place.join(Path::new(name).with_extension("profile")),
        _ => place.to_owned(),
    }
}

/// Whether writing to one path would replace what the other holds.
pub(crate) fn is_same_file(one: &Path, other: &Path) -> bool {
    file_at(one).is_some_and(|file| Some(file) == file_at(other))
}

/// The canonical path of the file that is at `path`, or would be made there. A device or a pipe has
/// none, since writing to it loses nothing.
fn file_at(path: &Path) -> Option<PathBuf> {
    if let Ok(metadata) = path.metadata() {
        return metadata.is_file().then(|| path.canonicalize().ok())?;
    }
    let path = std::path::absolute(path).ok()?;
    Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
}
