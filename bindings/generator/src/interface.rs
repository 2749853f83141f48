//! The public items of src/abi and src/ffi, as other languages see them.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use heck::ToLowerCamelCase;
use syn::{Attribute, Expr, ExprLit, Ident, Item, ItemConst, Lit, Type, Visibility, parse_quote};

const PREFIXES: [&str; 3] = ["FNA3D_", "FNAVK_", "MOJOSHADER_"];

pub fn read(folders: &[&str]) -> Result<Vec<Item>> {
    let (mut paths, mut items) = (Vec::new(), Vec::new());
    folders.iter().try_for_each(|folder| list_sources(Path::new(folder), &mut paths))?;
    // By name first, so that moving a file to another folder does not reorder the headers.
    paths.sort_by_key(|path| (path.file_name().map(ToOwned::to_owned), path.clone()));
    for path in paths {
        let file = syn::parse_file(&fs::read_to_string(&path)?).with_context(|| path.display().to_string())?;
        let is_public = |item: &Item| PREFIXES.iter().any(|prefix| name(item).starts_with(prefix));
        items.extend(file.items.into_iter().filter(is_public));
    }
    gather_enums(&mut items);
    for item in &mut items {
        if let Item::Fn(function) = item {
            function.attrs = for_hosts(&function.attrs);
        }
    }
    Ok(items)
}

fn list_sources(folder: &Path, paths: &mut Vec<PathBuf>) -> Result<()> {
    for entry in fs::read_dir(folder).with_context(|| format!("cannot list {}", folder.display()))? {
        let path = entry?.path();
        if path.is_dir() {
            list_sources(&path, paths)?;
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            paths.push(path);
        }
    }
    Ok(())
}

/// Empty unless the item is public.
pub fn name(item: &Item) -> String {
    let (visibility, name) = match item {
        Item::Const(item) => (&item.vis, &item.ident),
        Item::Enum(item) => (&item.vis, &item.ident),
        Item::Fn(item) => (&item.vis, &item.sig.ident),
        Item::Struct(item) => (&item.vis, &item.ident),
        Item::Type(item) => (&item.vis, &item.ident),
        Item::Union(item) => (&item.vis, &item.ident),
        _ => return String::new(),
    };
    if matches!(visibility, Visibility::Public(_)) { name.to_string() } else { String::new() }
}

/// A host can pass any number for an enum, so Rust has an integer type and constants where others have an enum.
fn gather_enums(items: &mut Vec<Item>) {
    let is_of = |constant: &ItemConst, name: &Ident| matches!(&*constant.ty, Type::Path(ty) if ty.path.is_ident(name));
    let constants = items.extract_if(.., |item| matches!(item, Item::Const(_)));
    let mut constants: Vec<ItemConst> = constants.map(|item| parse_quote!(#item)).collect();
    for item in items.iter_mut() {
        let Item::Type(syn::ItemType { attrs, ident, .. }) = item else { continue };
        // A pass can set states that have no constant, and in C++ an enum cannot hold those.
        if ident.to_string().ends_with("StateType") {
            continue;
        }
        let variants: Vec<syn::Variant> = constants
            .extract_if(.., |constant| is_of(constant, ident))
            .map(|ItemConst { attrs, ident, expr, .. }| parse_quote!(#(#attrs)* #ident = #expr))
            .collect();
        if !variants.is_empty() {
            *item = parse_quote!(#(#attrs)* #[repr(C)] pub enum #ident { #(#variants),* });
        }
    }
    items.extend(constants.into_iter().map(Item::Const));
}

pub fn doc_lines(attributes: &[Attribute]) -> Vec<String> {
    let line = |attribute: &Attribute| match &attribute.meta.require_name_value().ok()?.value {
        Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) if attribute.path().is_ident("doc") => Some(text.value()),
        _ => None,
    };
    attributes.iter().filter_map(line).collect()
}

/// Drops rustdoc's headings, and spells arguments as the other languages do.
fn for_hosts(attributes: &[Attribute]) -> Vec<Attribute> {
    let respell = |(index, part): (usize, &str)| {
        let is_argument = index % 2 == 1 && part.chars().all(|c| c.is_ascii_lowercase() || c == '_');
        if is_argument { part.to_lower_camel_case() } else { part.to_owned() }
    };
    let lines = doc_lines(attributes).into_iter().filter(|line| !line.starts_with(" # "));
    let lines = lines.map(|line| line.split('`').enumerate().map(respell).collect::<Vec<_>>().join("`"));
    lines.map(|line| parse_quote!(#[doc = #line])).chain([parse_quote!(#[unsafe(no_mangle)])]).collect()
}

/// The name of a field of `owner`, or of an argument. MojoShader's fields keep their underscores.
pub fn member_name(owner: &str, member: &Ident) -> String {
    let member = syn::ext::IdentExt::unraw(member).to_string();
    if owner.starts_with("MOJOSHADER_") { member } else { member.to_lower_camel_case() }
}
