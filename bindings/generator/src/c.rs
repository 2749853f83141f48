//! The C headers. cbindgen writes one header a run, so it is given each header's items in turn.

use anyhow::{Result, anyhow};
use quote::{ToTokens, format_ident};
use syn::{FnArg, Item, Pat};

use crate::NOTICE;
use crate::interface::{member_name, name};

struct Header {
    file: &'static str,
    about: &'static str,
    /// An item goes to the first header that has one of these in its name.
    names: &'static [&'static str],
    prelude: &'static str,
}

const HEADERS: [Header; 5] = [
    Header {
        file: "fnavk_effect.h",
        about: "An effect's parameters, techniques and passes. Include this or mojoshader.h, not both.",
        names: &["MOJOSHADER_"],
        prelude: "#include <stddef.h>\n\n#include \"FNA3D.h\"",
    },
    Header {
        file: "fnavk.h",
        about: "What fnavk adds to FNA3D: windows without SDL, capabilities, counters, captures and reads that do not wait.",
        names: &["FNAVK_"],
        prelude: "#include <stddef.h>\n\n#include \"FNA3D.h\"",
    },
    Header {
        file: "FNA3D_Image.h",
        about: "Decoding and encoding of images. None of it needs a device.",
        names: &["FNA3D_Image_"],
        prelude: "#include \"FNA3D.h\"",
    },
    Header {
        file: "FNA3D_SysRenderer.h",
        about: "The Vulkan objects under a device. For them, include vulkan.h and define FNA3D_DRIVER_VULKAN as 1 first.",
        names: &["SysRenderer", "SysTexture", "_SYSRENDERER_", "_RENDERER_TYPE_"],
        prelude: include_str!("FNA3D_SysRenderer.prelude.h"),
    },
    Header {
        file: "FNA3D.h",
        about: "FNA3D's graphics interface: XNA 4's GraphicsDevice in C.",
        names: &["FNA3D_"],
        prelude: include_str!("FNA3D.prelude.h"),
    },
];

/// The fields that cbindgen.toml spells as unions.
const IN_UNIONS: [(&str, &[&str]); 4] = [
    ("FNA3D_RenderTargetBinding", &["type", "widthOrSize", "heightOrFace"]),
    ("FNA3D_SysRendererEXT", &["instance", "physicalDevice", "logicalDevice", "queueFamilyIndex", "filler"]),
    ("FNA3D_SysTextureEXT", &["image", "view", "filler"]),
    ("MOJOSHADER_effectValue", &["values"]),
];

pub fn files(items: &[Item]) -> Result<Vec<(String, String)>> {
    let mut left: Vec<Item> = items.iter().cloned().map(respell).collect();
    let file = |header: &Header| {
        let is_its = |item: &mut Item| header.names.iter().any(|part| name(item).contains(part));
        let items: Vec<Item> = left.extract_if(.., is_its).collect();
        Ok((format!("include/{}", header.file), write(header, &items)?))
    };
    HEADERS.iter().map(file).collect()
}

fn respell(mut item: Item) -> Item {
    let owner = name(&item);
    let rename = |member: &mut syn::Ident| *member = format_ident!("r#{}", member_name(&owner, member));
    match &mut item {
        Item::Struct(syn::ItemStruct { fields: syn::Fields::Named(fields), .. }) => {
            let hidden = IN_UNIONS.iter().find(|(name, _)| *name == owner).map_or(&[][..], |(_, fields)| fields);
            let is_hidden = |member: &syn::Ident| hidden.contains(&&*member_name(&owner, member));
            fields.named =
                fields.named.iter().filter(|it| !it.ident.as_ref().is_some_and(is_hidden)).cloned().collect();
            fields.named.iter_mut().filter_map(|field| field.ident.as_mut()).for_each(rename);
        }
        Item::Fn(function) => {
            for input in &mut function.sig.inputs {
                if let FnArg::Typed(argument) = input
                    && let Pat::Ident(pattern) = &mut *argument.pat
                {
                    rename(&mut pattern.ident);
                }
            }
        }
        _ => {}
    }
    item
}

fn write(header: &Header, items: &[Item]) -> Result<String> {
    let folder = tempfile::tempdir()?;
    let source = folder.path().join("items.rs");
    std::fs::write(&source, items.iter().map(|item| item.to_token_stream().to_string()).collect::<String>())?;

    let mut config = cbindgen::Config::from_file("cbindgen.toml").map_err(|error| anyhow!(error))?;
    config.header = Some(format!("/* {}\n * {NOTICE}\n */", header.about));
    config.include_guard = Some(header.file.to_uppercase().replace('.', "_"));
    config.after_includes = Some(header.prelude.trim_end().to_owned());
    config.export.include =
        items.iter().filter(|item| !matches!(item, Item::Fn(_) | Item::Const(_))).map(name).collect();
    // It and symbolTypeInfo refer to each other, and cbindgen writes such a pair from the far end.
    config.export.include.sort_by_key(|name| name != "MOJOSHADER_symbolStructMember");
    let mut text = Vec::new();
    cbindgen::Builder::new().with_config(config).with_src(source).generate()?.write(&mut text);
    Ok(String::from_utf8(text)?)
}
