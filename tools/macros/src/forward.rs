//! Writes an export's forwarding from its own signature, so that there is no second list to keep in step.

use proc_macro::TokenStream;
use quote::ToTokens;
use syn::parse::ParseStream;
use syn::{Error, Expr, FnArg, ItemFn, Result, parse_quote};

pub fn condition(input: ParseStream) -> Result<Option<Expr>> {
    if input.is_empty() { Ok(None) } else { input.parse().map(Some) }
}

pub fn expand(condition: Option<Expr>, mut export: ItemFn) -> Result<TokenStream> {
    let (mut names, mut types) = (Vec::new(), Vec::new());
    for argument in &export.sig.inputs {
        let FnArg::Typed(argument) = argument else {
            return Err(Error::new_spanned(argument, "an export has no self"));
        };
        names.push(&argument.pat);
        types.push(&argument.ty);
    }
    let (name, output) = (&export.sig.ident, &export.sig.output);
    let (symbol, condition) = (name.to_string(), condition.iter());

    // The look-up is behind a call that ends the export. Otherwise every call would save its arguments around it.
    let forwarding = parse_quote!({
        static THEIRS: crate::fallback::Export<unsafe extern "C-unwind" fn(#(#types),*) #output> =
            crate::fallback::Export::new(#symbol);

        #[cold]
        #[inline(never)]
        unsafe extern "C-unwind" fn forward(#(#names: #types),*) #output {
            // SAFETY: either function has this export's name and type, and gets the host's own arguments.
            unsafe { THEIRS.find().unwrap_or(#name)(#(#names),*) }
        }

        if crate::fallback::is_active() && !THEIRS.is_known_missing() #(&& #condition)* {
            // SAFETY: these are the host's own arguments.
            return unsafe { forward(#(#names),*) };
        }
    });
    export.block.stmts.insert(0, forwarding);
    Ok(export.into_token_stream().into())
}
