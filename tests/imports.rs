//! The modules of `src/` import each other in one direction only. A module and its own parts may import each other.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use syn::visit::{self, Visit};
use syn::{Item, UseTree};

type Names = Vec<String>;

#[derive(Default)]
struct Module {
    /// Every path that it names, as written. A glob ends in `*`.
    paths: Vec<Names>,
    defines: BTreeSet<String>,
}

impl Module {
    fn add_use(&mut self, tree: &UseTree, prefix: Names) {
        let with = |name: &dyn ToString| [&prefix[..], &[name.to_string()]].concat();
        match tree {
            UseTree::Path(path) => self.add_use(&path.tree, with(&path.ident)),
            UseTree::Group(group) => group.items.iter().for_each(|tree| self.add_use(tree, prefix.clone())),
            UseTree::Name(name) => self.paths.push(with(&name.ident)),
            UseTree::Rename(name) => self.paths.push(with(&name.ident)),
            UseTree::Glob(_) => self.paths.push(with(&"*")),
        }
    }
}

impl Visit<'_> for Module {
    fn visit_item(&mut self, item: &Item) {
        match item {
            Item::Use(item) => return self.add_use(&item.tree, Vec::new()),
            Item::Mod(item) if item.ident == "tests" => return,
            Item::Struct(syn::ItemStruct { ident, .. })
            | Item::Enum(syn::ItemEnum { ident, .. })
            | Item::Const(syn::ItemConst { ident, .. })
            | Item::Type(syn::ItemType { ident, .. })
            | Item::Trait(syn::ItemTrait { ident, .. })
            | Item::Fn(syn::ItemFn { sig: syn::Signature { ident, .. }, .. }) => {
                self.defines.insert(ident.to_string());
            }
            _ => {}
        }
        visit::visit_item(self, item);
    }

    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        self.paths.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        visit::visit_path(self, path);
    }
}

fn read(path: &Path, name: Names, modules: &mut BTreeMap<Names, Module>) {
    for entry in path.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let stem = entry.file_stem().unwrap().to_str().unwrap();
        let own = if matches!(stem, "mod" | "lib") { name.clone() } else { [&name[..], &[stem.into()]].concat() };
        if matches!(stem, "tests" | "testing") {
            continue;
        } else if entry.is_dir() {
            read(&entry, own, modules);
        } else if entry.extension().is_some_and(|extension| extension == "rs") {
            let file = syn::parse_file(&std::fs::read_to_string(&entry).unwrap()).unwrap();
            modules.entry(own).or_default().visit_file(&file);
        }
    }
}

/// The module that defines what `path` names, following re-exports. `None` for a path outside the crate.
fn resolve(modules: &BTreeMap<Names, Module>, from: &Names, path: &[String]) -> Option<Names> {
    let mut module = from.clone();
    for (index, name) in path.iter().enumerate() {
        let part = [&module[..], std::slice::from_ref(name)].concat();
        match name.as_str() {
            "crate" => module.clear(),
            "super" => drop(module.pop()),
            "self" => {}
            _ if modules.contains_key(&part) => module = part,
            _ if index == 0 => return None,
            _ => {
                let is_down = |to: &Names| to.len() > module.len() && to.starts_with(&module);
                let exports =
                    modules[&module].paths.iter().filter(|it| it.len() > 1 && it[0] != "crate" && it[0] != "super");
                let mut sources = exports.filter_map(|export| match export.last()? {
                    last if last == name => resolve(modules, &module, export),
                    last if last == "*" => resolve(modules, &module, &export[..export.len() - 1])
                        .filter(|it| modules[it].defines.contains(name)),
                    _ => None,
                });
                return Some(sources.find(is_down).unwrap_or(module.clone()));
            }
        }
    }
    Some(module)
}

/// Gives the modules that lie on a loop among their siblings, or lead to one.
fn modules_in_loops(modules: &BTreeMap<Names, Module>) -> Vec<String> {
    let mut imports = BTreeSet::new();
    for (from, module) in modules {
        for to in module.paths.iter().filter_map(|path| resolve(modules, from, path)) {
            if let Some(depth) = std::iter::zip(from, &to).position(|(from, to)| from != to) {
                imports.insert((from[..=depth].join("::"), to[..=depth].join("::")));
            }
        }
    }
    while let Some(leaf) = imports.iter().find(|(_, to)| imports.iter().all(|(from, _)| from != to)).cloned() {
        imports.remove(&leaf);
    }
    imports.into_iter().map(|(from, to)| format!("{from} -> {to}")).collect()
}

#[test]
fn the_library_has_no_import_loop() {
    let mut modules = BTreeMap::new();
    read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), Vec::new(), &mut modules);
    assert!(modules.len() > 100);
    assert_eq!(modules_in_loops(&modules), [""; 0]);
}

#[test]
fn a_loop_through_a_re_export_is_found() {
    let sources = [("", "pub use b::*;"), ("a", "use super::B; pub struct A;"), ("b", "pub struct B(crate::a::A);")];
    let modules = sources.map(|(name, text)| {
        let mut module = Module::default();
        module.visit_file(&syn::parse_file(text).unwrap());
        (name.split_terminator("::").map(String::from).collect(), module)
    });
    assert_eq!(modules_in_loops(&modules.into()), ["a -> b", "b -> a"]);
}
