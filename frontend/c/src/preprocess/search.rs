//! Finds the file that an `#include` names, in gcc's order, with our own headers built in.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::options::SearchPath;

macro_rules! built_in {
    ($($name:literal),* $(,)?) => {
        [$(($name, include_str!(concat!("../../include/", $name)))),*]
    };
}

/// The headers that belong to a compiler and not to a C library.
const BUILT_IN: [(&str, &str); 10] = built_in![
    "float.h",
    "iso646.h",
    "limits.h",
    "stdalign.h",
    "stdarg.h",
    "stdatomic.h",
    "stdbool.h",
    "stddef.h",
    "stdint.h",
    "stdnoreturn.h",
];

/// What an `#include` asks for.
pub(super) struct Request {
    pub(super) name: String,
    /// Whether it is in `"..."`, and not in `<...>`.
    pub(super) is_quoted: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Location {
    Disk(PathBuf),
    BuiltIn {
        name: &'static str,
        text: &'static str,
    },
}

/// A file, and how it was found.
#[derive(Clone)]
pub(super) struct Found {
    pub(super) location: Location,
    pub(super) is_system: bool,
    /// The index of the first place that an `#include_next` in it searches.
    next_place: Option<usize>,
}

impl Found {
    /// A file that was not searched for.
    pub(super) fn at(path: PathBuf) -> Self {
        Self {
            location: Location::Disk(path),
            is_system: false,
            next_place: None,
        }
    }
}

enum Place {
    User(PathBuf),
    System(PathBuf),
    BuiltIn,
}

pub(super) struct Search {
    places: Vec<Place>,
    /// The index of the first place for `<...>`.
    first_angled: usize,
}

impl Search {
    pub(super) fn new(path: &SearchPath) -> Self {
        // A folder counts once, or `#include_next` would find a header again. One that is named
        // both with `-I` and as the system's keeps its place among the system's.
        let mut seen = FxHashSet::default();
        let mut fresh = |folders: &[PathBuf], place: fn(PathBuf) -> Place| -> Vec<Place> {
            let is_fresh = |it: &&PathBuf| it.canonicalize().is_ok_and(|it| seen.insert(it));
            folders
                .iter()
                .filter(is_fresh)
                .cloned()
                .map(place)
                .collect()
        };
        let system = fresh(&path.system, Place::System);
        let library = fresh(&path.library, Place::System);
        let mut places: Vec<Place> = path.quoted.iter().cloned().map(Place::User).collect();
        places.extend(fresh(&path.user, Place::User));
        places.extend(system);
        places.extend((!path.omits_built_in).then_some(Place::BuiltIn));
        places.extend(library);
        Self {
            places,
            first_angled: path.quoted.len(),
        }
    }

    /// The file for an `#include` in `includer`, or for an `#include_next` if `is_next`.
    pub(super) fn find(&self, request: &Request, includer: &Found, is_next: bool) -> Option<Found> {
        let name = Path::new(&request.name);
        if name.is_absolute() {
            return name.is_file().then(|| Found::at(name.to_owned()));
        }
        let first = match includer.next_place.filter(|_| is_next) {
            Some(next) => next,
            None if !request.is_quoted => self.first_angled,
            None => match beside(includer, name) {
                Some(found) => return Some(found),
                None => 0,
            },
        };
        let mut places = self.places.iter().enumerate().skip(first);
        places.find_map(|(index, place)| {
            let location = match place {
                Place::User(folder) | Place::System(folder) => on_disk(folder, name)?,
                Place::BuiltIn => {
                    let &(name, text) = BUILT_IN.iter().find(|it| it.0 == request.name)?;
                    Location::BuiltIn { name, text }
                }
            };
            Some(Found {
                location,
                is_system: includer.is_system || !matches!(place, Place::User(_)),
                next_place: Some(index + 1),
            })
        })
    }
}

fn beside(includer: &Found, name: &Path) -> Option<Found> {
    let Location::Disk(path) = &includer.location else {
        return None;
    };
    Some(Found {
        location: on_disk(path.parent()?, name)?,
        is_system: includer.is_system,
        next_place: Some(0),
    })
}

fn on_disk(folder: &Path, name: &Path) -> Option<Location> {
    let path = folder.join(name);
    path.is_file().then_some(Location::Disk(path))
}
