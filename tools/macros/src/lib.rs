//! The procedural macros of the library and the command.

mod embed;
mod forward;

use proc_macro::TokenStream;

/// `shared_library!(CRATE)` is the `&[u8]` of that crate's `cdylib`. It is empty if none was built, as in `cargo check`.
#[proc_macro]
pub fn shared_library(name: TokenStream) -> TokenStream {
    embed::shared_library(name)
}

/// Makes an export pass its call to the game's own library while fnavk falls back to that. Where that library lacks the
/// function, the export's own body runs.
///
/// With `#[forward(CONDITION)]`, the call is passed on only if the condition holds too.
#[proc_macro_attribute]
pub fn forward(condition: TokenStream, export: TokenStream) -> TokenStream {
    let condition = syn::parse_macro_input!(condition with forward::condition);
    let export = syn::parse_macro_input!(export as syn::ItemFn);
    forward::expand(condition, export).unwrap_or_else(|error| error.into_compile_error().into())
}
