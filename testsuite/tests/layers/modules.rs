//! Reads a crate's tree of modules, and finds which module defines what a path names.
//!
//! The sources are read as tokens, so paths in macro calls count, and comments and strings do not.
//! A module under `#[cfg(test)]` is left out, since a test may use anything, and so is one that
//! `#[path]` borrows from another crate. A method that is called without a path is not seen.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// The words before the name of an item.
const DEFINERS: [&str; 7] = ["struct", "enum", "trait", "type", "fn", "const", "static"];
/// Re-exports are followed this far, which ends the search among globs that import each other.
const MAX_HOPS: usize = 8;

/// The segments of a path. Those of a module start below `crate`.
pub(crate) type Segments = Vec<String>;

#[derive(Default)]
struct Module {
    defined: BTreeSet<String>,
    /// What each `use` brings into scope, and from where.
    bindings: BTreeMap<String, Segments>,
    globs: Vec<Segments>,
    /// The paths in its code and its private `use`s. To re-export an item is not to use it.
    mentions: BTreeSet<Segments>,
}

/// What a path leads to.
enum Named {
    Module(Segments),
    /// An item that this module defines.
    Item(Segments),
    /// Something of another crate.
    Foreign,
}

/// One module's use of an item of another.
pub(crate) struct Import {
    pub(crate) user: Segments,
    pub(crate) definer: Segments,
    /// The last segment of the path that names the item.
    pub(crate) name: String,
}

#[derive(Default)]
pub(crate) struct Crate {
    modules: BTreeMap<Segments, Module>,
    /// The modules that have others in files below them.
    folders: BTreeSet<Segments>,
}

impl Crate {
    /// `root` is the crate's `lib.rs` or `main.rs`.
    pub(crate) fn read(root: &Path) -> Self {
        let mut whole = Self::default();
        let folder = root.parent().expect("a file is in a folder");
        whole.add_module(&[], tokens_of(root), folder);
        whole
    }

    pub(crate) fn is_folder(&self, module: &[String]) -> bool {
        self.folders.contains(module)
    }

    pub(crate) fn imports(&self) -> impl Iterator<Item = Import> {
        self.modules.iter().flat_map(move |(user, module)| {
            // A lone word that is also the name of a module is a variable.
            let paths = (module.mentions.iter())
                .filter(|it| it.len() > 1 || !self.modules.contains_key(&below(user, &it[0])));
            paths.filter_map(move |path| match self.resolve(user, path, MAX_HOPS)? {
                Named::Module(definer) | Named::Item(definer) => Some(Import {
                    user: user.clone(),
                    definer,
                    name: path.last()?.clone(),
                }),
                Named::Foreign => None,
            })
        })
    }

    /// What `path` names in the module `scope`.
    fn resolve(&self, scope: &[String], path: &[String], hops: usize) -> Option<Named> {
        let (first, rest) = path.split_first()?;
        let mut named = self.look_up(scope, first, hops)?;
        for segment in rest {
            let Named::Module(module) = named else { break };
            // What a module has, but neither defines nor imports, is made there by a macro.
            named = (self.look_up(&module, segment, hops)).unwrap_or(Named::Item(module));
        }
        Some(named)
    }

    fn look_up(&self, scope: &[String], name: &str, hops: usize) -> Option<Named> {
        let (module, child) = (&self.modules[scope], below(scope, name));
        let hops = hops.checked_sub(1)?;
        Some(match (name, module.bindings.get(name)) {
            ("crate", _) => Named::Module(Vec::new()),
            ("super", _) => Named::Module(scope.split_last()?.1.to_vec()),
            ("self", _) => Named::Module(scope.to_vec()),
            _ if self.modules.contains_key(&child) => Named::Module(child),
            _ if module.defined.contains(name) => Named::Item(scope.to_vec()),
            (_, Some(path)) => self.resolve(scope, path, hops).unwrap_or(Named::Foreign),
            (_, None) => {
                module
                    .globs
                    .iter()
                    .find_map(|glob| match self.resolve(scope, glob, hops)? {
                        Named::Module(from) => self.look_up(&from, name, hops),
                        Named::Item(_) | Named::Foreign => None,
                    })?
            }
        })
    }

    /// `folder` holds the files of the module's children.
    fn add_module(&mut self, path: &[String], tokens: TokenStream, folder: &Path) {
        let tokens: Vec<TokenTree> = tokens.into_iter().collect();
        let (mut module, mut code) = (Module::default(), Vec::new());
        let (mut rest, mut is_left_out) = (tokens.as_slice(), false);
        while let [first, after @ ..] = rest {
            rest = after;
            match (first.to_string().as_str(), after) {
                ("#", [attribute, ..]) => {
                    let attribute = attribute.to_string().replace(' ', "");
                    is_left_out |= attribute == "[cfg(test)]" || attribute.starts_with("[path=");
                }
                ("mod", [name, body, after @ ..]) => {
                    if !std::mem::take(&mut is_left_out) {
                        self.add_child(path, &name.to_string(), body, folder);
                    }
                    rest = after;
                    continue;
                }
                (";", _) => is_left_out = false,
                (word, [TokenTree::Ident(name), ..]) if DEFINERS.contains(&word) => {
                    module.defined.insert(name.to_string());
                    is_left_out = false;
                }
                _ => {}
            }
            code.push(first.clone());
        }
        module.scan(&code);
        self.modules.insert(path.to_vec(), module);
    }

    /// `body` is what follows `mod name`.
    fn add_child(&mut self, parent: &[String], name: &str, body: &TokenTree, folder: &Path) {
        let (file, folder) = (folder.join(format!("{name}.rs")), folder.join(name));
        let tokens = if let TokenTree::Group(inline) = body {
            inline.stream()
        } else {
            self.folders.insert(parent.to_vec());
            match file.exists() {
                true => tokens_of(&file),
                false => tokens_of(&folder.join("mod.rs")),
            }
        };
        self.add_module(&below(parent, name), tokens, &folder);
    }
}

impl Module {
    /// Notes the `use`s and the paths in `tokens`, at any depth.
    fn scan(&mut self, tokens: &[TokenTree]) {
        let mut at = 0;
        while let Some(token) = tokens.get(at) {
            let (before, rest) = tokens.split_at(at);
            at += 1;
            match token {
                // As in `pub(super)`.
                TokenTree::Group(_) if before.last().is_some_and(|it| is(it, "pub")) => {}
                TokenTree::Group(group) => self.scan(&Vec::from_iter(group.stream())),
                // `use<>` is a bound on a type.
                TokenTree::Ident(word) if word == "use" && !is(&rest[1], "<") => {
                    let end = rest.iter().position(|it| is(it, ";")).expect("a `;`");
                    let is_exported = before.iter().rev().take(2).any(|it| is(it, "pub"));
                    self.add_use(&[], &rest[1..end], is_exported);
                    at += end;
                }
                TokenTree::Ident(_) => {
                    let (path, after) = leading_path(rest);
                    at = tokens.len() - after.len();
                    if path.len() > 1 || !before.last().is_some_and(|it| is(it, ".")) {
                        self.mentions.insert(path);
                    }
                }
                _ => {}
            }
        }
    }

    fn add_use(&mut self, prefix: &[String], tree: &[TokenTree], is_exported: bool) {
        let (path, after) = leading_path(tree);
        let mut path = [prefix, &path].concat();
        path.pop_if(|it| it == "self");
        match after {
            [.., TokenTree::Group(list)] if list.delimiter() == Delimiter::Brace => {
                let list = Vec::from_iter(list.stream());
                for tree in list.split(|it| is(it, ",")).filter(|it| !it.is_empty()) {
                    self.add_use(&path, tree, is_exported);
                }
                return;
            }
            [.., last] if is(last, "*") => self.globs.push(path.clone()),
            _ => {
                let alias = after.last().map(TokenTree::to_string);
                let name = alias.or(path.last().cloned()).expect("a name");
                self.bindings.insert(name, path.clone());
            }
        }
        if !is_exported {
            self.mentions.insert(path);
        }
    }
}

/// The `a::b::c` that `tokens` start with, and what follows it.
fn leading_path(mut tokens: &[TokenTree]) -> (Segments, &[TokenTree]) {
    let mut path = Vec::new();
    while let [TokenTree::Ident(segment), rest @ ..] = tokens {
        path.push(segment.to_string());
        match rest {
            [one, two, after @ ..] if is(one, ":") && is(two, ":") => tokens = after,
            _ => return (path, rest),
        }
    }
    (path, tokens)
}

fn is(token: &TokenTree, text: &str) -> bool {
    !matches!(token, TokenTree::Group(_)) && token.to_string() == text
}

fn below(module: &[String], name: &str) -> Segments {
    [module, &[name.to_owned()]].concat()
}

fn tokens_of(file: &Path) -> TokenStream {
    let text = fs::read_to_string(file).unwrap_or_else(|it| panic!("{}: {it}", file.display()));
    text.parse().expect("the file is Rust")
}
